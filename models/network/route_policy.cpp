#include "models/network/route_policy.hpp"

#include <cmath>
#include <limits>

namespace fabrisim {

// A link that streams freely has a round trip's bytes outstanding. That is no reason to leave it.
RoutePolicy::RoutePolicy(const Machine& machine, const Links& links, const Engine& engine)
    : wiring_(machine.wiring()),
      links_(links),
      engine_(engine),
      spec_(machine.steering),
      detour_penalty_(links.most_in_flight() + Bytes(std::llround(spec_.bias * machine.packet.full().real()))) {}

void RoutePolicy::hear(SwitchId here, const Credit& credit) {
  if (credit.backlog > 0) {
    news_[pack(here, credit.exit)] = {Bytes(credit.backlog), engine_.now()};
  } else {
    news_.erase(pack(here, credit.exit));
  }
}

Bytes RoutePolicy::remote_backlog(SwitchId here, PortId port) const {
  if (port == no_port || news_.empty()) return {};
  const auto found = news_.find(pack(here, port));
  return found != news_.end() && engine_.now() < found->second.heard + spec_.news_lifetime ? found->second.backlog
                                                                                           : Bytes();
}

std::pair<Candidate&, bool> RoutePolicy::path_of_flow(const Crossing& crossing) {
  if (flows_.size() > most_flows_) forget_paused_flows();
  // The routing state is part of the key: a way suits only packets that came as far in the same manner.
  const Packet& packet = crossing.packet;
  const auto [found, fresh] = flows_.try_emplace(hash_of(
      pack(packet.source, packet.destination), pack(crossing.here, packet.route), pack(packet.hops, packet.channel)));
  const Time last_used = std::exchange(found.value().used, engine_.now());
  return {found.value().way, fresh || engine_.now() - last_used >= spec_.flow_gap};
}

// Other units may be up to a lookahead behind, and must still find what they would have.
void RoutePolicy::forget_paused_flows() {
  const Time stale = engine_.now() - spec_.flow_gap - engine_.lookahead();
  HashMap<FlowPath> live;
  live.reserve(flows_.size());
  for (const auto& entry : flows_) {
    if (entry.second.used >= stale) live.insert(entry);
  }
  flows_ = std::move(live);
  most_flows_ = 2 * flows_.size() + 4096;
}

const Candidate& RoutePolicy::pick(const Crossing& crossing, const Candidates& candidates,
                                   std::uint32_t first_channel) const {
  const PortId first_port = wiring_.first_port(crossing.here);
  constexpr std::int64_t last_resort = std::numeric_limits<std::int64_t>::max() - 1;
  const auto count = static_cast<std::uint32_t>(candidates.size());
  std::int64_t least = last_resort + 1;
  std::uint32_t best = 0;
  std::uint32_t at = crossing.random.below(count);
  for (std::uint32_t left = count; left > 0; --left, at = at + 1 == count ? 0 : at + 1) {
    const Candidate& candidate = candidates[at];
    const Output& output = links_.output(first_port + candidate.port);
    if (candidate.role == Role::if_room) {
      const Channel& channel = links_.channel(output, first_channel + candidate.channel);
      if (!channel.has_credit_for(channel.queued + size_of(crossing.packet))) continue;
    }
    const Bytes load = output.load + remote_backlog(crossing.here, candidate.beyond) +
                       (candidate.role == Role::detour ? detour_penalty_ : Bytes());
    const std::int64_t cost = candidate.role == Role::escape ? last_resort : load.count() * candidate.weight;
    best = cost < least ? at : best;
    least = std::min(least, cost);
  }
  return candidates[best];
}

}  // namespace fabrisim
