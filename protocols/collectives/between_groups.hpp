#pragma once

#include "protocols/collectives/algorithms.hpp"

namespace fabrisim {

/// A collective on an inter-communicator. Trees within a group are chosen by the call's selection, and joined through
/// the groups' first ranks; gathers, scatters and alltoalls go directly. `call.sizes` covers both groups.
Schedule between_groups(const CollectiveCall& call);

}  // namespace fabrisim
