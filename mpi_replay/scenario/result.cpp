#include "mpi_replay/scenario/result.hpp"

#include "mpi_replay/scenario/placed_scenario.hpp"

namespace fabrisim {

const Scenario& Result::scenario() const { return placed->scenario; }
const Machine& Result::machine() const { return placed->machine(); }
const Placement& Result::placement() const { return placed->placement(); }

Time Result::mean_over_ranks(const std::function<Time(const RankTimes&)>& time_of) const {
  // A sum of picoseconds could overflow.
  double total_s = 0;
  for (const RankTimes& rank : ranks) total_s += to_seconds(time_of(rank));
  return from_seconds(total_s / static_cast<double>(ranks.size()));
}

}  // namespace fabrisim
