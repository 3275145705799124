#pragma once

#include "tools/studies/collectives/collective_trial.hpp"

namespace fabrisim {

/// A CollectivesPlan, worked out.
struct CollectiveSearch {
  /// Its ranks a node must be set. If it has a workload, the points are that workload's. It is then replayed with the
  /// file, and the rules hold only for its own sizes.
  Scenario scenario;
  /// By kind, rank count and size.
  std::vector<CollectivePoint> points{};
  /// Null for no file. NCCL can be tuned only by one, so it needs its format.
  const TuningFormat* format = nullptr;
  /// What the program is known to keep to.
  std::vector<Promise> promises{};
};

/// The advice without its `StudyResult`, and without the variable that names the file.
CollectiveAdvice best_collectives(const CollectiveSearch& search, const Execution& execution);

}  // namespace fabrisim
