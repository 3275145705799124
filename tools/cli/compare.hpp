#pragma once

#include "tools/cli/scenario_options.hpp"

namespace fabrisim {

/// Those of `compare` but for its machines, after `own`.
std::vector<Option> with_compare_options(std::vector<Option> own, const std::string& seeds);

Report compare_on(const Arguments& arguments, const std::vector<std::string>& machines, bool checks_robustness);

}  // namespace fabrisim
