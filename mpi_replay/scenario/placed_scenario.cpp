#include "mpi_replay/scenario/placed_scenario.hpp"

#include <algorithm>
#include <numeric>

#include "models/machine/reach.hpp"
#include "models/placement/allocation.hpp"
#include "models/topology/torus_partition.hpp"
#include "mpi_replay/scenario/job_mix.hpp"
#include "mpi_replay/scenario/training_library.hpp"
#include "mpi_replay/workloads/side_by_side.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

void check_limits(const Scenario& scenario) {
  const auto lacks_workload = [](const Neighbour& neighbour) { return !neighbour.workload; };
  if (!scenario.workload || std::any_of(scenario.neighbours.begin(), scenario.neighbours.end(), lacks_workload))
    throw InputError("a job of the scenario has no workload; give it one from load_workload");
  if (scenario.neighbours.size() > 32) throw InputError("--with: past the limit of 32 neighbours");
  const auto is_share = [](double share) { return share >= 0 && share <= 1; };
  if (!is_share(scenario.background)) throw InputError("--background is a share of a link, from 0 to 1");
  if (!is_share(scenario.jitter)) throw InputError("the jitter is a share of a compute time, from 0 to 1");
  if (std::isnan(scenario.compute_scale) || scenario.compute_scale < 0)
    throw InputError("--compute-scale cannot be negative");
}

const TrafficClass& class_named(const Machine& machine, const std::string& name) {
  if (name.empty()) return machine.traffic_classes[machine.default_class];
  return at_place("traffic class", [&]() -> const TrafficClass& { return entry_named(machine.traffic_classes, name); });
}

std::optional<std::array<TrafficClass, 2>> traffic_classes_of(const Scenario& scenario, const Machine& machine) {
  if (scenario.traffic_class.empty() && scenario.neighbour_class.empty()) return std::nullopt;
  if (machine.traffic_classes.empty()) throw InputError("{} has no traffic classes; add traffic.classes", machine.name);
  std::array classes{class_named(machine, scenario.traffic_class), class_named(machine, scenario.neighbour_class)};
  if (classes[0].name == classes[1].name) return std::nullopt;
  return classes;
}

/// The machine cut down to the partition that it would give the job; null if it gives none.
std::shared_ptr<const System> partition_for(const Scenario& scenario, const System& whole, const JobChoice& choice) {
  // A job that shares the machine, or names its nodes, is not alone in a partition.
  const bool is_alone =
      scenario.neighbours.empty() && scenario.background == 0 && !scenario.jobs && lower(choice.allocation) == "first";
  if (!scenario.keeps_partitions && !is_alone) return nullptr;
  const std::uint32_t nodes = nodes_needed(whole.machine, scenario.workload->info(), choice) + whole.storage.nodes;
  const std::string shape = partition_for_job(whole.settings, nodes);
  if (shape.empty()) return nullptr;
  return MachineConfig(scenario.machine).assign("topology.partition=" + shape).resolve();
}

std::vector<NodeId> storage_nodes(const System& system) {
  std::vector<NodeId> nodes(system.storage.nodes);
  std::iota(nodes.begin(), nodes.end(), system.machine.wiring().nodes() - system.storage.nodes);
  return nodes;
}

OtherTraffic place_neighbours(const PlacedScenario& placed, std::vector<NodeId>& taken) {
  const Scenario& scenario = placed.scenario;
  const Machine& machine = placed.machine();
  OtherTraffic others{std::vector<PlacedNeighbour>(scenario.neighbours.size()),
                      {},
                      scenario.background,
                      traffic_classes_of(scenario, machine)};
  const bool is_ccl = placed.library().ccl != nullptr;
  // Neighbours that name their nodes choose first.
  for (const bool named : {true, false}) {
    for (std::size_t i = 0; i < scenario.neighbours.size(); ++i) {
      const auto& [workload, allocation, slots] = scenario.neighbours[i];
      if (named == (slots.empty() && is_allocation_policy(allocation))) continue;
      const JobChoice choice{scenario.layout.ranks_per_node, "block", allocation, scenario.seed,
                             placed.library().nics,          {},      is_ccl};
      try {
        Job job = slots.empty() ? place_job(machine, workload->info(), choice, taken)
                                : job_in_slots(machine, workload->info(), slots, taken);
        taken.insert(taken.end(), job.nodes.begin(), job.nodes.end());
        others.neighbours[i] = {workload, std::move(job.placement), 1, is_ccl};
      } catch (const InputError& error) {
        throw InputError("--with {}: {}", workload->info().name, error.what());
      }
    }
  }
  return others;
}

void add_background(PlacedScenario& placed, std::vector<NodeId>& taken) {
  std::vector<NodeId>& nodes = placed.others.background_nodes = free_nodes(placed.machine(), taken);
  if (nodes.size() < 2) throw InputError("--background needs two nodes that no job uses");
  require_joined(placed.machine(), nodes);
  taken.insert(taken.end(), nodes.begin(), nodes.end());
}

