#pragma once

#include "tools/api/procurement.hpp"

namespace fabrisim {

/// All the runs of a comparison, and what each is a sample of.
struct Contest {
  struct Sample {
    std::size_t machine;
    std::size_t workload;
    Circumstances when;
  };

  /// The machines have their scenarios, in the order in which they were given.
  Contest(const ComparePlan& plan, const std::vector<Contestant>& machines);

  std::vector<Scenario> trials;
  std::vector<Sample> samples;
  /// The first so many are one for each machine and workload, and give a first ranking.
  std::size_t first_round = 0;
};

}  // namespace fabrisim
