#include "mpi_replay/scenario/job_mix.hpp"

#include <set>

#include "models/machine/reach.hpp"
#include "mpi_replay/workloads/load.hpp"
#include "mpi_replay/workloads/side_by_side.hpp"
#include "sim/error.hpp"

namespace fabrisim {
namespace {

/// These are assumed. A rank stands for all that use one NIC, or for a GPU.
std::vector<JobMix::Entry> usual_workloads(const PlacedScenario& placed) {
  const Machine& machine = placed.machine();
  const std::uint32_t ranks =
      placed.library().ccl ? machine.gpu.count : std::min(machine.wiring().nics_of(0), machine.node.cores);
  std::vector<JobMix::Entry> all;
  for (const auto& [text, share] : {std::pair("halo3d:ranks=2,size=128KiB,compute=200us", 0.35),
                                    {"cg:ranks=2,cells=96,compute=150us", 0.25},
                                    {"multigrid:ranks=2,compute=1ms", 0.15},
                                    {"fft:ranks=2,size=32KiB,compute=300us", 0.15},
                                    {"lbann:ranks=2,size=1MiB,compute=2ms", 0.10}})
    all.push_back({load_workload(text), share, ranks});
  return all;
}

/// The jobs of a mix, and the node of each of their ranks.
class MixedJobs {
 public:
  explicit MixedJobs(const PlacedScenario& placed) : placed_(placed), random_(placed.scenario.seed, for_traffic, 1) {}

  /// A job that no workload of the centre's fits gets one of the usual ones.
  void add(std::span<const NodeId> nodes) {
    std::vector<JobMix::Entry> left = placed_.scenario.jobs.value().workloads;
    std::erase_if(left, [](const JobMix::Entry& entry) { return entry.share <= 0; });
    while (!left.empty()) {
      const auto entry = left.begin() + draw(left);
      if (try_to_add(*entry, nodes)) return;
      left.erase(entry);
    }
    if (usual_.empty()) usual_ = usual_workloads(placed_);
    try_to_add(*(usual_.begin() + draw(usual_)), nodes);
  }

  std::vector<JobAmongOthers> jobs;
  std::vector<NodeId> node_of_rank;

 private:
  std::ptrdiff_t draw(const std::vector<JobMix::Entry>& entries) {
    double ticket = 0;
    for (const JobMix::Entry& entry : entries) ticket += entry.share;
    ticket *= random_.fraction();
    const auto wins = [&](const JobMix::Entry& entry) { return (ticket -= entry.share) <= 0; };
    return std::find_if(entries.begin(), entries.end() - 1, wins) - entries.begin();
  }

  /// Itself, if it cannot have that size.
  std::shared_ptr<const Workload> resized(const std::shared_ptr<const Workload>& workload, std::size_t ranks) {
    const auto [known, is_new] = sizes_.try_emplace({workload.get(), ranks}, workload);
    if (!is_new || std::ranges::count(workload->info().options, "ranks") == 0 || workload->source.text.empty())
      return known->second;
    require_unchanged(*workload);
    try {
      return known->second = load_workload(with_option(workload->source.text, "ranks", std::to_string(ranks)));
    } catch (const InputError&) {
      return workload;
    }
  }

  bool try_to_add(const JobMix::Entry& entry, std::span<const NodeId> nodes) {
    const std::shared_ptr<const Workload> workload = resized(entry.workload, nodes.size() * entry.ranks_per_node);
    const std::uint32_t ranks = workload->info().ranks;
    const auto each = static_cast<std::size_t>(divide_up(ranks, entry.ranks_per_node));
    if (each > nodes.size()) return false;
    for (; nodes.size() >= each; nodes = nodes.subspan(each)) {
      jobs.push_back({workload, entry.compute_scale, random_.fraction()});
      for (RankId rank = 0; rank < ranks; ++rank) node_of_rank.push_back(nodes[rank / entry.ranks_per_node]);
    }
    return true;
  }

  const PlacedScenario& placed_;
  Random random_;
  std::vector<JobMix::Entry> usual_;
  std::map<std::pair<const Workload*, std::size_t>, std::shared_ptr<const Workload>> sizes_;
};

}  // namespace

std::shared_ptr<const JobLog> load_job_log(const std::string& path) {
  return std::make_shared<const JobLog>(read_job_log(path));
}

Moment moment_of(const PlacedScenario& placed, std::uint32_t nodes, std::span<const NodeId> reserved) {
  const Machine& machine = placed.machine();
  const JobMix& mix = placed.scenario.jobs.value();
  for (const JobMix::Entry& entry : mix.workloads) {
    if (!entry.workload || entry.ranks_per_node == 0)
      throw InputError("each entry of a job mix needs a workload, and ranks a node");
  }
  // The golden ratio spreads them, and the machine is still filling at the log's start.
  const double fraction = static_cast<double>(placed.scenario.seed * 0x9e37'79b9'7f4a'7c15U >> 11U) * 0x1p-53;
  const Submission submission{nodes, 0.25 + 0.7 * fraction, reserved, machine.node.cores};
  if (mix.log) return schedule_moment(*machine.topology, *mix.log, submission);
  return schedule_moment(*machine.topology, usual_job_log(machine.wiring().nodes(), placed.scenario.seed), submission);
}

void add_job_mix(PlacedScenario& placed, const Moment& moment, std::vector<NodeId>& taken) {
  const std::set<NodeId> used(taken.begin(), taken.end());
  const bool is_quiet = placed.scenario.jobs.value().is_quiet;
  OtherTraffic& others = placed.others;
  MixedJobs mixed(placed);
  for (std::vector<NodeId> nodes : moment.others) {
    std::erase_if(nodes, [&](NodeId node) { return used.contains(node); });
    taken.insert(taken.end(), nodes.begin(), nodes.end());
    others.mix_nodes += static_cast<std::uint32_t>(nodes.size());
    // A job on one node leaves the fabric alone.
    if (nodes.size() > 1 && !is_quiet) mixed.add(nodes);
  }
  if (moment.too_large > 0)
    others.remarks.emplace_back("Some of the log's jobs are larger than the machine, and are left out.");
  if (2 * taken.size() < placed.machine().wiring().nodes())
    others.remarks.emplace_back("At some of its moments the log fills less than half of the machine.");
  if (mixed.jobs.empty()) return;
  require_joined(placed.machine(), mixed.node_of_rank);
  PlacedNeighbour& all = others.neighbours.emplace_back();
  for (const JobAmongOthers& job : mixed.jobs)
    all.jobs.emplace_back(job.workload->info().name, job.workload->info().ranks);
  all.workload = side_by_side("the centre's other jobs", std::move(mixed.jobs));
  all.placement = assign_slots(placed.machine(), mixed.node_of_rank, placed.library().nics);
  all.buffers_on_gpu = placed.scenario.buffers == Buffers::gpu;
}

}  // namespace fabrisim
