#pragma once

#include "tools/report/json.hpp"
#include "tools/studies/compare/compare.hpp"

namespace fabrisim {

/// Who wins, and what limits that answer.
void judge_ranking(const Comparison& comparison, std::vector<std::string>& verdict);
/// Whether the first is ahead of all others by more than their spread, or their assumed values, could undo.
bool is_sure_winner(const ComparePlan& plan, const std::vector<Contestant>& machines);
/// Whether the order survives faster compute, and errors in the assumed values.
Json judge_robustness(const std::vector<Contestant>& machines, std::vector<std::string>& verdict);

}  // namespace fabrisim
