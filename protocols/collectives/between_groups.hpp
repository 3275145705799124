#pragma once

#include "protocols/collectives/algorithms.hpp"

namespace fabrisim {

/// A collective on an inter-communicator. Trees within a group are chosen by the call's selection, and joined through
/// the groups' first ranks; gathers, scatters and alltoalls go directly. That follows MPICH. `call.sizes` covers
/// both groups.
///
/// Limits: there is one algorithm for each collective, whatever the library and the size.
Schedule between_groups(const CollectiveCall& call);

}  // namespace fabrisim
