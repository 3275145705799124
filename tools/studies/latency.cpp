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

LatencyCurve measure_latency(const System& system, NodePair pair, const std::vector<Bytes>& sizes, std::uint64_t seed,
                             const Execution& execution) {
  const Machine& machine = system.machine;
  if (const NodeId last = std::max(pair.first, pair.second); last >= machine.wiring().nodes()) {
    throw InputError("--pair: there is no node {}; {} has nodes 0 to {}", last, machine.name,
                     machine.wiring().nodes() - 1);
  }
  const Placement placement = seat_ranks(machine.wiring(), std::array{pair.first, pair.second});
  LatencyCurve curve{pair, switches_between(machine, pair), {}};
  for (const Bytes bytes : sizes) {
    constexpr std::int64_t legs = 8;
    const auto ping_pong =
        make_program("ping-pong", 2, [bytes](RankId rank, std::int64_t leg) -> std::optional<Operation> {
          if (leg >= legs) return std::nullopt;
          return leg % 2 == rank ? send_to(1 - rank, 0, bytes) : receive_from(1 - rank, 0);
        });
    const Result result = simulate({machine, system.library, *ping_pong, placement, seed}, execution);
    const auto& used = result.messages.by_protocol;
    const auto protocol = static_cast<Protocol>(std::max_element(used.begin(), used.end()) - used.begin());
    curve.points.push_back({bytes, result.time / legs, protocol});
  }
  return curve;
}

}  // namespace fabrisim
