#pragma once

#include <cstdlib>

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

/// The next hop in dimension order. Each ring has a dateline: a packet that has yet to cross the link that wraps
/// round uses channel 1, and any other channel 0, so neither channel closes the ring (Dally and Seitz, 1987).
inline Candidate dimension_order_step(const Torus& torus, const Crossing& crossing) {
  const auto from = torus.coordinates(crossing.here);
  const auto to = torus.coordinates(crossing.target);
  std::size_t d = 0;
  while (from[d] == to[d]) ++d;
  const Heading way = heading(torus.dimensions()[d], from[d], to[d]);
  // Neighbours on the ring, and a node's successive messages, take turns at going each way round.
  const bool plus = way.plus && (!way.minus || (from[d] + crossing.packet.message) % 2 == 0);
  const bool will_wrap = plus == (to[d] < from[d]);
  return {.port = torus.port(d, plus), .channel = static_cast<std::uint8_t>(will_wrap ? 1 : 0)};
}

}  // namespace fabrisim
