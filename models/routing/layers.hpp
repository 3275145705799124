#pragma once

#include <utility>
#include <vector>

#include "models/topology/distances.hpp"

namespace fabrisim {

/// How far a packet is through channels that are each used up, then down. A route that turns from down to up moves
/// to the next channel, so no channel has a cycle, whatever the wiring. It is kept in a packet's `route`.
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
