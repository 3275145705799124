#include "models/routing/algorithms.hpp"
#include "models/routing/torus_steps.hpp"

namespace fabrisim {
namespace {

class DimensionOrder final : public Routing {
 public:
  explicit DimensionOrder(const Torus& torus) : torus_(torus) {}

  [[nodiscard]] std::uint32_t channels() const override { return 2; }
  [[nodiscard]] bool adapts() const override { return false; }
  void list(const Crossing& crossing, Candidates& candidates) const override {
    candidates.push_back(dimension_order_step(torus_, crossing));
  }

 private:
  const Torus& torus_;
};

}  // namespace

std::unique_ptr<Routing> make_dimension_order(const Topology& topology, Settings& /*settings*/) {
  return std::make_unique<DimensionOrder>(dynamic_cast<const Torus&>(topology));
}

}  // namespace fabrisim
