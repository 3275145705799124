#include <algorithm>
#include <numeric>

#include "models/routing/algorithms.hpp"
#include "models/routing/torus_steps.hpp"

namespace fabrisim {
namespace {

/// Dimension-order routing on a torus or mesh (Dally and Seitz, 1987): a packet finishes one dimension, the shorter way
/// round, before it starts the next. `DimensionOrder` keeps it from deadlock. It ignores load.
class InDimensionOrder final : public Routing {
 public:
  InDimensionOrder(const Torus& torus, Settings& settings) : order_(torus, settings) {}

  [[nodiscard]] RoutingTraits traits() const override { return {.channels = 2, .bubble = order_.bubble()}; }
  void list(const Crossing& crossing, Candidates& candidates) const override { candidates.add(order_.step(crossing)); }

 private:
  DimensionOrder order_;
};

}  // namespace

DimensionOrder::DimensionOrder(const Torus& torus, Settings& settings)
    : torus_(torus), order_(torus.dimensions().size()) {
  std::iota(order_.begin(), order_.end(), 0);
  const auto priority = [&](std::size_t d) {
    return std::pair(reach(torus.dimensions()[d]), !torus.dimensions()[d].wraps);
  };
  if (settings.choice({"routing.order", "as-listed", "of the dimensions"}, {"as-listed", "longest-first"}) == 1) {
    std::stable_sort(order_.begin(), order_.end(),
                     [&](std::size_t a, std::size_t b) { return priority(a) > priority(b); });
  }
  bubble_ =
      settings.choice({"routing.escape", "dateline", "what keeps a ring from deadlock"}, {"dateline", "bubble"}) == 1;
}

std::array<Parameter, 4> zone_parameters() {
  return {{{"routing.zone", "1", "the dimensions open to an adaptive packet"},
           {"routing.band", "",
            "LOW:HIGH, by default 1.5:3.5; a route whose flexibility lies strictly between takes routing.zone_in_band"},
           {"routing.zone_in_band", "", "the zone of routes in routing.band"},
           {"routing.zone_along_line", "", "the zone of routes that keep to one dimension"}}};
}

std::unique_ptr<Routing> make_dimension_order(const Topology& topology, Settings& settings) {
  for (const Parameter& key : zone_parameters()) {
    if (settings.has(key)) settings.warn_unused(key.key, "routing.algorithm");
  }
  return std::make_unique<InDimensionOrder>(dynamic_cast<const Torus&>(topology), settings);
}

}  // namespace fabrisim
