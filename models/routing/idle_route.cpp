#include "models/routing/idle_route.hpp"

namespace fabrisim {

const std::vector<PortId>& RouteFinder::find(NicId from, NicId to) {
  Packet packet{.source = from, .destination = to, .hops = 1};
  Random random(0, for_routing, 0);
  links_.clear();
  links_.push_back(wiring_.port_of_nic(from));
  const SwitchId target = wiring_.switch_of(to);
  for (SwitchId here = wiring_.switch_of(from); here != target; ++packet.hops) {
    candidates_.clear();
    const std::uint32_t input = wiring_.peer(links_.back()) - wiring_.first_port(here);
    routing_.list({packet, here, target, random, input, packet.channel}, candidates_);
    packet.route = candidates_.front().route;
    packet.channel = candidates_.front().channel & 0x1fU;
    links_.push_back(wiring_.first_port(here) + candidates_.front().port);
    here = wiring_.owner(wiring_.peer(links_.back()));
  }
  links_.push_back(wiring_.peer(wiring_.port_of_nic(to)));
  return links_;
}

}  // namespace fabrisim
