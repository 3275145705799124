#pragma once

#include <span>

#include "models/topology/wiring.hpp"
#include "sim/engine/engine.hpp"

namespace fabrisim {

/// Divides a machine for a parallel run, and returns each unit's partition. Each gets an equal run of the `busy` nodes,
/// which are in order. Nodes are numbered along the topology, so that is a slab of a torus, or some pods or groups. A
/// switch goes with the nodes or switches below it.
std::vector<PartitionId> partition_units(const Wiring& wiring, std::span<const NodeId> busy, PartitionId partitions);

}  // namespace fabrisim
