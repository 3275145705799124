#include "mpi_replay/trace/task_graph.hpp"

#include <array>
#include <set>
#include <utility>

#include "sim/containers/prefetch.hpp"
#include "sim/error.hpp"

namespace fabrisim {
namespace {

/// Yields whatever is ready without blocking, and waits for any request when nothing is. A task's request is its index
/// plus one.
class ScheduleStream final : public OperationStream {
 public:
  ScheduleStream(const WorkloadInfo& info, const std::vector<TaskGraph>& graphs, const std::vector<Bytes>& sizes)
      : info_(info), graphs_(graphs), sizes_(sizes), ranks_(graphs.size()) {}

  bool next(RankId rank, Operation& operation) override {
    Rank& state = ranks_[rank];
    if (!state.has_started) start(rank);
    if (const RequestId calc = std::exchange(state.computing, blocking); calc != blocking) complete(rank, calc);
    const auto ready =
        std::ranges::find_if(state.ready, [](const Queue& queue) { return queue.first != no_task && !queue.is_held; });
    if (ready == state.ready.end()) {
      if (state.finished == graphs_[rank].tasks.size()) return false;
      operation = wait(rank);
      return true;
    }
    const std::uint32_t index = std::exchange(ready->first, state.cells[ready->first]);
    const TaskGraph::Task& task = graphs_[rank].tasks[index];
    ready->is_held = task.lane != TaskGraph::Lane::none;
    operation = operation_of(graphs_[rank], task);
    (task.kind == TaskGraph::Kind::calc ? state.computing : operation.request) = index + 1;
    if (task.kind == TaskGraph::Kind::operation && !is_concurrent(operation.kind)) state.open_calls.insert(index);
    release(rank, index, true);
    return true;
  }

  void complete(RankId rank, RequestId request) override {
    Rank& state = ranks_[rank];
    const TaskGraph::Task& task = graphs_[rank].tasks[request - 1];
    ++state.finished;
    state.is_waiting = false;
    state.ready[queue_of(task)].is_held = false;
    if (task.kind == TaskGraph::Kind::operation) state.open_calls.erase(request - 1);
    release(rank, request - 1, false);
  }

  void prefetch_after(RankId rank, RequestId request) const override {
    if (request == blocking) return;
    prefetch(ranks_[rank].ready);
    for (const TaskGraph::Dependant dependant : graphs_[rank].dependants_of(request - 1)) {
      prefetch(graphs_[rank].tasks[dependant.task]);
      prefetch(ranks_[rank].cells[dependant.task]);
    }
  }

  void rewind(RankId rank) override { ranks_[rank] = {}; }

  [[nodiscard]] double share_done(RankId rank, double /*of_last*/) const override {
    return static_cast<double>(ranks_[rank].finished + 1) / static_cast<double>(graphs_[rank].tasks.size() + 1);
  }

 private:
  static constexpr std::uint32_t no_task = ~std::uint32_t{0};
  static constexpr auto last_kind = static_cast<std::size_t>(TaskGraph::Kind::recorded);

  /// Tasks in the order of becoming ready.
  struct Queue {
    std::uint32_t first = no_task;
    std::uint32_t last = no_task;
    /// It is a lane's, and one of its tasks is running.
    bool is_held = false;
  };
  struct Rank {
    /// By task: how many it still waits for or, once it is ready, the next in its queue.
    std::vector<std::uint32_t> cells;
    /// The tasks of `Kind::operation` that the library is working on.
    std::set<std::uint32_t> open_calls;
    /// One for each kind, and then one for each lane.
    std::array<Queue, last_kind + 3> ready{};
    std::uint32_t finished = 0;
    RequestId computing = blocking;
    bool has_started = false;
    bool is_waiting = false;
  };

  static std::size_t queue_of(const TaskGraph::Task& task) {
    return task.lane == TaskGraph::Lane::none ? static_cast<std::size_t>(task.kind)
                                              : last_kind + static_cast<std::size_t>(task.lane);
  }

  static Operation operation_of(const TaskGraph& graph, const TaskGraph::Task& task) {
    using enum TaskGraph::Kind;
    switch (task.kind) {
      case operation: return graph.operations[static_cast<std::size_t>(task.amount)];
      case calc: return {.compute = Time(task.amount), .call = task.call};
      case concurrent: return {.compute = Time(task.amount), .call = task.call, .kind = OpKind::concurrent_work};
      case recorded: return {.amount = task.amount, .call = task.call, .kind = OpKind::concurrent_recorded};
      default:
        return {.bytes = Bytes(task.amount),
                .peer = task.peer,
                .tag = task.tag,
                .call = task.call,
                .kind = task.kind == send ? OpKind::send : OpKind::receive};
    }
  }

