#include "mpi_replay/workloads/gpcnet.hpp"
#include "sim/error.hpp"
#include "tools/api/benchmarks.hpp"
#include "tools/studies/run_log.hpp"

namespace fabrisim {
namespace {

static_assert(std::tuple_size_v<CanaryTimes> == gpcnet::tests.size());

CanaryTimes times_of(const Result& result) {
  CanaryTimes times;
  for (const RankTimes& rank : result.ranks) {
    auto mark = rank.marks.begin();
    for (std::size_t test = 0; test < times.size(); ++test) {
      const int parts = gpcnet::tests[test] == gpcnet::Test::latency ? 2 : 1;
      for (std::uint32_t i = 0; i < gpcnet::iterations[test]; ++i, mark += 2)
        times[test].add((mark[1] - mark[0]) / parts);
    }
  }
  return times;
}

}  // namespace

Congestion bench_congestion(const Scenario& scenario, std::uint32_t nodes, Time warm_up, const Execution& execution) {
  if (warm_up < microseconds(100)) throw InputError("--warm-up must be at least 100 us, for the congestors to start");
  if (!scenario.neighbours.empty() || scenario.background > 0 || scenario.copies > 0 || scenario.jobs ||
      scenario.buffers == Buffers::gpu || !scenario.layout.placement.empty())
    throw InputError("GPCNeT has its own traffic and placement, and host buffers; leave those out of the scenario");
  Scenario whole = scenario;
  whole.layout.placement = "block";
  Congestion result{begin_study(whole, execution), nodes};
  if (nodes < 10) throw InputError("--nodes must be at least 10: two to measure, and two for each congestor");
  if (const std::uint32_t most = result.system->machine.wiring().nodes(); nodes > most)
    throw InputError("--nodes {} is more than the machine's {}", nodes, most);
  const std::uint32_t ppn = result.ranks_per_node =
      whole.layout.ranks_per_node != 0 ? whole.layout.ranks_per_node : result.system->machine.node.cores;
  whole.workload = make_program("GPCNeT", nodes * ppn, {});
  const PlacedScenario all = place(whole);
  result.system = all.system;
  std::vector<NodeId> unused = all.job.nodes;
  const Wiring& wiring = all.machine().wiring();
  const auto switch_of = [&](NodeId node) { return wiring.switch_of(wiring.first_nic(node)); };
  if (std::ranges::adjacent_find(unused, std::not_equal_to(), switch_of) == unused.end())
    execution.warn("all the nodes are on one switch, so this says nothing of the fabric; see --nodes and --allocation");
  Random(scenario.seed, for_workload, nodes).shuffle(unused);
  const auto take = [&](std::uint32_t count) {
    std::vector<NodeId> node_of;
    for (; count > 0; --count, unused.pop_back()) node_of.insert(node_of.end(), ppn, unused.back());
    return assign_slots(all.machine(), node_of, all.library().nics);
  };

  const RunLog log(execution);
  result.canary_nodes = static_cast<std::uint32_t>(divide_up(nodes, 5));
  const auto canaries_after = [&](Time time) {
    return gpcnet::make_canaries({result.canary_nodes, ppn}, time, scenario.seed);
  };
  Scenario canaries{.machine = all.system->config,
                    .workload = canaries_after(warm_up),
                    .layout = {.slots = take(result.canary_nodes)},
                    .seed = scenario.seed};
  result.isolated = times_of(simulate(canaries, log.execution()));

  for (std::uint32_t kind = 0; kind < gpcnet::congestors; ++kind) {
    const auto count = static_cast<std::uint32_t>(unused.size() / (gpcnet::congestors - kind));
    canaries.neighbours.push_back(
        {.workload = gpcnet::make_congestor(static_cast<gpcnet::Congestor>(kind), {count, ppn}), .slots = take(count)});
  }
  canaries.traffic_class = scenario.traffic_class;
  canaries.neighbour_class = scenario.neighbour_class;
  // Queues take time to fill, and congestors to fall out of step.
  constexpr int most_doublings = 4;
  result.warm_up = warm_up;
  for (int doublings = 0;; ++doublings, result.warm_up = result.warm_up * 2) {
    canaries.workload = canaries_after(result.warm_up);
    const CanaryTimes earlier = std::exchange(result.loaded, times_of(simulate(canaries, log.execution())));
    result.is_steady =
        doublings > 0 && std::ranges::equal(earlier, result.loaded, [](const TimeHistogram& a, const TimeHistogram& b) {
          return std::abs(a.mean().real() / b.mean().real() - 1) < 0.2;
        });
    if (result.is_steady || doublings == most_doublings) break;
  }
  if (!result.is_steady)
    execution.warn("the loaded times still change by over 20% when the warm-up doubles; raise --warm-up");
  log.finish(result);
  return result;
}

}  // namespace fabrisim
