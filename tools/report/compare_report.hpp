#pragma once

#include "tools/report/report.hpp"
#include "tools/studies/compare.hpp"

namespace fabrisim {

/// The tables; `verdict` gets the sentences.
Report report_comparison(const ComparePlan& plan, const Comparison& comparison, std::vector<std::string>& verdict);

}  // namespace fabrisim
