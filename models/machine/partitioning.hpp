#pragma once

#include <span>

#include "models/topology/wiring.hpp"
#include "sim/engine/engine.hpp"

namespace fabrisim {

/// By unit, its part. Each part gets an equal run of the `busy` nodes, which are in order. Nodes are numbered along the
/// topology, so that is a slab of a torus, or some pods or groups. A switch goes with what hangs below it.
std::vector<PartitionId> partition_units(const Wiring& wiring, std::span<const NodeId> busy, PartitionId parts);

}  // namespace fabrisim
