#pragma once

#include "models/topology/topology.hpp"

namespace fabrisim {

struct Point {
  double x = 0;
  double y = 0;
};

/// A fabric on paper, in its own shape: a torus's planes, a dragonfly's ring of groups, or levels.
struct Sketch {
  /// By switch.
  std::vector<Point> switches;
  /// By port that joins switches: its direction is a stroke from its switch to here, mostly half-way to the other.
  std::vector<Point> strokes;
  /// How to read it.
  std::string legend;
};

Sketch sketch_of(const Topology& topology);

}  // namespace fabrisim
