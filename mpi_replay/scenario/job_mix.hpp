#pragma once

#include "models/placement/scheduler.hpp"
#include "mpi_replay/scenario/placed_scenario.hpp"

namespace fabrisim {

/// The moment of the scenario's JobMix at which its job, of so many nodes, starts. Successive seeds spread evenly over
/// the log.
Moment moment_of(const PlacedScenario& placed, std::uint32_t nodes, std::span<const NodeId> reserved);

/// Gives each of the moment's other jobs a workload, and adds them as one neighbour. A job gives way if it has a node
/// that is `taken`, and adds its own to those.
void add_job_mix(PlacedScenario& placed, const Moment& moment, std::vector<NodeId>& taken);

}  // namespace fabrisim
