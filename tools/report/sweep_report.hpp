#pragma once

#include "tools/report/report.hpp"
#include "tools/studies/sweep/sweep.hpp"

namespace fabrisim {

Report sweep_report(const std::vector<SweepAxis>& axes, const std::vector<SweepPoint>& points,
                    const std::vector<SweepResult>& results);
std::vector<std::string> sweep_verdict(const std::vector<SweepAxis>& axes, const std::vector<SweepPoint>& points,
                                       const std::vector<SweepResult>& results);

}  // namespace fabrisim
