#include "models/routing/algorithms.hpp"
#include "models/routing/dragonfly_steps.hpp"

namespace fabrisim {
namespace {

/// The last local hop has a channel of its own, so no route returns to a kind of buffer that it has left.
class DragonflyMinimal final : public Routing {
 public:
  explicit DragonflyMinimal(const Dragonfly& dragonfly) : dragonfly_(dragonfly) {}

  [[nodiscard]] std::uint32_t channels() const override { return 2; }
  [[nodiscard]] bool adapts() const override { return false; }

  void list(const Crossing& crossing, Candidates& candidates) const override {
    const DragonflySteps steps(dragonfly_, crossing);
    if (steps.here().group == steps.target().group) {
      steps.to_member(steps.target().member, {.channel = 1}, candidates);
    } else {
      steps.to_group(steps.target().group, {.channel = 0}, candidates);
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
