#include "models/routing/algorithms.hpp"
#include "models/routing/dragonfly_steps.hpp"

namespace fabrisim {
namespace {

/// Two routings for a dragonfly. Valiant's (1982) always goes through a random third group. UGAL with local information
/// (Singh, 2005; Kim et al., 2008) weighs that against the minimal route, by load times hops. The channel counts the
/// groups passed: source, third and target. UGAL decides once, at the first switch, so it learns of a busy global link
/// elsewhere only when back pressure reaches that switch.
class ChosenAtSource final : public Routing {
 public:
  ChosenAtSource(const Dragonfly& dragonfly, bool always_detours)
      : dragonfly_(dragonfly), always_detours_(always_detours) {}

  [[nodiscard]] RoutingTraits traits() const override {
    return {.channels = 3, .adapts = true, .detours = !always_detours_};
  }

  void list(const Crossing& crossing, Candidates& candidates) const override {
    const DragonflySteps steps(dragonfly_, crossing, candidates);
    const bool chooses = crossing.packet.hops == 1 && steps.has_third_group();
    if (steps.in_target_group()) {
      steps.to_member(steps.target().member, {.channel = 2});
    } else if (steps.in_third_group()) {
      steps.onwards({1, 1});
    } else if (chooses && always_detours_) {
      steps.through_third_group({0, 0}, Role::direct);
    } else {
      steps.onwards({0, 0});
      if (chooses && crossing.packet.adaptive) steps.through_third_group({0, 0}, Role::detour);
    }
  }

 private:
  const Dragonfly& dragonfly_;
  bool always_detours_;
};

}  // namespace

std::unique_ptr<Routing> make_ugal(const Topology& topology, Settings& /*settings*/) {
  return std::make_unique<ChosenAtSource>(dynamic_cast<const Dragonfly&>(topology), false);
}

std::unique_ptr<Routing> make_valiant(const Topology& topology, Settings& /*settings*/) {
  return std::make_unique<ChosenAtSource>(dynamic_cast<const Dragonfly&>(topology), true);
}

}  // namespace fabrisim
