#pragma once

#include "models/machine/component_costs.hpp"
#include "tools/api/procurement.hpp"

namespace fabrisim {

/// Fills in the bill of materials, and the costs and the power that it adds up to. Nothing is discounted.
void add_bill(Inventory& inventory, const Machine& machine, const PartCounts& parts);

}  // namespace fabrisim
