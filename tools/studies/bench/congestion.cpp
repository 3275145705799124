#include "tools/studies/bench/congestion.hpp"

#include "sim/error.hpp"

namespace fabrisim {
namespace {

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

Congestion measure_congestion(Setup& setup, std::uint32_t nodes, Time warm_up, const Execution& execution) {
  if (nodes < 10) throw InputError("--nodes must be at least 10: two to measure, and two for each congestor");
  const JobChoice& choice = setup.choice().job;
  const std::uint32_t ppn = choice.ranks_per_node != 0 ? choice.ranks_per_node : setup.system().machine.node.cores;
  if (nodes > setup.system().machine.wiring().nodes()) {
    throw InputError("--nodes {} is more than the machine's {}", nodes, setup.system().machine.wiring().nodes());
  }
  const auto whole = make_program("GPCNeT", nodes * ppn, {});
  const Scenario all = setup.arrange(*whole);
  std::vector<NodeId> unused = setup.job().nodes;
  Random(choice.seed, for_workload, nodes).shuffle(unused);
  const auto take = [&](std::uint32_t count) {
    std::vector<NodeId> node_of;
    for (; count > 0; --count, unused.pop_back()) node_of.insert(node_of.end(), ppn, unused.back());
    return assign_slots(all.machine, node_of, all.library.nics);
  };

  const auto canary_nodes = static_cast<std::uint32_t>(divide_up(nodes, 5));
  const auto canaries = gpcnet::make_canaries({canary_nodes, ppn}, warm_up, choice.seed);
  const Placement placement = take(canary_nodes);
  Scenario scenario{all.machine, all.library, *canaries, placement, choice.seed};
  const CanaryTimes isolated = times_of(simulate(scenario, execution));

  std::vector<std::unique_ptr<Workload>> congestors;
  for (std::uint32_t kind = 0; kind < gpcnet::congestors; ++kind) {
    const auto count = static_cast<std::uint32_t>(unused.size() / (gpcnet::congestors - kind));
    congestors.push_back(gpcnet::make_congestor(static_cast<gpcnet::Congestor>(kind), {count, ppn}));
    scenario.surroundings.neighbours.push_back({congestors.back().get(), take(count)});
  }
  scenario.surroundings.classes = setup.traffic_classes();
  return {canary_nodes, ppn, isolated, times_of(simulate(scenario, execution))};
}

}  // namespace fabrisim
