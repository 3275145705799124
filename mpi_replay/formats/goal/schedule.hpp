#pragma once

#include <span>

#include "mpi_replay/trace/workload.hpp"

namespace fabrisim::goal {

/// The values of `Operation::call` in a schedule. Of the tasks that are ready, a rank takes the kinds in this order.
enum Call : CallId { send_call, receive_call, calc_call, schedule_call };

/// One rank's part of a GOAL schedule: a directed graph of tasks, which run in any order that their dependencies allow.
struct Graph {
  struct Task {
    /// The bytes of a message, or the picoseconds of a calc.
    std::int64_t amount = 0;
    RankId peer = 0;
    std::int32_t tag = 0;
    /// How many tasks this one waits for.
    std::uint32_t dependencies = 0;
    /// Where its `dependants` end; those of the next task start there.
    std::uint32_t dependants_end = 0;
    Call call = calc_call;
  };
  /// A task that waits for another to start (GOAL's `irequires`), or to end (`requires`).
  struct Dependant {
    std::uint32_t task = 0;
    bool on_start = false;
  };

  std::vector<Task> tasks;
  std::vector<Dependant> dependants;

  [[nodiscard]] std::span<const Dependant> dependants_of(std::uint32_t task) const {
    const std::uint32_t first = task == 0 ? 0 : tasks[task - 1].dependants_end;
    return std::span(dependants).subspan(first, tasks[task].dependants_end - first);
  }
};

/// The workload that runs one graph on each rank.
std::unique_ptr<Workload> make_schedule(WorkloadInfo info, std::vector<Graph> graphs);

}  // namespace fabrisim::goal
