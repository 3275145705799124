#pragma once

#include "mpi_replay/trace/workload.hpp"

namespace fabrisim::goal {

/// One rank's part of a GOAL schedule: a directed graph of tasks, which run in any order that their dependencies allow.
struct Graph {
  struct Task {
    /// A send, a receive, or only compute.
    Operation operation;
    /// How many tasks this one waits for.
    std::uint32_t dependencies = 0;
    /// The tasks that wait for this one to start (GOAL's `irequires`), and to end (`requires`).
    std::vector<std::uint32_t> after_start{};
    std::vector<std::uint32_t> after_end{};
  };
  std::vector<Task> tasks;
};

/// The values of `Operation::call` in a schedule.
enum Call : CallId { send_call, receive_call, calc_call, schedule_call };

/// The workload that runs one graph on each rank.
std::unique_ptr<Workload> make_schedule(WorkloadInfo info, std::vector<Graph> graphs);

}  // namespace fabrisim::goal
