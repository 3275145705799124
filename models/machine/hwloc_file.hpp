#pragma once

#include "sim/settings/settings.hpp"

namespace fabrisim {

/// If `node.hwloc` names an output of `lstopo --of xml`, sets the keys for the node's shape from it. A key that is set
/// beside it wins. `nics` is how many the topology gives a node.
void apply_hwloc_file(Settings& settings, std::uint32_t nics);

}  // namespace fabrisim
