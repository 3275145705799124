#pragma once

#include "tools/report/json.hpp"
#include "tools/studies/compare/compare.hpp"

namespace fabrisim {

/// Who wins, and what limits that answer. `machines` are in their order.
void judge_ranking(const ComparePlan& plan, const std::vector<Contestant>& machines, std::vector<std::string>& verdict);
/// Whether the order survives faster compute, and errors in the assumed values.
Json judge_robustness(const std::vector<Contestant>& machines, std::vector<std::string>& verdict);

}  // namespace fabrisim
