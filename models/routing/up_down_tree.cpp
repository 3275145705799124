#include "models/routing/algorithms.hpp"
#include "models/topology/fat_tree.hpp"

namespace fabrisim {
namespace {

/// Up to the first switch that has the destination below it, then down. No route turns up again, so one channel is
/// enough. The way up is any uplink, or the one that the destination's number picks (Zahavi, 2010).
class UpDownTree final : public Routing {
 public:
  UpDownTree(const FatTree& tree, bool adapts) : tree_(tree), adapts_(adapts) {}

  [[nodiscard]] std::uint32_t channels() const override { return 1; }
  [[nodiscard]] bool adapts() const override { return adapts_; }

  void list(const Crossing& crossing, Candidates& candidates) const override {
    const auto [l, subtree] = tree_.position(crossing.here);
    const FatTree::Level& level = tree_.levels()[l];
    const std::uint32_t leaf_within = crossing.target - subtree * level.leaves_below;
    if (leaf_within < level.leaves_below) {
      candidates.push_back({.port = leaf_within / tree_.levels()[l - 1].leaves_below});
    } else if (!crossing.packet.adaptive) {
      candidates.push_back({.port = level.children + crossing.packet.destination / level.width % level.uplinks});
    } else {
      for (std::uint32_t up = 0; up < level.uplinks; ++up) candidates.push_back({.port = level.children + up});
    }
  }

 private:
  const FatTree& tree_;
  bool adapts_;
};

}  // namespace

std::unique_ptr<Routing> make_destination_mod_k(const Topology& topology, Settings& /*settings*/) {
  return std::make_unique<UpDownTree>(dynamic_cast<const FatTree&>(topology), false);
}

std::unique_ptr<Routing> make_least_loaded_uplink(const Topology& topology, Settings& /*settings*/) {
  return std::make_unique<UpDownTree>(dynamic_cast<const FatTree&>(topology), true);
}

}  // namespace fabrisim
