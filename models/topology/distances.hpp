#pragma once

#include "models/topology/wiring.hpp"

namespace fabrisim {

/// Switch-to-switch links on shortest paths between NICs.
struct Distances {
  std::uint32_t longest = 0;
  /// Over ordered pairs of different NICs.
  double mean = 0;
};

/// By breadth-first search, for any wiring. Pairs that cannot reach each other are left out.
Distances search_distances(const Wiring& wiring);

}  // namespace fabrisim
