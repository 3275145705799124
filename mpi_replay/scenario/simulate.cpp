#include "mpi_replay/scenario/simulate.hpp"

#include <set>
#include "models/fabric/fabric.hpp"
#include "mpi_replay/replay/deadlock.hpp"
#include "mpi_replay/scenario/fidelity.hpp"
#include "mpi_replay/scenario/hybrid_driver.hpp"
#include "mpi_replay/scenario/memory_need.hpp"
#include "mpi_replay/scenario/training_figures.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim {
namespace {

std::uint64_t digest_of(const Result& result) {
  std::uint64_t digest = result.messages.digest;
  for (const RankTimes& rank : result.ranks) digest = hash_of(digest, rank.end.count());
  for (const Bytes bytes : result.network.link_bytes) digest = hash_of(digest, bytes.count());
  return digest;
}

/// The jobs of a mix share one count of latencies, so they get none.
void add_neighbour(Result& result, const PlacedNeighbour& neighbour, const JobOutcome& outcome) {
  const auto behind = [](const RankTimes& a, const RankTimes& b) {
    return std::pair(a.passes, b.end) < std::pair(b.passes, a.end);
  };
  const WorkloadInfo& whole = neighbour.workload->info();
  std::size_t first = 0;
  for (const auto& [name, ranks] :
       neighbour.jobs.empty() ? std::vector{std::pair(whole.name, whole.ranks)} : neighbour.jobs) {
    const RankTimes& slowest = *std::ranges::min_element(std::span(outcome.times).subspan(first, ranks), behind);
    std::set<NodeId> nodes;
    for (const RankSlot slot : std::span(neighbour.placement).subspan(first, ranks)) nodes.insert(slot.node);
    result.neighbours.push_back({slowest.passes, slowest.end / std::max<std::int64_t>(slowest.passes, 1),
                                 neighbour.jobs.empty() ? outcome.messages.latency : TimeHistogram(), name, ranks,
                                 static_cast<std::uint32_t>(nodes.size()), !neighbour.jobs.empty()});
    first += ranks;
  }
}

std::vector<NodeId> busy_nodes(const PlacedScenario& placed) {
  std::vector<NodeId> nodes = placed.others.background_nodes;
  const auto add = [&](const Placement& placement) {
    for (const RankSlot slot : placement) {
      if (nodes.empty() || nodes.back() != slot.node) nodes.push_back(slot.node);
    }
  };
  add(placed.placement());
  for (const PlacedNeighbour& neighbour : placed.others.neighbours) add(neighbour.placement);
  std::sort(nodes.begin(), nodes.end());
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

/// Throws Deadlock if PFC has paused some for ever.
void name_paused_links(const Partitions& partitions, const Machine& machine) {
  std::set<PortId> paused;
  for (const auto& partition : partitions) {
    const Fabric* const fabric = partition->network.fabric;
    if (fabric == nullptr || !fabric->switches().pauses()) return;
    for (const PortId link : fabric->switches().pauses()->paused_links()) paused.insert(link);
  }
  std::vector<std::string> names;
  for (const PortId link : paused) {
    if (names.size() < 8) names.push_back(machine.topology->link_name(link));
  }
  throw Deadlock(
      fmt::format(
          "PFC has deadlocked the fabric: under the routing algorithm {}, links pause each other in a circle. Paused "
          "for ever "
          "are {}{}. A priority for each virtual channel avoids this, but on a torus only with routing.escape=dateline",
          machine.routing_name, join(names), paused.size() > names.size() ? " and others" : ""),
      Bytes());
}

/// Only a run of one partition can say who waits for whom.
struct StuckInPartitions {};

Result run_partitions(const PlacedScenario& placed, const Library& library, const Execution& execution, Leeway leeway) {
  const OtherTraffic& others = placed.others;
  PartitionedRun run(placed.machine(), busy_nodes(placed), execution);
  const auto partitions = run.build<Partition>(placed, library, execution, leeway);
  HybridDriver hybrid(run, partitions, placed.workload().info().ranks, leeway);
  const auto activity_of = [&](std::size_t job) {
    return run.merged(partitions, [&](const Partition& partition) { return partition.jobs[job]->activity(); });
  };
  const auto is_stuck = [&](std::size_t job) { return activity_of(job).is_stuck(); };
  const auto outcome_of = [&](std::size_t job) {
    if (!is_stuck(job))
      return run.merged(partitions, [&](const Partition& partition) { return partition.jobs[job]->outcome(); });
    if (run.is_split()) throw StuckInPartitions();
    const Deadlock deadlock = partitions[0]->jobs[job]->deadlock();
    if (job == 0) throw Deadlock(deadlock);
    throw Deadlock(
        fmt::format("the neighbour {}: {}", others.neighbours[job - 1].workload->info().name, deadlock.what()),
        Bytes());
  };
  // Alone, a job that is stuck runs out of events.
  const auto share_done = [&] { return partitions[0]->jobs[0]->share_done(); };
  while (run.advance(share_done) ? !(others.any() && is_stuck(0)) : hybrid.on_halt()) continue;
  const Activity left = activity_of(0);
  // Only a run without jumps can tell a deadlock of the program from one that they caused.
  if (hybrid.has_jumped() && left.ranks_left > 0) hybrid.give_up();
  if (left.ranks_left > 0 && !left.is_stuck()) {
    name_paused_links(partitions, placed.machine());
    throw Deadlock(fmt::format("the fabric has deadlocked with {} in it: under the routing algorithm {}, packets wait "
                               "for each other's buffers in a circle",
                               counted(left.in_flight, "message"), placed.machine().routing_name),
                   Bytes());
  }
  hybrid.on_end();
  const double serial_share = run.serial_share();

  RunTotals totals{run.merged(partitions, &Partition::counters), {}};
  // Nothing is sent any more, and the results of a million ranks need the room.
  for (const auto& partition : partitions) partition->network = {};
  JobOutcome& job = totals.job = outcome_of(0);
  totals.add(hybrid.skipped(), 1);
  Result result{job.last.path.end(),
                std::move(job.times),
                std::move(job.loads),
                job.p2p,
                std::move(job.messages),
                std::move(totals.network),
                summarise_unreceived(job.unreceived, placed),
                approximations_of(placed, job, hybrid.shortcuts())};
  for (std::size_t i = 1; i <= others.neighbours.size(); ++i)
    add_neighbour(result, others.neighbours[i - 1], outcome_of(i));
  if (others.background_load > 0) {
    const TrafficCounts counts =
        run.merged(partitions, [](const Partition& partition) { return partition.background->counts(); });
    result.background = {counts.accepted(placed.machine(), result.time + placed.machine().engine_shape().lookahead),
                         counts.latency};
  }
  if (execution.detailed) {
    result.timeline = run.merged(partitions, [](const Partition& partition) { return partition.details->timeline(); });
    result.timeline->reach(result.time);
  }
  if (const auto& tracer = partitions[0]->tracer) result.message_trace = tracer->trace();
  result.digest = digest_of(result);
  result.last = job.last;
  result.calls = std::move(job.calls);
  result.shortcuts = hybrid.shortcuts();
  result.serial_share = serial_share;
  return result;
}

Result run_once(const PlacedScenario& placed, const Library& library, Execution execution) {
  if (execution.traced_message) execution = execution.alone();
  const NetworkModel model = placed.machine().model;
  // Other traffic never drains, and a trace of calls or of a message needs every iteration.
  const bool skips_repeats = (model == NetworkModel::hybrid || model == NetworkModel::analytic) &&
                             !placed.others.any() && !execution.traced_message && execution.traced_ranks == 0;
  // With jitter, one iteration's computing cannot stand for a rank's in all the others.
  Leeway leeway{.skipping = skips_repeats ? Skipping::all : Skipping::none, .has_pauses = placed.scenario.jitter == 0};
  while (true) {
    try {
      return run_partitions(placed, library, execution, leeway);
    } catch (const StuckInPartitions&) {
      execution = execution.alone();
    } catch (const UnsoundShortcut& unsound) {
      leeway = unsound.instead;
    }
  }
}

/// Finds out by running again whether a larger eager limit hides a deadlock.
std::string eager_advice(const PlacedScenario& placed, const Execution& execution, Bytes waiting) {
  Library library = placed.library();
  for (int attempt = 1; attempt <= 4 && !waiting.zero(); ++attempt) {
    const Bytes limit = attempt < 4 ? waiting : size_limit;
    for (PathCosts* path : {&library.remote, &library.local}) {
      path->limits.eager = std::max(path->limits.eager, limit);
      path->limits.blocking_eager.reset();
    }
    try {
      run_once(placed, library, execution);
    } catch (const Deadlock& still) {
      waiting = still.largest_waiting();
      continue;
    }
    const Bytes usual = placed.library().remote.limits.eager;
    const std::string local =
        placed.library().local.limits.eager == usual && !placed.library().local.limits.blocking_eager
            ? ""
            : fmt::format(" --set mpi.local.eager_limit={}", library.local.limits.eager.count());
    return fmt::format(
        "\nA larger eager limit would hide this: the limit is {}, and the program finishes with "
        "--set mpi.eager_limit={}{}.",
        show(std::max(usual, Bytes())), library.remote.limits.eager.count(), local);
  }
  return "";
}

}  // namespace

Result simulate(PlacedScenario placed, const Execution& execution) {
  const WorkloadInfo& workload = placed.workload().info();
  require_trainable(placed);
  require_replayable(placed);
  require_memory(placed, execution);
  const Machine& machine = placed.machine();
  const RoutingTraits routing = machine.routing->traits();
  if (machine.flow_control.kind == FlowControlSpec::Kind::pfc && placed.others.any() && has_packets(machine.model) &&
      (routing.bubble || (machine.flow_control.has_one_priority && routing.channels > 1)))
    throw InputError(
        "PFC can deadlock under this routing, and beside other traffic such a run would never end; run the job alone");
  Result result;
  try {
    result = run_once(placed, placed.library(), execution);
    if (!workload.disagreement.empty() && !placed.scenario.allow_incomplete) {
      throw InputError("{}: {} Pass --allow-incomplete to go on regardless.", workload.name, workload.disagreement);
    }
  } catch (const Deadlock& deadlock) {
    const Bytes waiting = deadlock.largest_waiting();
    throw Deadlock(deadlock.what() + eager_advice(placed, execution, waiting), waiting);
  }
  result.placed = std::make_shared<const PlacedScenario>(std::move(placed));
  if (execution.observe) execution.observe(result);
  return result;
}

}  // namespace fabrisim
