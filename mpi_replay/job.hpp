#pragma once

#include "models/machine.hpp"
#include "models/placement.hpp"
#include "mpi_replay/workload.hpp"

namespace fabrisim {

/// What the user said about where ranks go.
struct JobChoice {
  /// 0 for the default.
  std::uint32_t ranks_per_node = 0;
};

/// Where a workload's ranks are, and why there.
struct Job {
  Placement placement;
  std::uint32_t nodes = 0;
  std::uint32_t ranks_per_node = 0;
  /// Why that many ranks a node.
  std::string reason;
};

Job place_job(const Machine& machine, const WorkloadInfo& workload, const JobChoice& choice);

}  // namespace fabrisim
