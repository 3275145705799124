#pragma once

#include "tools/report/report.hpp"
#include "tools/studies/collectives/best_collectives.hpp"

namespace fabrisim {

Report collectives_report(const CollectivePlan& plan, const CollectiveAdvice& advice, const System& system);
std::vector<std::string> collectives_verdict(const CollectivePlan& plan, const CollectiveAdvice& advice);

}  // namespace fabrisim
