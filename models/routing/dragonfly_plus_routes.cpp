#include "models/routing/algorithms.hpp"
#include "models/routing/gates.hpp"
#include "models/topology/dragonfly_plus.hpp"

namespace fabrisim {
namespace {

/// Routing on a dragonfly+ (Shpiner et al., 2017): up, a global link, and down. An adaptive packet may be sent through
/// a third group by its leaf or its spine; there it takes the next global link at once if it can, and else goes by way
/// of a leaf. Virtual channel 0 lasts until the packet turns up, or leaves, in a third group. `route` is that group
/// plus one. Switches choose by their own loads alone: the paper's notifications from other switches are not modelled.
class DragonflyPlusRoutes final : public Routing {
 public:
  DragonflyPlusRoutes(const DragonflyPlus& topology, bool adapts)
      : topology_(topology), size_(topology.size()), adapts_(adapts) {}

  [[nodiscard]] RoutingTraits traits() const override { return {.channels = 2, .adapts = adapts_, .detours = adapts_}; }

  void list(const Crossing& crossing, Candidates& candidates) const override {
    const std::uint32_t group = topology_.group_of(crossing.here);
    const std::uint32_t target_group = topology_.group_of(crossing.target);
    const Packet& packet = crossing.packet;
    const bool at_leaf = crossing.here % size_.switches_per_group() < size_.leaves;
    if (group == target_group && at_leaf) {
      any_of(crossing, size_.spines,
             [&](std::uint32_t spine) { candidates.add({.port = size_.nics_per_leaf + spine}); });
    } else if (group == target_group) {
      candidates.add({.port = crossing.target % size_.switches_per_group(), .channel = 1});
    } else if (packet.route == group + 1) {
      if (to_group(crossing, target_group, {.channel = 1, .route = packet.route}, candidates)) return;
      any_of(crossing, size_.leaves,
             [&](std::uint32_t leaf) { candidates.add({.port = leaf, .route = packet.route}); });
    } else if (packet.route != 0) {
      to_group(crossing, packet.route - 1, {.route = packet.route}, candidates);
    } else {
      to_group(crossing, target_group, {.weight = 3}, candidates);
      for (int tries = 0; tries < 2 && packet.adaptive && size_.global.groups > 2; ++tries) {
        const std::uint32_t third = any_but(crossing, size_.global.groups, group, target_group);
        to_group(crossing, third, {.role = Role::detour, .weight = 5, .route = third + 1}, candidates);
      }
    }
  }

 private:
  template <class Add>
  static void any_of(const Crossing& crossing, std::size_t count, Add add) {
    if (!crossing.packet.adaptive) add(crossing.pick(count));
    for (std::uint32_t index = 0; crossing.packet.adaptive && index < count; ++index) add(index);
  }

  /// From a leaf, the spines with a link there; from a spine, its own links. Returns whether there are any.
  bool to_group(const Crossing& crossing, std::uint32_t group, Candidate way, Candidates& candidates) const {
    const std::uint32_t member = crossing.here % size_.switches_per_group();
    const bool at_leaf = member < size_.leaves;
    auto gates = topology_.global().between(topology_.group_of(crossing.here), group);
    if (!at_leaf) gates = gates_of(gates, member - size_.leaves);
    if (gates.empty()) return false;
    if (way.role == Role::detour) gates = gates.subspan(crossing.pick(gates.size()), 1);
    any_of(crossing, gates.size(), [&](std::uint32_t index) {
      way.port = at_leaf ? size_.nics_per_leaf + gates[index].member : gates[index].port;
      candidates.add(way);
    });
    return true;
  }

  const DragonflyPlus& topology_;
  DragonflyPlus::Shape size_;
  bool adapts_;
};

}  // namespace

std::unique_ptr<Routing> make_dragonfly_plus_minimal(const Topology& topology, Settings& /*settings*/) {
  return std::make_unique<DragonflyPlusRoutes>(dynamic_cast<const DragonflyPlus&>(topology), false);
}

std::unique_ptr<Routing> make_dragonfly_plus_adaptive(const Topology& topology, Settings& /*settings*/) {
  return std::make_unique<DragonflyPlusRoutes>(dynamic_cast<const DragonflyPlus&>(topology), true);
}

}  // namespace fabrisim
