#pragma once

#include "mpi_replay/scenario/setup.hpp"

namespace fabrisim {

struct CollectiveChoice {
  Collective kind;
  std::uint32_t nodes;
  Bytes bytes;
  /// OSU keeps the barrier between calls out of its timing; mpiBench counts it.
  bool times_barrier = false;
};

struct CollectiveTime {
  /// Of one call, over the ranks.
  Time mean;
  Time least;
  Time most;
};

/// Times calls that barriers keep apart, after one to warm up.
CollectiveTime time_collective(Setup& setup, const CollectiveChoice& choice, const Execution& execution = {});

}  // namespace fabrisim
