#pragma once

#include "mpi_replay/trace/workload.hpp"

namespace fabrisim::goal {

/// One rank's operations, in no order but that of their dependencies.
struct Graph {
  struct Task {
    /// A send, a receive, or only compute.
    Operation operation;
    std::uint32_t dependencies = 0;
    std::vector<std::uint32_t> after_start{};
    std::vector<std::uint32_t> after_end{};
  };
  std::vector<Task> tasks;
};

/// The names of `Operation::call`.
enum Call : CallId { send_call, receive_call, calc_call, schedule_call };

std::unique_ptr<Workload> make_schedule(WorkloadInfo info, std::vector<Graph> graphs);

}  // namespace fabrisim::goal
