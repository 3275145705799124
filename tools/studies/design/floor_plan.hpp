#pragma once

#include "models/topology/topology.hpp"

namespace fabrisim {

/// By LinkClass, its cables' lengths in metres. Racks hold 32 nodes and stand in a square, 0.6 m by 2.1 m each with the
/// aisle; a switch stands amid what hangs below it. A cable takes 2 m within a rack, else the way along the rows and 4
/// m.
std::vector<std::vector<double>> cable_lengths(const Topology& topology);

}  // namespace fabrisim
