#include "mpi_replay/scenario/setup.hpp"

#include "models/machine/reach.hpp"
#include "models/placement/allocation.hpp"
#include "models/topology/torus_partition.hpp"
#include "mpi_replay/workloads/copies.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

const TrafficClass& class_named(const Machine& machine, const std::string& name) {
  if (name.empty()) return machine.traffic_classes[machine.default_class];
  return at_place("traffic class", [&]() -> const TrafficClass& { return entry_named(machine.traffic_classes, name); });
}

}  // namespace

Setup::Setup(ScenarioChoice choice, const Catalog& catalog)
    : choice_(std::move(choice)), catalog_(catalog), whole_(load_system(choice_.system, catalog)) {
  choose_placement();
  choice_.job.on_gpus = choice_.buffers == Buffers::gpu;
  if (choice_.neighbours.size() > 32) throw InputError("--with: past the limit of 32 neighbours");
  for (const std::string& text : choice_.neighbours) {
    std::error_code ignored;
    const std::size_t at = std::filesystem::exists(text, ignored) ? std::string::npos : text.rfind('@');
    others_.push_back({load_workload(text.substr(0, at)), at == std::string::npos ? "" : text.substr(at + 1)});
  }
}

void Setup::choose_placement() {
  const Library& library = whole_.library;
  choice_.job.nics = library.nics;
  if (!choice_.job.placement.empty()) {
    const bool agrees = library.placement == choice_.job.placement ||
                        (library.placement == "file" && std::filesystem::exists(choice_.job.placement));
    if (agrees || !whole_.settings.values().contains("mpi.placement")) return;
    overruled_ = fmt::format("{} has no effect, because --placement is given",
                             whole_.settings.values().at("mpi.placement").place);
    return;
  }
  choice_.job.placement = library.placement;
  if (library.placement != "file") return;
  // The library looks in the folder where the job starts.
  const std::string name = library.placement_file.empty() ? "MPICH_RANK_ORDER" : library.placement_file;
  const std::filesystem::path beside_script = std::filesystem::path(choice_.system.job_script).parent_path() / name;
  choice_.job.placement = exists(beside_script) ? beside_script.string() : name;
  if (!std::filesystem::exists(choice_.job.placement))
    whole_.settings.refuse("mpi.placement", fmt::format("there is no file {} here; name it with --placement", name));
}

std::vector<std::string> Setup::warnings() const {
  std::vector<std::string> all = system().settings.warnings();
  if (!overruled_.empty()) all.push_back(overruled_);
  return all;
}

std::optional<std::array<TrafficClass, 2>> Setup::traffic_classes() const {
  if (choice_.traffic_class.empty() && choice_.neighbour_class.empty()) return std::nullopt;
  const Machine& machine = system().machine;
  if (machine.traffic_classes.empty()) throw InputError("{} has no traffic classes; add traffic.classes", machine.name);
  std::array classes{class_named(machine, choice_.traffic_class), class_named(machine, choice_.neighbour_class)};
  if (classes[0].name == classes[1].name) return std::nullopt;
  return classes;
}

void Setup::fit_partition(const WorkloadInfo& workload) {
  partition_.reset();
  // A job that shares the machine, or names its nodes, is not alone in a partition.
  if (!choice_.keeps_partitions &&
      (!others_.empty() || choice_.background > 0 || lower(choice_.job.allocation) != "first"))
    return;
  const std::string shape = partition_for_job(whole_.settings, nodes_needed(whole_.machine, workload, choice_.job));
  if (shape.empty()) return;
  SystemChoice smaller = choice_.system;
  smaller.assignments.push_back("topology.partition=" + shape);
  partition_ = load_system(smaller, catalog_);
  if (!choice_.keeps_partitions) return;
  choice_.job.allocation = "first";
  choice_.copies = 0;
}

Surroundings Setup::surround() const {
  const Machine& machine = system().machine;
  Surroundings around{std::vector<Neighbour>(others_.size()), {}, choice_.background, traffic_classes()};
  std::vector<NodeId> taken = job_.nodes;
  // Neighbours that name their hosts choose first.
  for (const bool named : {true, false}) {
    for (std::size_t i = 0; i < others_.size(); ++i) {
      const auto& [workload, hosts] = others_[i];
      if (named == (hosts.empty() || is_allocation_policy(hosts))) continue;
      try {
        const Job job = place_job(
            machine, workload->info(),
            {choice_.job.ranks_per_node, "block", hosts.empty() ? "first" : hosts, choice_.job.seed, choice_.job.nics},
            taken);
        taken.insert(taken.end(), job.nodes.begin(), job.nodes.end());
        around.neighbours[i] = {workload.get(), job.placement};
      } catch (const InputError& error) {
        throw InputError("--with {}: {}", workload->info().name, error.what());
      }
    }
  }
  if (choice_.background > 0) {
    around.background_nodes = free_nodes(machine, taken);
    if (around.background_nodes.size() < 2) throw InputError("--background needs two nodes that no job uses");
    require_joined(machine, around.background_nodes);
  }
  return around;
}

void Setup::add_copies(const Workload& workload, Surroundings& around) {
  const Machine& machine = system().machine;
  std::vector<NodeId> free = free_nodes(machine, job_.nodes);
  const std::size_t each = job_.nodes.size();
  const auto copies = static_cast<std::uint32_t>(
      std::min({free.size() / each, std::size_t{choice_.copies}, std::size_t{1U << 24U} / workload.info().ranks}));
  if (copies == 0) return;
  Random(choice_.job.seed, for_allocation, 0).shuffle(free);
  std::vector<NodeId> node_of;
  for (auto own = free.begin(); node_of.size() < std::size_t{copies} * workload.info().ranks;
       own += static_cast<std::ptrdiff_t>(each)) {
    std::sort(own, own + static_cast<std::ptrdiff_t>(each));
    for (const RankSlot slot : job_.placement)
      node_of.push_back(own[std::lower_bound(job_.nodes.begin(), job_.nodes.end(), slot.node) - job_.nodes.begin()]);
  }
  require_joined(machine, node_of);
  copies_ = copies_of(workload, copies);
  around.neighbours.push_back({copies_.get(), assign_slots(machine, node_of, choice_.job.nics), choice_.compute_scale,
                               choice_.buffers == Buffers::gpu});
}

Scenario Setup::arrange(const Workload& workload) {
  fit_partition(workload.info());
  job_ = place_job(system().machine, workload.info(), choice_.job);
  Surroundings around = surround();
  if (choice_.copies > 0) add_copies(workload, around);
  return {system().machine,      system().library,         workload,          job_.placement,  choice_.job.seed,
          choice_.compute_scale, choice_.allow_incomplete, std::move(around), choice_.buffers, choice_.jitter};
}

}  // namespace fabrisim