/// All the copies run as one neighbour, each with the main job's placement on random nodes that are still free.
void add_copies(PlacedScenario& placed, std::span<const NodeId> taken) {
  const Scenario& scenario = placed.scenario;
  const Job& job = placed.job;
  const std::uint32_t ranks = placed.workload().info().ranks;
  std::vector<NodeId> free = free_nodes(placed.machine(), taken);
  const std::size_t each = job.nodes.size();
  const auto copies = static_cast<std::uint32_t>(
      std::min({free.size() / each, std::size_t{scenario.copies}, std::size_t{1U << 24U} / ranks}));
  if (copies == 0) return;
  Random(scenario.seed, for_allocation, 0).shuffle(free);
  std::vector<NodeId> node_of;
  for (auto own = free.begin(); node_of.size() < std::size_t{copies} * ranks;
       own += static_cast<std::ptrdiff_t>(each)) {
    std::sort(own, own + static_cast<std::ptrdiff_t>(each));
    for (const RankSlot slot : job.placement)
      node_of.push_back(own[std::lower_bound(job.nodes.begin(), job.nodes.end(), slot.node) - job.nodes.begin()]);
  }
  require_joined(placed.machine(), node_of);
  placed.others.neighbours.push_back(
      {side_by_side(fmt::format("{} copies of {}", copies, placed.workload().info().name),
                    std::vector<JobAmongOthers>(copies, {scenario.workload})),
       assign_slots(placed.machine(), node_of, placed.library().nics), scenario.compute_scale,
       scenario.buffers == Buffers::gpu});
}

}  // namespace

bool PlacedScenario::uses_storage() const {
  return workload().info().needs_storage ||
         std::ranges::any_of(others.neighbours,
                             [](const PlacedNeighbour& neighbour) { return neighbour.workload->info().needs_storage; });
}

std::string placement_of(const Scenario& scenario, const System& system) {
  const Library& library = system.library;
  if (!scenario.layout.placement.empty()) return scenario.layout.placement;
  if (library.placement != "file") return library.placement;
  // The library looks in the folder where the job starts.
  std::string name = library.placement_file.empty() ? "MPICH_RANK_ORDER" : library.placement_file;
  if (const std::filesystem::path beside_script = system.job_folder / name; exists(beside_script)) return beside_script;
  if (!std::filesystem::exists(name))
    system.settings.refuse("mpi.placement", fmt::format("there is no file {} here; name it with --placement", name));
  return name;
}

std::vector<std::string> unused_settings(const Scenario& scenario, const System& system) {
  std::vector<std::string> all = system.settings.warnings();
  const auto own = system.settings.values().find("mpi.placement");
  const std::string& given = scenario.layout.placement;
  const bool agrees = given.empty() || system.library.placement == given ||
                      (system.library.placement == "file" && std::filesystem::exists(given));
  if (!agrees && own != system.settings.values().end())
    all.push_back(fmt::format("{} has no effect, because --placement is given", own->second.place));
  if (scenario.workload && lacks_its_ccl(*scenario.workload, scenario.machine))
    all.push_back(
        fmt::format("a training job calls NCCL, but runs here over {}; choose the library nccl", system.library.name));
  return all;
}

PlacedScenario place(const Scenario& scenario) {
  PlacedScenario placed{scenario, scenario.machine.resolve(), {}};
  check_limits(scenario);
  const bool on_gpus = has_gpu_buffers(scenario, *placed.system);
  if (on_gpus) placed.scenario.buffers = Buffers::gpu;
  const JobLayout& layout = scenario.layout;
  const WorkloadInfo& workload = scenario.workload->info();
  bool is_shared = true;
  std::optional<Moment> moment;
  std::vector<NodeId> taken = storage_nodes(*placed.system);
  if (layout.slots.empty()) {
    JobChoice choice{layout.ranks_per_node,
                     placement_of(scenario, *placed.system),
                     layout.allocation,
                     scenario.seed,
                     placed.library().nics,
                     layout.order,
                     on_gpus};
    if (auto partition = partition_for(scenario, *placed.system, choice)) {
      placed.system = std::move(partition);
      if (scenario.keeps_partitions) choice.allocation = "first";
      is_shared = !scenario.keeps_partitions;
      taken = storage_nodes(*placed.system);
    }
    const std::uint32_t needed = nodes_needed(placed.machine(), workload, choice);
    if (scenario.jobs && is_shared && lower(choice.allocation) == "first" &&
        needed + taken.size() <= placed.machine().wiring().nodes())
      moment = moment_of(placed, needed, taken);
    placed.job =
        place_job(placed.machine(), workload, choice, moment ? free_nodes(placed.machine(), moment->own) : taken);
  } else {
    placed.job = job_in_slots(placed.machine(), workload, layout.slots, taken);
  }
  taken.insert(taken.end(), placed.job.nodes.begin(), placed.job.nodes.end());
  placed.others = place_neighbours(placed, taken);
  if (scenario.jobs && is_shared) add_job_mix(placed, moment ? *moment : moment_of(placed, 0, taken), taken);
  if (scenario.background > 0) add_background(placed, taken);
  if (scenario.copies > 0 && is_shared) add_copies(placed, taken);
  // The file servers are among the nodes that are taken.
  if (placed.uses_storage()) require_joined(placed.machine(), taken);
  return placed;
}

}  // namespace fabrisim
