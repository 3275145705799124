#pragma once

#include "models/fabric/synthetic_traffic.hpp"
#include "mpi_replay/scenario/placed_scenario.hpp"

namespace fabrisim {

/// The scenario's uniform traffic among the nodes that no job uses.
///
/// Where the jobs have few of a large machine's groups, and the load is well below saturation, the `hybrid` model sends
/// only the packets that start or end in those groups, since the others take none of their links.
///
/// Limits: others that would make a detour through those groups are missed, and so is congestion far from them.
OfferedLoad background_load(const PlacedScenario& placed);

/// Whether `background_load` leaves any packets out.
bool background_is_local(const PlacedScenario& placed);

}  // namespace fabrisim
