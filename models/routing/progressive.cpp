#include "models/routing/algorithms.hpp"
#include "models/routing/dragonfly_steps.hpp"

namespace fabrisim {
namespace {

/// Progressive adaptive routing on a dragonfly (Jiang et al., 2009). The first switch weighs two minimal ways against
/// two detours, with congestion feedback on the global links, and a packet that is still minimal chooses again at the
/// switch with its global link. Within a group, a detour goes through another switch. Local channels count up: 0 and 1
/// in the source group, 2 in a third group, and 3 for the last hop.
///
/// It stands in for Slingshot's algorithm, which is unpublished, so the numbers of ways and their weights are assumed.
class Progressive final : public Routing {
 public:
  explicit Progressive(const Dragonfly& dragonfly) : dragonfly_(dragonfly) {}

  [[nodiscard]] RoutingTraits traits() const override {
    return {.channels = 4, .adapts = true, .detours = true, .uses_feedback = true};
  }

  [[nodiscard]] bool watches(PortId output) const override {
    const Wiring& wiring = dragonfly_.wiring();
    return dragonfly_.group_of(wiring.owner(output)) != dragonfly_.group_of(wiring.owner(wiring.peer(output)));
  }

  void list(const Crossing& crossing, Candidates& candidates) const override {
    const DragonflySteps steps(dragonfly_, crossing, candidates);
    const Packet& packet = crossing.packet;
    if (steps.in_target_group()) {
      steps.to_member(steps.target().member, {.channel = 3});
      if (packet.adaptive && packet.hops == 1) list_local_detour(steps, crossing);
      return;
    }
    if (steps.in_third_group()) {
      steps.onwards({2, 1});
      return;
    }
    const DragonflySteps::Channels channels{static_cast<std::uint8_t>(packet.hops == 1 ? 0 : 1), 0};
    const bool own_link = steps.onwards(channels);
    if (!packet.adaptive || packet.route != 0) return;
    if (!own_link && dragonfly_.size().global.links_per_pair > 1) steps.onwards(channels);
    for (int detour = 0; detour < 2 && steps.has_third_group(); ++detour)
      steps.through_third_group(channels, Role::detour);
  }

 private:
  void list_local_detour(const DragonflySteps& steps, const Crossing& crossing) const {
    const std::uint32_t members = dragonfly_.size().switches_per_group;
    if (members < 3) return;
    const std::uint32_t third = any_but(crossing, members, steps.here().member, steps.target().member);
    steps.to_member(third, {.channel = 0, .role = Role::detour, .weight = 2});
  }

  const Dragonfly& dragonfly_;
};

}  // namespace

std::unique_ptr<Routing> make_progressive(const Topology& topology, Settings& /*settings*/) {
  return std::make_unique<Progressive>(dynamic_cast<const Dragonfly&>(topology));
}

}  // namespace fabrisim
