#include "mpi_replay/formats/goal/schedule.hpp"

#include <queue>

namespace fabrisim::goal {
namespace {

/// Yields whatever is ready without blocking, and waits for any request when nothing is.
class ScheduleStream final : public OperationStream {
 public:
  explicit ScheduleStream(const std::vector<Graph>& graphs) : graphs_(graphs), ranks_(graphs.size()) {
    for (RankId rank = 0; rank < ranks_.size(); ++rank) reset(rank);
  }

  bool next(RankId rank, Operation& operation) override {
    Rank& state = ranks_[rank];
    if (const RequestId calc = std::exchange(state.computing, blocking); calc != blocking) complete(rank, calc);
    if (state.ready.empty()) {
      operation = {.call = schedule_call, .kind = OpKind::wait_for_any};
      return state.unfinished > 0;
    }
    const std::uint32_t index = std::get<2>(state.ready.top());
    state.ready.pop();
    const Graph::Task& task = graphs_[rank].tasks[index];
    operation = task.operation;
    (operation.call == calc_call ? state.computing : operation.request) = index + 1;
    release(rank, task.after_start);
    return true;
  }

  void complete(RankId rank, RequestId request) override {
    --ranks_[rank].unfinished;
    release(rank, graphs_[rank].tasks[request - 1].after_end);
  }

  void rewind(RankId rank) override { reset(rank); }

  [[nodiscard]] double share_done(RankId rank, double /*of_last*/) const override {
    return 1 - static_cast<double>(ranks_[rank].unfinished) / static_cast<double>(graphs_[rank].tasks.size() + 1);
  }

 private:
  /// Sends go first, then receives, then calcs; each kind in the order of becoming ready.
  using Ready = std::tuple<CallId, std::uint32_t, std::uint32_t>;
  struct Rank {
    std::vector<std::uint32_t> waiting_for;  // by task
    std::priority_queue<Ready, std::vector<Ready>, std::greater<>> ready;
    std::uint32_t released = 0;
    std::size_t unfinished = 0;
    RequestId computing = blocking;
  };

  void reset(RankId rank) {
    const std::vector<Graph::Task>& tasks = graphs_[rank].tasks;
    Rank& state = ranks_[rank] = {};
    state.unfinished = tasks.size();
    for (std::uint32_t index = 0; index < tasks.size(); ++index) {
      state.waiting_for.push_back(tasks[index].dependencies);
      if (tasks[index].dependencies == 0) state.ready.emplace(tasks[index].operation.call, state.released++, index);
    }
  }

  void release(RankId rank, const std::vector<std::uint32_t>& dependants) {
    Rank& state = ranks_[rank];
    for (const std::uint32_t index : dependants) {
      if (--state.waiting_for[index] == 0)
        state.ready.emplace(graphs_[rank].tasks[index].operation.call, state.released++, index);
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
      for (const Graph::Task& task : graph.tasks) {
        hash = hash_of(hash, task.operation.fingerprint(), task.after_start.size());
        for (const auto* const list : {&task.after_start, &task.after_end}) {
          for (const std::uint32_t index : *list) hash = hash_of(hash, index);
        }
      }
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
