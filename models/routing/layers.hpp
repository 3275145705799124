#pragma once

#include <utility>
#include <vector>

#include "models/topology/distances.hpp"

namespace fabrisim {

/// A packet's progress under the rule that keeps routes on any wiring from deadlock. On each virtual channel, or layer,
/// a route goes up and then down; where it turns from down to up it moves to the next. So no channel has a cycle of
/// dependencies. It is kept in a packet's `route`.
struct Leg {
  std::uint32_t layer = 0;
  bool descended = false;

  static Leg of(std::uint32_t route) { return {route >> 1U & 0xffU, (route & 1U) != 0}; }
  [[nodiscard]] std::uint32_t route() const { return layer << 1U | (descended ? 1U : 0U); }
  [[nodiscard]] Leg after(bool up) const { return {layer + (up && descended ? 1 : 0), !up}; }
};

/// Up is away from the hosts, so a tree's routes never turn. Between equals it is towards the higher number.
class Heights {
 public:
  explicit Heights(const Wiring& wiring) : heights_(heights_above_hosts(wiring)) {}
  [[nodiscard]] bool is_up(SwitchId from, SwitchId to) const {
    return std::pair(heights_[to], to) > std::pair(heights_[from], from);
  }

 private:
  std::vector<std::uint32_t> heights_;
};

}  // namespace fabrisim
