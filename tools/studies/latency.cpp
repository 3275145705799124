#include "tools/studies/latency.hpp"

#include <set>

#include "models/reach.hpp"
#include "models/routing/idle_route.hpp"
#include "mpi_replay/workloads/program.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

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

Placement seat_pair(const System& system, NodePair pair, std::uint32_t ranks_per_node) {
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
  return seat_ranks(machine, nodes, system.library.nics);
}

Protocol most_used_protocol(const Result& result) {
  const auto& used = result.messages.by_protocol;
  return static_cast<Protocol>(std::max_element(used.begin(), used.end()) - used.begin());
}

LatencyCurve measure_latency(const System& system, NodePair pair, const std::vector<Bytes>& sizes, std::uint64_t seed,
                             const Execution& execution, Buffers buffers) {
  const Placement placement = seat_pair(system, pair, 1);
  LatencyCurve curve{pair, switches_between(system.machine, pair), {}};
  for (const Bytes bytes : sizes) {
    // One more round trip comes first, to warm up.
    constexpr std::int64_t round_trips = 4;
    const auto leg = [bytes](RankId rank, std::int64_t /*trip*/, std::uint32_t step) -> Operation {
      if (step == 2) return {.kind = OpKind::mark};
      return step == rank ? send_to(1 - rank, 0, bytes) : receive_from(1 - rank, 0);
    };
    const auto ping_pong = make_program("ping-pong", 2, repeat(1 + round_trips, 3, leg));
    const Result result = simulate({.machine = system.machine,
                                    .library = system.library,
                                    .workload = *ping_pong,
                                    .placement = placement,
                                    .seed = seed,
                                    .buffers = buffers},
                                   execution);
    const std::vector<Time>& marks = result.ranks[0].marks;
    curve.points.push_back({bytes, (marks.back() - marks.front()) / (2 * round_trips), most_used_protocol(result)});
  }
  return curve;
}

}  // namespace fabrisim