  /// The wait is put down to the first open call, if there is one.
  Operation wait(RankId rank) {
    Rank& state = ranks_[rank];
    // Whoever reads on without completing anything would never reach the end.
    if (std::exchange(state.is_waiting, true))
      throw InputError("{}: a {} trace is a graph of dependencies, and has no order of calls to find loops in",
                       info_.name, info_.format);
    if (state.open_calls.empty())
      return {.call = static_cast<CallId>(info_.call_names.size() - 1), .kind = OpKind::wait_for_any};
    const Operation first = operation_of(graphs_[rank], graphs_[rank].tasks[*state.open_calls.begin()]);
    return {.amount = static_cast<std::int64_t>(first.kind),
            .communicator = first.communicator,
            .request = *state.open_calls.begin() + 1,
            .call = first.call,
            .kind = OpKind::wait_for_any,
            .continues = true};
  }

  void read_sizes(const Operation& operation, CollectiveCall& call) override {
    const auto first = sizes_.begin() + operation.amount;
    const auto second = first + call.size;
    call.sizes.assign(first, second);
    call.receive_sizes.assign(second, second + call.size);
  }

  void start(RankId rank) {
    const std::vector<TaskGraph::Task>& tasks = graphs_[rank].tasks;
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
    Queue& queue = state.ready[queue_of(graphs_[rank].tasks[index])];
    state.cells[index] = no_task;
    (queue.first == no_task ? queue.first : state.cells[queue.last]) = index;
    queue.last = index;
  }

  void release(RankId rank, std::uint32_t index, bool on_start) {
    for (const TaskGraph::Dependant dependant : graphs_[rank].dependants_of(index)) {
      if (dependant.on_start == on_start && --ranks_[rank].cells[dependant.task] == 0) make_ready(rank, dependant.task);
    }
  }

  const WorkloadInfo& info_;
  const std::vector<TaskGraph>& graphs_;
  const std::vector<Bytes>& sizes_;
  std::vector<Rank> ranks_;
};

class Schedule final : public Workload {
 public:
  Schedule(WorkloadInfo info, std::vector<TaskGraph> graphs, std::vector<Bytes> sizes)
      : Workload(std::move(info)), graphs_(std::move(graphs)), sizes_(std::move(sizes)) {}
  [[nodiscard]] std::unique_ptr<OperationStream> open() const override {
    return std::make_unique<ScheduleStream>(info(), graphs_, sizes_);
  }
  [[nodiscard]] std::uint64_t fingerprint() const override {
    std::uint64_t hash = info().fingerprint();
    for (const TaskGraph& graph : graphs_) {
      hash = hash_of(hash, graph.tasks.size());
      for (const TaskGraph::Task& task : graph.tasks)
        hash = hash_of(hash, task.amount, task.peer, task.tag, task.kind, task.lane, task.dependants_end);
      for (const TaskGraph::Dependant dependant : graph.dependants)
        hash = hash_of(hash, dependant.task, dependant.on_start);
      for (const Operation& operation : graph.operations) hash = hash_of(hash, operation.fingerprint());
    }
    for (const Bytes bytes : sizes_) hash = hash_of(hash, bytes.count());
    return hash;
  }

 private:
  std::vector<TaskGraph> graphs_;
  std::vector<Bytes> sizes_;
};

}  // namespace

void TaskGraph::connect(std::span<const Edge> edges) {
  for (Task& task : tasks) task.dependencies = task.dependants_end = 0;
  for (const auto& [earlier, later] : edges) {
    ++tasks[earlier].dependants_end;
    ++tasks[later.task].dependencies;
  }
  std::uint32_t start = 0;
  for (Task& task : tasks) start += std::exchange(task.dependants_end, start);
  dependants.resize(edges.size());
  for (const auto& [earlier, later] : edges) dependants[tasks[earlier].dependants_end++] = later;
}

bool TaskGraph::has_cycle() const {
  std::vector<std::uint32_t> waiting_for;
  std::vector<std::uint32_t> reached;
  for (std::uint32_t index = 0; index < tasks.size(); ++index) {
    waiting_for.push_back(tasks[index].dependencies);
    if (waiting_for.back() == 0) reached.push_back(index);
  }
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const Dependant dependant : dependants_of(reached[next])) {
      if (--waiting_for[dependant.task] == 0) reached.push_back(dependant.task);
    }
  }
  return reached.size() < tasks.size();
}

std::unique_ptr<Workload> make_schedule(WorkloadInfo info, std::vector<TaskGraph> graphs, std::vector<Bytes> sizes) {
  info.call_names.emplace_back("its schedule");
  return std::make_unique<Schedule>(std::move(info), std::move(graphs), std::move(sizes));
}

}  // namespace fabrisim
