#pragma once

#include "tools/report/json.hpp"
#include "tools/studies/compare/compare.hpp"

namespace fabrisim {

/// Who wins, and what limits that answer.
void judge_ranking(const Comparison& comparison, std::vector<std::string>& verdict);
/// Whether the first is ahead of all others by more than their spread, or anything that is in doubt, could undo.
bool is_sure_winner(const Comparison& comparison);
/// Whether the order survives faster compute, errors in the assumed values and prices, and the real machines' ranges.
Json judge_robustness(const std::vector<Contestant>& machines, std::vector<std::string>& verdict);

}  // namespace fabrisim
