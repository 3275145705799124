#pragma once

#include "models/placement/slots.hpp"
#include "sim/settings/settings.hpp"

namespace fabrisim {

/// Reads `mpi.nic`.
NicChoice read_nic_choice(Settings& settings);

}  // namespace fabrisim
