#include "models/routing/idle_route.hpp"

namespace fabrisim {

std::vector<PortId> idle_route(const Wiring& wiring, const Routing& routing, NicId from, NicId to) {
  Packet packet{.source = from, .destination = to, .hops = 1};
  Random random(0, for_routing, 0);
  Candidates candidates;
  std::vector<PortId> route{wiring.port_of_nic(from)};
  const SwitchId target = wiring.switch_of(to);
  for (SwitchId here = wiring.switch_of(from); here != target; ++packet.hops) {
    candidates.clear();
    const std::uint32_t input = wiring.peer(route.back()) - wiring.first_port(here);
    routing.list({packet, here, target, random, input, packet.channel}, candidates);
    packet.route = candidates.front().route;
    packet.channel = candidates.front().channel;
    route.push_back(wiring.first_port(here) + candidates.front().port);
    here = wiring.owner(wiring.peer(route.back()));
  }
  route.push_back(wiring.peer(wiring.port_of_nic(to)));
  return route;
}

}  // namespace fabrisim
