#pragma once

#include "tools/api/benchmarks.hpp"
#include "tools/cli/scenario_options.hpp"

namespace fabrisim {

Option sizes_option(std::string fallback);
std::vector<Bytes> sizes_from(const Arguments& arguments);

/// The options of a simulation, and those that choose two nodes.
std::vector<Option> with_pair_options(std::vector<Option> own);
PairPlan pair_plan_from(const Arguments& arguments, const Machine& machine);

}  // namespace fabrisim
