#pragma once

#include "tools/calibration/prediction.hpp"
#include "tools/report/report.hpp"

namespace fabrisim {

/// Predicted beside measured, by point and by curve. The text has each point only if `by_point`.
Report report_accuracy(const std::string& machine, const std::vector<Reading>& readings,
                       const std::vector<double>& predicted_s, bool by_point);

}  // namespace fabrisim
