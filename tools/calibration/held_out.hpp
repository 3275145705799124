#pragma once

#include "tools/api/validation.hpp"
#include "tools/calibration/measurements.hpp"

/// A fit is judged by how it predicts jobs that are larger than any that it saw.
namespace fabrisim {

struct SplitCurves {
  std::vector<Curve> smaller;
  /// Empty if the measurements have too few sizes of job.
  std::vector<Curve> largest;
};

/// Sets apart each series' jobs with the most nodes, if some smaller job of it crosses the network too. If no series of
/// a tidy table has such, it goes by their ranks.
SplitCurves split_off_largest(const std::vector<Curve>& curves);

/// `fitted` and `unseen` are predictions of the curves that a fit saw, and of others. Without the latter the range is a
/// wider one of the former.
Accuracy accuracy_of(const std::vector<CheckedCurve>& fitted, const std::vector<CheckedCurve>& unseen);

}  // namespace fabrisim
