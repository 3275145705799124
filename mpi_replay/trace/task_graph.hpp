#pragma once

#include <span>

#include "mpi_replay/trace/workload.hpp"

namespace fabrisim {

/// One rank's part of a workload that is a directed graph of tasks, which run in any order that their dependencies
/// allow. GOAL's schedules and PyTorch's traces are such graphs.
struct TaskGraph {
  /// Of the tasks that are ready, a rank takes the kinds in this order.
  enum class Kind : std::uint8_t {
    /// A message of `amount` bytes on the world's communicator.
    send,
    receive,
    /// The one of `operations` whose index is `amount`.
    operation,
    /// `amount` picoseconds of computing that keep the rank from starting other tasks.
    calc,
    /// As many that do not.
    concurrent,
    /// The same for time that is no computing, and is kept as it was recorded.
    recorded,
  };
  /// The tasks of a lane run one at a time, in the order of becoming ready.
  enum class Lane : std::uint8_t { none, host, gpu };

  struct Task {
    std::int64_t amount = 0;
    RankId peer = 0;
    std::int32_t tag = 0;
    /// How many tasks this one waits for.
    std::uint32_t dependencies = 0;
    /// Where its `dependants` end; those of the next task start there.
    std::uint32_t dependants_end = 0;
    CallId call = 0;
    Kind kind = Kind::concurrent;
    Lane lane = Lane::none;
  };
  /// A task that waits for another to start, or to end.
  struct Dependant {
    std::uint32_t task = 0;
    bool on_start = false;
  };
  struct Edge {
    std::uint32_t earlier = 0;
    Dependant later;
  };

  std::vector<Task> tasks;
  std::vector<Dependant> dependants;
  std::vector<Operation> operations;

  /// Sets all the dependencies among `tasks`. Each task's dependants keep the order of the edges.
  void connect(std::span<const Edge> edges);
  [[nodiscard]] bool has_cycle() const;
  [[nodiscard]] std::span<const Dependant> dependants_of(std::uint32_t task) const {
    const std::uint32_t first = task == 0 ? 0 : tasks[task - 1].dependants_end;
    return std::span(dependants).subspan(first, tasks[task].dependants_end - first);
  }
};

/// The workload that runs one graph on each rank. It adds a name for waiting to `info.call_names`. The `amount` of an
/// alltoallv is an index into `sizes`, where its blocks for each member stand, and then those from each.
std::unique_ptr<Workload> make_schedule(WorkloadInfo info, std::vector<TaskGraph> graphs,
                                        std::vector<Bytes> sizes = {});

}  // namespace fabrisim
