#include "models/routing/algorithms.hpp"
#include "models/topology/fat_tree.hpp"

namespace fabrisim {
namespace {

/// Routing on a fat-tree: up to the first switch that has the destination below it, then down. No route turns up again,
/// so one channel is enough. The way up is the least loaded uplink, a hashed one, or the one that the destination's
/// number picks, which is D-mod-k (Zahavi, 2010). The way down is fixed but for parallel links, so neither avoids
/// congestion there.
class UpDownTree final : public Routing {
 public:
  enum class Choice : std::uint8_t { by_destination, least_loaded, by_hash };

  UpDownTree(const FatTree& tree, Choice choice) : tree_(tree), choice_(choice) {}

  [[nodiscard]] RoutingTraits traits() const override {
    return {.adapts = choice_ == Choice::least_loaded, .looks_ahead = true};
  }

  void list(const Crossing& crossing, Candidates& candidates) const override {
    const auto [l, subtree] = tree_.position(crossing.here);
    const FatTree::Level& level = tree_.levels()[l];
    const std::uint32_t leaf_within = crossing.target - subtree * level.leaves_below;
    const bool down = leaf_within < level.leaves_below;
    const std::uint32_t first =
        down ? leaf_within / tree_.levels()[l - 1].leaves_below * level.links_to_child : level.first_uplink();
    const std::uint32_t count = down ? level.links_to_child : level.uplinks;
    if (crossing.packet.adaptive || count == 1) {
      candidates.add({.port = first}, count);
      return;
    }
    // On the way down, the digit that chose the uplink chooses among parallel links.
    const std::uint32_t digits = tree_.slot_of(crossing.packet.destination) / tree_.levels()[down ? l - 1 : l].ways_up;
    candidates.add({.port = first + (choice_ == Choice::by_hash ? crossing.pick(count) : digits % count)});
  }

 private:
  const FatTree& tree_;
  Choice choice_;
};

}  // namespace

std::unique_ptr<Routing> make_destination_mod_k(const Topology& topology, Settings& /*settings*/) {
  return std::make_unique<UpDownTree>(dynamic_cast<const FatTree&>(topology), UpDownTree::Choice::by_destination);
}

std::unique_ptr<Routing> make_least_loaded_uplink(const Topology& topology, Settings& /*settings*/) {
  return std::make_unique<UpDownTree>(dynamic_cast<const FatTree&>(topology), UpDownTree::Choice::least_loaded);
}

std::unique_ptr<Routing> make_hashed_uplink(const Topology& topology, Settings& /*settings*/) {
  return std::make_unique<UpDownTree>(dynamic_cast<const FatTree&>(topology), UpDownTree::Choice::by_hash);
}

}  // namespace fabrisim
