#pragma once

#include "tools/api/run.hpp"
#include "tools/report/report.hpp"

namespace fabrisim {

/// The time by call and site, the waits and their causes, the efficiencies and the latency tolerance. What matters of
/// them is added to `verdict`.
Report waiting_report(const Explanation& explanation, std::vector<std::string>& verdict);

}  // namespace fabrisim
