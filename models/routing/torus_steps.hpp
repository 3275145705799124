#pragma once

#include "models/routing/routing.hpp"
#include "models/topology/torus.hpp"

namespace fabrisim {

/// The directions that bring a packet nearer in one dimension: both if it has exactly half-way to go.
struct Heading {
  bool plus = false;
  bool minus = false;
};

inline Heading heading(Torus::Dimension dimension, int from, int to) {
  if (!dimension.wraps || from == to) return {to > from, to < from};
  const auto length = static_cast<int>(dimension.length);
  const int ahead = to - from + (to < from ? length : 0);
  return {2 * ahead <= length, 2 * ahead >= length};
}

/// The most hops that a dimension can ask for, doubled so that it is whole.
inline std::uint32_t reach(Torus::Dimension dimension) { return dimension.length * (dimension.wraps ? 1 : 2); }

/// Dimension order on channels 0 and 1, kept from closing a ring in one of two ways.
/// Datelines (Dally and Seitz, 1987): a packet that has yet to cross the link that wraps round uses channel 1.
/// The bubble (Carrión et al., 1997): a packet enters a ring only if it leaves room there for another.
class DimensionOrder {
 public:
  /// Reads `routing.order` and `routing.escape`.
  DimensionOrder(const Torus& torus, Settings& settings);

  [[nodiscard]] const std::vector<std::size_t>& order() const { return order_; }
  [[nodiscard]] bool bubble() const { return bubble_; }

  [[nodiscard]] Candidate step(const Crossing& crossing) const {
    const auto from = torus_.coordinates(crossing.here);
    const auto to = torus_.coordinates(crossing.target);
    const std::size_t* next = order_.data();
    while (from[*next] == to[*next]) ++next;
    const std::size_t d = *next;
    const Heading way = heading(torus_.dimensions()[d], from[d], to[d]);
    // Neighbours on the ring, and successive packets, take turns at going each way round.
    const bool plus = way.plus && (!way.minus || from[d] % 2 == (crossing.packet.odd ? 1U : 0U));
    const bool enters = crossing.input != torus_.port(d, !plus) || crossing.channel != 0;
    const bool will_wrap = plus == (to[d] < from[d]);
    return {.port = torus_.port(d, plus), .channel = static_cast<std::uint8_t>((bubble_ ? enters : will_wrap) ? 1 : 0)};
  }

 private:
  const Torus& torus_;
  std::vector<std::size_t> order_;
  bool bubble_ = false;
};

/// The keys of adaptive routing's zones.
std::array<Parameter, 4> zone_parameters();

}  // namespace fabrisim
