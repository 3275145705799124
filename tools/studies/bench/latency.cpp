#include "tools/studies/bench/latency.hpp"

#include <set>

#include "models/machine/reach.hpp"
#include "models/routing/idle_route.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"
#include "tools/studies/bench/benchmark_loops.hpp"
#include "tools/studies/run_log.hpp"

namespace fabrisim {
namespace {

std::uint32_t switches_between(const Machine& machine, NodePair pair) {
  if (pair.first == pair.second) return 0;
  const Wiring& wiring = machine.wiring();
  require_joined(machine, std::array{pair.first, pair.second});
  const auto [from, to] = joined_nics(machine, {wiring.first_nic(pair.first), wiring.first_nic(pair.second)});
  const auto route = idle_route(wiring, *machine.routing, from, to);
  return static_cast<std::uint32_t>(route.size() - 1);
}

/// Enough for the mean of the noise, which matters less the longer a message is.
std::int64_t round_trips(const Machine& machine, Bytes bytes) {
  if (machine.node.noise.zero()) return 4;
  return std::clamp<std::int64_t>(mebibytes(1).count() / std::max<std::int64_t>(bytes.count(), 1), 4, 256);
}

}  // namespace

NodePair pair_apart(const Machine& machine, std::uint32_t switches) {
  std::set<std::uint32_t> seen;
  for (NodeId other = 0; other < machine.wiring().nodes(); ++other) {
    const std::uint32_t crossed = switches_between(machine, {0, other});
    if (crossed == switches) return {0, other};
    seen.insert(crossed);
  }
  std::vector<std::string> possible;
  possible.reserve(seen.size());
  for (const std::uint32_t crossed : seen) possible.push_back(std::to_string(crossed));
  throw InputError("--switches: no route from node 0 crosses {}; choose from {}", counted(switches, "switch"),
                   join(possible));
}

Placement place_pair(const System& system, NodePair pair, std::uint32_t ranks_per_node) {
  const Machine& machine = system.machine;
  if (const NodeId last = std::max(pair.first, pair.second); last >= machine.wiring().nodes()) {
    throw InputError("--pair: there is no node {}; {} has nodes 0 to {}", last, machine.name,
                     machine.wiring().nodes() - 1);
  }
  if (ranks_per_node == 0 || ranks_per_node > machine.node.cores) {
    throw InputError("--ppn {} is not from 1 to a node's {} cores; change it, or node.cores", ranks_per_node,
                     machine.node.cores);
  }
  require_joined(machine, std::array{pair.first, pair.second});
  std::vector<NodeId> nodes(ranks_per_node, pair.first);
  nodes.insert(nodes.end(), ranks_per_node, pair.second);
  return assign_slots(machine, nodes, system.library.nics);
}

Protocol most_used_protocol(const Result& result) {
  const auto& used = result.messages.by_protocol;
  return static_cast<Protocol>(std::max_element(used.begin(), used.end()) - used.begin());
}

StudyResult begin_pair_study(const MachineConfig& machine, const PairPlan& plan, const Execution& execution) {
  StudyResult study = begin_study(machine, execution);
  study.scenario.seed = plan.seed;
  study.scenario.buffers = plan.buffers;
  if (has_gpu_buffers(study.scenario, *study.system)) study.scenario.buffers = Buffers::gpu;
  return study;
}

LatencyCurve bench_latency(const MachineConfig& machine, const PairPlan& plan, const Execution& execution) {
  LatencyCurve curve{begin_pair_study(machine, plan, execution), plan.pair};
  Scenario scenario = curve.scenario;
  scenario.layout.slots = place_pair(*curve.system, plan.pair, 1);
  curve.switches = switches_between(curve.system->machine, plan.pair);
  const RunLog log(execution);
  for (const Bytes bytes : plan.sizes) {
    const BenchmarkLoop loop = ping_pong_loop(bytes, round_trips(curve.system->machine, bytes));
    scenario.workload = make_program("ping-pong", 2, loop.program);
    const Result result = simulate(scenario, log.execution());
    const RankTimes& first = result.ranks[0];
    curve.points.push_back(
        {bytes, (first.marks.back() - loop.start_of(first)) / (2 * loop.rounds), most_used_protocol(result)});
  }
  log.finish(curve);
  return curve;
}

}  // namespace fabrisim
