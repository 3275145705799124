#pragma once

#include "mpi_replay/scenario/setup.hpp"
#include "mpi_replay/workloads/gpcnet.hpp"

namespace fabrisim {

/// By test: the time of an iteration, over all ranks. For latency it is halved, as GPCNeT does.
using CanaryTimes = std::array<TimeHistogram, gpcnet::tests.size()>;

struct Congestion {
  std::uint32_t canary_nodes = 0;
  std::uint32_t ranks_per_node = 0;
  CanaryTimes isolated;
  CanaryTimes loaded;
};

/// A random fifth of the nodes measure, alone and then while the rest run four congestors.
Congestion measure_congestion(Setup& setup, std::uint32_t nodes, Time warm_up, const Execution& execution = {});

}  // namespace fabrisim
