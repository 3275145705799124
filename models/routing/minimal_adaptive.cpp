#include "models/routing/algorithms.hpp"
#include "models/routing/torus_steps.hpp"

namespace fabrisim {
namespace {

/// Any direction that brings the packet nearer, on a third channel. Packets wait only on the two channels of
/// dimension order, which cannot deadlock.
class MinimalAdaptive final : public Routing {
 public:
  explicit MinimalAdaptive(const Torus& torus) : torus_(torus) {}

  [[nodiscard]] std::uint32_t channels() const override { return 3; }
  [[nodiscard]] bool adapts() const override { return true; }

  void list(const Crossing& crossing, Candidates& candidates) const override {
    candidates.push_back(dimension_order_step(torus_, crossing));
    if (!crossing.packet.adaptive) return;
    candidates.back().role = Role::escape;
    const auto from = torus_.coordinates(crossing.here);
    const auto to = torus_.coordinates(crossing.target);
    for (std::size_t d = 0; d < from.size(); ++d) {
      const Heading way = heading(torus_.dimensions()[d], from[d], to[d]);
      if (way.plus) candidates.push_back({.port = torus_.port(d, true), .channel = 2, .role = Role::if_room});
      if (way.minus) candidates.push_back({.port = torus_.port(d, false), .channel = 2, .role = Role::if_room});
    }
  }

 private:
  const Torus& torus_;
};

}  // namespace

std::unique_ptr<Routing> make_minimal_adaptive(const Topology& topology, Settings& /*settings*/) {
  return std::make_unique<MinimalAdaptive>(dynamic_cast<const Torus&>(topology));
}

}  // namespace fabrisim
