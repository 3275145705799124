#pragma once

#include "tools/report/report.hpp"
#include "tools/studies/compare/compare.hpp"

namespace fabrisim {

/// "1,200 EUR", or the number alone if there is no currency.
std::string show_money(double amount, const std::string& currency);

/// The tables; `verdict` gets the sentences.
Report report_comparison(const ComparePlan& plan, const Comparison& comparison, std::vector<std::string>& verdict);

}  // namespace fabrisim
