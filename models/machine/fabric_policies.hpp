#pragma once

#include "models/machine/machine.hpp"

namespace fabrisim {

/// Reads the flow control, the congestion control, the marking and the use of entropy. The machine has its routing,
/// links, switches, NICs and islands already.
void read_fabric_policies(Settings& settings, Machine& machine);

}  // namespace fabrisim
