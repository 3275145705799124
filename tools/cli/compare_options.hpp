#pragma once

#include "tools/api/procurement.hpp"
#include "tools/cli/scenario_options.hpp"

/// What `compare` and `design` share.
namespace fabrisim {

/// Those of `compare` but for its machines, after `own`.
std::vector<Option> with_compare_options(std::vector<Option> own, const std::string& seeds);
ComparePlan compare_plan_from(const Arguments& arguments);
/// Once the plan has its mix.
void add_weights(ComparePlan& plan, const Arguments& arguments);

}  // namespace fabrisim
