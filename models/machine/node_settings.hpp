#pragma once

#include "models/machine/machine.hpp"

namespace fabrisim {

NodeSpec read_node(Settings& settings, const Wiring& wiring);
NicSpec read_nic(Settings& settings);
GpuSpec read_gpus(Settings& settings, const Wiring& wiring);

}  // namespace fabrisim
