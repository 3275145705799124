#pragma once

#include <unordered_map>

#include "protocols/collectives/call.hpp"
#include "protocols/repeats/loops.hpp"

namespace fabrisim {

/// The loops in the schedules of one job's collectives, such as the steps of a ring or a pipeline.
class CollectiveLoops {
 public:
  /// For a call that the library has filled in. By position in the communicator; empty unless one rank's call tells
  /// those of all. The answer is kept for later calls.
  std::span<const JobLoop> of(const CollectiveCall& call, CommunicatorId communicator);

 private:
  std::unordered_map<std::uint64_t, std::vector<JobLoop>> known_;
};

}  // namespace fabrisim
