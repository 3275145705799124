#pragma once

#include "models/placement/seats.hpp"
#include "sim/settings.hpp"

namespace fabrisim {

/// Reads `mpi.nic`.
NicChoice read_nic_choice(Settings& settings);

}  // namespace fabrisim
