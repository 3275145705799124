#pragma once

#include "models/topology/topology.hpp"

namespace fabrisim {

struct Point {
  double x = 0;
  double y = 0;
};

/// Where to draw each switch and link on the report page's map of the fabric. The layout follows the topology: a
/// torus's planes, a dragonfly's ring of groups, or a tree's levels.
struct Sketch {
  /// By switch.
  std::vector<Point> switches;
  /// By PortId, for ports that join switches. The link that leaves the port is drawn from its switch to this point,
  /// which is mostly half-way to the other switch.
  std::vector<Point> strokes;
  /// A sentence on how to read the map.
  std::string legend;
};

Sketch sketch_of(const Topology& topology);

}  // namespace fabrisim
