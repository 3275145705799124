#pragma once

#include "tools/calibration/linear_fit.hpp"
#include "tools/calibration/prediction.hpp"

/// Finds where a library changes its collective algorithm.
namespace fabrisim {

struct AlgorithmContest {
  Collective kind;
  std::vector<std::string> algorithms;
};

/// For each measured collective whose algorithm is not forced.
std::vector<AlgorithmContest> contests_for(const System& base, const std::vector<Reading>& readings);

/// `times` are by reading: under the base's rules, and then with each algorithm forced. Returns rules, as a YAML list
/// that ends with the base's, for the runs of sizes in which another algorithm clearly fits better; empty if there are
/// none.
std::string rules_that_fit(const AlgorithmContest& contest, const System& base, const std::vector<Reading>& readings,
                           const std::vector<Reals>& times);

}  // namespace fabrisim
