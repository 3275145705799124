#pragma once

#include "mpi_replay/scenario/execution.hpp"
#include "sim/parallel/process_group.hpp"

/// Many runs at once, over all cores or processes.
namespace fabrisim {

/// Calls `job` for each index below `count` that is this process's, on up to `most_at_once` threads.
void for_own_share(std::size_t count, const Execution& execution, std::size_t most_at_once,
                   const std::function<void(std::size_t, const Execution&)>& job);

/// What `job` gives for each index below `count`, whichever thread or process ran it.
template <class Job>
auto hand_out(std::size_t count, const Execution& execution, Job job, std::size_t most_at_once = 4096) {
  std::vector<decltype(job(0, execution))> values(count);
  for_own_share(count, execution, most_at_once,
                [&](std::size_t index, const Execution& own) { values[index] = job(index, own); });
  if (ProcessGroup* const peers = execution.peers) {
    std::size_t from = 0;
    peers->share(values, [&](auto theirs) {
      for (std::size_t index = from++; index < count; index += peers->count()) values[index] = std::move(theirs[index]);
    });
  }
  return values;
}

}  // namespace fabrisim
