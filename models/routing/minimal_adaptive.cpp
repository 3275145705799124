#include "models/routing/algorithms.hpp"
#include "models/routing/torus_steps.hpp"

namespace fabrisim {
namespace {

/// Blue Gene/Q's zones, by their numbers.
enum class Zone : std::uint8_t { longest, any, in_order, in_order_or_last };

/// Any open direction that brings the packet nearer, on a third channel. Packets wait only on the channels of
/// dimension order, which cannot deadlock.
class MinimalAdaptive final : public Routing {
 public:
  MinimalAdaptive(const Torus& torus, Settings& settings)
      : torus_(torus), order_(torus, settings), zone_(static_cast<Zone>(settings.count(zone_parameter(), {0, 3}))) {}

  [[nodiscard]] RoutingTraits traits() const override {
    return {.channels = 3, .adapts = true, .reserves = true, .bubble = order_.bubble()};
  }

  void list(const Crossing& crossing, Candidates& candidates) const override {
    candidates.push_back(order_.step(crossing));
    if (!crossing.packet.adaptive) return;
    candidates.back().role = Role::escape;
    const auto from = torus_.coordinates(crossing.here);
    const auto to = torus_.coordinates(crossing.target);
    const auto& dimensions = torus_.dimensions();
    std::uint32_t longest = 0;
    for (std::size_t d = 0; zone_ == Zone::longest && d < from.size(); ++d) {
      if (from[d] != to[d]) longest = std::max(longest, reach(dimensions[d]));
    }
    bool first = true;
    for (const std::size_t d : order_.order()) {
      if (from[d] == to[d]) continue;
      const bool in_turn = std::exchange(first, false) || (zone_ == Zone::in_order_or_last && d + 1 == from.size());
      if (zone_ == Zone::longest ? reach(dimensions[d]) != longest : zone_ != Zone::any && !in_turn) continue;
      const Heading way = heading(dimensions[d], from[d], to[d]);
      if (way.plus) candidates.push_back({.port = torus_.port(d, true), .channel = 2, .role = Role::if_room});
      if (way.minus) candidates.push_back({.port = torus_.port(d, false), .channel = 2, .role = Role::if_room});
    }
  }

 private:
  const Torus& torus_;
  DimensionOrder order_;
  Zone zone_;
};

}  // namespace

std::unique_ptr<Routing> make_minimal_adaptive(const Topology& topology, Settings& settings) {
  return std::make_unique<MinimalAdaptive>(dynamic_cast<const Torus&>(topology), settings);
}

}  // namespace fabrisim
