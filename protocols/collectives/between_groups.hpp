#pragma once

#include "protocols/collectives/selection.hpp"

namespace fabrisim {

/// A collective on an inter-communicator. Trees within a group are chosen by `selection`, and joined through the
/// groups' first ranks; gathers, scatters and alltoalls go directly. `call.sizes` covers both groups.
Schedule between_groups(const CollectiveCall& call, const CollectiveSelection& selection);

}  // namespace fabrisim
