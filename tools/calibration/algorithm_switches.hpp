#pragma once

#include "tools/calibration/linear_fit.hpp"
#include "tools/calibration/prediction.hpp"

/// Finds where a library changes its collective algorithm. That a call is slow says nothing of its algorithm, since
/// some algorithm is slow enough for any time. The evidence is a step in the curve that the base does not predict, and
/// another algorithm that predicts both the step's height and the sizes beyond it.
namespace fabrisim {

struct AlgorithmContest {
  const Curve* curve;
  /// The readings after which the curve steps.
  std::vector<std::size_t> steps;
  std::vector<std::string> algorithms;
};

/// For each collective's curve that has steps which `times` lack, unless the user has fixed its algorithms.
std::vector<AlgorithmContest> contests_for(const System& base, const std::vector<Reading>& readings,
                                           const Reals& times);

/// A rule for calls like the curve's, of any size: within less than a factor of two in ranks, nodes and ranks a node.
std::string rule_near(const Curve& curve, const std::string& algorithm);

/// `times` are by reading: under the present rules, and then with each algorithm. Returns a rule for each run of sizes
/// that shows another algorithm.
std::vector<std::string> rules_that_fit(const AlgorithmContest& contest, const std::vector<Reading>& readings,
                                        const std::vector<Reals>& times);

}  // namespace fabrisim
