#pragma once

#include "mpi_replay/scenario/system.hpp"
#include "tools/api/procurement.hpp"

namespace fabrisim {

Inventory inventory_of(const System& system);
/// Without its `StudyResult`.
Description describe(const System& system);

}  // namespace fabrisim
