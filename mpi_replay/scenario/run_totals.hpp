#pragma once

#include "models/fabric/counters.hpp"
#include "models/fabric/trains.hpp"
#include "mpi_replay/replay/running_job.hpp"

namespace fabrisim {

/// All of a result that grows as the main job goes on. The difference of two is what happened between them.
struct RunTotals {
  NetworkCounters network;
  /// Merged over the partitions.
  JobOutcome job;
  TrainUse trains{};
  /// The sums of the timeline's series, in a detailed run.
  std::vector<double> series{};

  /// Adds the other so many times; -1 takes it away again.
  void add(const RunTotals& other, std::int64_t times);
  /// Throws InputError if so many times its counts would not fit.
  void require_countable(std::int64_t times) const;
};

}  // namespace fabrisim
