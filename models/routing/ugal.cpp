#include "models/routing/algorithms.hpp"
#include "models/routing/dragonfly_steps.hpp"

namespace fabrisim {
namespace {

/// UGAL with local information (Singh, 2005; Kim et al., 2008). The first switch weighs the minimal route against
/// one through a random group, by load times hops. The channel counts the stage: source, third and target group.
/// A packet's `route` is its third group plus one.
class Ugal final : public Routing {
 public:
  explicit Ugal(const Dragonfly& dragonfly) : dragonfly_(dragonfly) {}

  [[nodiscard]] std::uint32_t channels() const override { return 3; }
  [[nodiscard]] bool adapts() const override { return true; }

  void list(const Crossing& crossing, Candidates& candidates) const override {
    const DragonflySteps steps(dragonfly_, crossing);
    const Packet& packet = crossing.packet;
    if (steps.here().group == steps.target().group) {
      steps.to_member(steps.target().member, {.channel = 2}, candidates);
    } else if (packet.route == steps.here().group + 1) {
      steps.to_group(steps.target().group, {.channel = 1, .route = packet.route}, candidates);
    } else if (packet.route != 0) {
      steps.to_group(packet.route - 1, {.channel = 0, .route = packet.route}, candidates);
    } else {
      steps.to_group(steps.target().group, {.channel = 0, .weight = 0}, candidates);
      if (packet.hops > 1 || !packet.adaptive || dragonfly_.size().groups < 3) return;
      const std::uint32_t third = steps.third_group();
      steps.to_group(third, {.channel = 0, .role = Role::detour, .weight = 3, .route = third + 1}, candidates);
    }
  }

 private:
  const Dragonfly& dragonfly_;
};

}  // namespace

std::unique_ptr<Routing> make_ugal(const Topology& topology, Settings& /*settings*/) {
  return std::make_unique<Ugal>(dynamic_cast<const Dragonfly&>(topology));
}

}  // namespace fabrisim
