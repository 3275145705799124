#include "mpi_replay/formats/goal/schedule.hpp"

#include <array>
#include <utility>

namespace fabrisim::goal {
namespace {

/// Yields whatever is ready without blocking, and waits for any request when nothing is.
class ScheduleStream final : public OperationStream {
 public:
  explicit ScheduleStream(const std::vector<Graph>& graphs) : graphs_(graphs), ranks_(graphs.size()) {}

  bool next(RankId rank, Operation& operation) override {
    Rank& state = ranks_[rank];
    if (!state.has_started) start(rank);
    if (const RequestId calc = std::exchange(state.computing, blocking); calc != blocking) complete(rank, calc);
    const auto ready = std::ranges::find_if(state.ready, [](const Queue& queue) { return queue.first != no_task; });
    if (ready == state.ready.end()) {
      operation = {.call = schedule_call, .kind = OpKind::wait_for_any};
      return state.finished < graphs_[rank].tasks.size();
    }
    const std::uint32_t index = std::exchange(ready->first, state.cells[ready->first]);
    const Graph::Task& task = graphs_[rank].tasks[index];
    if (task.call == calc_call) {
      operation = {.compute = Time(task.amount), .call = calc_call};
      state.computing = index + 1;
    } else {
      operation = {.bytes = Bytes(task.amount),
                   .request = index + 1,
                   .peer = task.peer,
                   .tag = task.tag,
                   .call = task.call,
                   .kind = task.call == send_call ? OpKind::send : OpKind::receive};
    }
    release(rank, index, true);
    return true;
  }

  void complete(RankId rank, RequestId request) override {
    ++ranks_[rank].finished;
    release(rank, request - 1, false);
  }

  void rewind(RankId rank) override { ranks_[rank] = {}; }

  [[nodiscard]] double share_done(RankId rank, double /*of_last*/) const override {
    return static_cast<double>(ranks_[rank].finished + 1) / static_cast<double>(graphs_[rank].tasks.size() + 1);
  }

 private:
  static constexpr std::uint32_t no_task = ~std::uint32_t{0};

  /// Tasks in the order of becoming ready.
  struct Queue {
    std::uint32_t first = no_task;
    std::uint32_t last = no_task;
  };
  struct Rank {
    /// By task: how many it still waits for or, once it is ready, the next in its queue.
    std::vector<std::uint32_t> cells;
    /// By Call.
    std::array<Queue, schedule_call> ready{};
    std::uint32_t finished = 0;
    RequestId computing = blocking;
    bool has_started = false;
  };

  void start(RankId rank) {
    const std::vector<Graph::Task>& tasks = graphs_[rank].tasks;
    Rank& state = ranks_[rank];
    state.has_started = true;
    state.cells.resize(tasks.size());
    for (std::uint32_t index = 0; index < tasks.size(); ++index) {
      state.cells[index] = tasks[index].dependencies;
      if (tasks[index].dependencies == 0) make_ready(rank, index);
    }
  }

  void make_ready(RankId rank, std::uint32_t index) {
    Rank& state = ranks_[rank];
    Queue& queue = state.ready[graphs_[rank].tasks[index].call];
    state.cells[index] = no_task;
    (queue.first == no_task ? queue.first : state.cells[queue.last]) = index;
    queue.last = index;
  }

  void release(RankId rank, std::uint32_t index, bool on_start) {
    for (const Graph::Dependant dependant : graphs_[rank].dependants_of(index)) {
      if (dependant.on_start == on_start && --ranks_[rank].cells[dependant.task] == 0) make_ready(rank, dependant.task);
    }
  }

  const std::vector<Graph>& graphs_;
  std::vector<Rank> ranks_;
};

class Schedule final : public Workload {
 public:
  Schedule(WorkloadInfo info, std::vector<Graph> graphs) : Workload(std::move(info)), graphs_(std::move(graphs)) {}
  [[nodiscard]] std::unique_ptr<OperationStream> open() const override {
    return std::make_unique<ScheduleStream>(graphs_);
  }
  [[nodiscard]] std::uint64_t fingerprint() const override {
    std::uint64_t hash = 0;
    for (const Graph& graph : graphs_) {
      hash = hash_of(hash, graph.tasks.size());
      for (const Graph::Task& task : graph.tasks)
        hash = hash_of(hash, task.amount, task.peer, task.tag, task.call, task.dependants_end);
      for (const Graph::Dependant dependant : graph.dependants)
        hash = hash_of(hash, dependant.task, dependant.on_start);
    }
    return hash;
  }

 private:
  std::vector<Graph> graphs_;
};

}  // namespace

std::unique_ptr<Workload> make_schedule(WorkloadInfo info, std::vector<Graph> graphs) {
  info.call_names = {"send", "recv", "calc", "its schedule"};
  return std::make_unique<Schedule>(std::move(info), std::move(graphs));
}

}  // namespace fabrisim::goal
