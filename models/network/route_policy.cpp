#include "models/network/route_policy.hpp"

#include <cmath>
#include <limits>

namespace fabrisim {

RoutePolicy::RoutePolicy(const Machine& machine, const Links& links) : links_(links) {
  // A link that streams freely has a round trip's bytes outstanding. That is no reason to leave it.
  double in_flight = 0;
  for (const LinkSpec& link : machine.links) {
    const Time round_trip = link.latency * 2 + machine.switches.latency;
    in_flight = std::max(in_flight, to_seconds(round_trip) * link.bandwidth.bytes_per_s);
  }
  in_flight = std::min(in_flight, machine.switches.buffer.real());
  detour_penalty_ = Bytes(std::llround(in_flight + machine.detour_bias * machine.packet.full().real()));
}

const Candidate& RoutePolicy::pick(const Candidates& candidates, PortId first_port, Bytes size, Random& random) const {
  constexpr std::int64_t last_resort = std::numeric_limits<std::int64_t>::max() - 1;
  const auto count = static_cast<std::uint32_t>(candidates.size());
  std::int64_t least = last_resort + 1;
  std::uint32_t best = 0;
  std::uint32_t at = random.below(count);
  for (std::uint32_t left = count; left > 0; --left, at = at + 1 == count ? 0 : at + 1) {
    const Candidate& candidate = candidates[at];
    const Output& output = links_.output(first_port + candidate.port);
    if (candidate.role == Role::if_room) {
      const Channel& channel = links_.channel(output, candidate.channel);
      if (!channel.has_credit_for(channel.queued + size)) continue;
    }
    const Bytes load = output.load + (candidate.role == Role::detour ? detour_penalty_ : Bytes());
    const std::int64_t cost = candidate.role == Role::escape ? last_resort : load.count() * candidate.weight;
    best = cost < least ? at : best;
    least = std::min(least, cost);
  }
  return candidates[best];
}

}  // namespace fabrisim
