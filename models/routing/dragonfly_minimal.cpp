#include "models/routing/algorithms.hpp"
#include "models/routing/dragonfly_steps.hpp"

namespace fabrisim {
namespace {

/// Minimal routing on a dragonfly (Kim et al., 2008): at most a local, a global and a local link. The last local hop
/// has a channel of its own, so no route returns to a kind of buffer that it has left. All traffic between two groups
/// shares their direct links, however busy those are.
class DragonflyMinimal final : public Routing {
 public:
  explicit DragonflyMinimal(const Dragonfly& dragonfly) : dragonfly_(dragonfly) {}

  [[nodiscard]] RoutingTraits traits() const override { return {.channels = 2}; }

  void list(const Crossing& crossing, Candidates& candidates) const override {
    const DragonflySteps steps(dragonfly_, crossing, candidates);
    if (steps.in_target_group()) {
      steps.to_member(steps.target().member, {.channel = 1});
    } else {
      steps.onwards({0, 0});
    }
  }

 private:
  const Dragonfly& dragonfly_;
};

}  // namespace

std::unique_ptr<Routing> make_dragonfly_minimal(const Topology& topology, Settings& /*settings*/) {
  return std::make_unique<DragonflyMinimal>(dynamic_cast<const Dragonfly&>(topology));
}

}  // namespace fabrisim
