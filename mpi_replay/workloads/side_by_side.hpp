#pragma once

#include "mpi_replay/trace/workload.hpp"

namespace fabrisim {

/// One of several jobs that run as one workload.
struct JobAmongOthers {
  std::shared_ptr<const Workload> workload;
  double compute_scale = 1;
  /// The share of its first computing that is still to come when the run starts.
  double phase = 1;
};

/// Each job gets the next ranks and communicators, and none talks to another.
std::unique_ptr<Workload> side_by_side(std::string name, std::vector<JobAmongOthers> jobs);

}  // namespace fabrisim
