#pragma once

#include "tools/studies/trials.hpp"

namespace fabrisim {

struct PlacementCandidate {
  std::string name;
  /// In which ranks fill the job's nodes.
  std::vector<RankId> order;
  TrialResult result{};
};

struct AllocationTime {
  std::string policy;
  /// Over several seeds, for `random`.
  Time mean;
  Time worst;
};

struct PlacementAdvice {
  Time baseline;
  /// Quickest first; of equals, the simpler.
  std::vector<PlacementCandidate> candidates;
  /// The nodes that the orders fill.
  std::vector<NodeId> nodes;
  /// With the best order, quickest first.
  std::vector<AllocationTime> allocations;
};

/// `setup` is left arranged for those nodes.
PlacementAdvice tune_placement(const Trial& trial, std::optional<Setup>& setup, const TrialRunner& runner);

}  // namespace fabrisim
