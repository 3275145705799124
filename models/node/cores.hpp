#pragma once

#include "models/context.hpp"
#include "models/node/executor.hpp"
#include "models/node/handshake_races.hpp"
#include "models/node/node_resources.hpp"
#include "models/node/work_between_arrivals.hpp"
#include "models/placement/slots.hpp"

namespace fabrisim {

/// One core for each rank of a job, which the program's computing and the library's tasks have to share. Time on it is
/// the overhead `o` of the LogP model (Culler et al., 1993), and copies add a time for each byte.
///
/// With asynchronous progress a task interrupts the computing, which then ends that much later. Without it, a task
/// waits until the program next polls or calls the library. A task's `then` never runs inside another's of the same
/// core, so callers need no guard against being entered twice.
///
/// With `node.noise`, each task's fixed time gets an exponential delay, which stands for cache misses, interrupts and
/// polls that just miss. A collective waits for the slowest of many at each step, so it grows with its ranks.
///
/// Limits: a rank's threads, and a progress thread, get no cores of their own. Computing takes no memory bandwidth, and
/// has no noise.
class Cores final : public Executor {
 public:
  Cores(Context& context, const Placement& placement, NodeResources& resources, const Observers& observers,
        bool asynchronous_progress, std::uint64_t seed);

  void run(RankId rank, const Task& task) override;
  /// Calls `then` as a task once the core has given the program `duration`. A rank computes one stretch at a time.
  /// Of that time, `recorded` stands for calls that keep their recorded time, such as file I/O. The program polls the
  /// library `polls` times, at even intervals, the last time at the end.
  void compute(RankId rank, Time duration, Callback then, Time recorded = {}, std::uint32_t polls = 0);
  /// Calls `then` as a task after work that leaves the core free, such as a GPU's kernel. The critical path gives that
  /// time to `cause`. `number` orders those of a rank that end at one instant, and must differ among them.
  void run_beside(RankId rank, Time duration, Cause cause, std::uint32_t number, Callback then);
  /// Without asynchronous progress: a handshake for so many bytes has come from another node, and needs the core.
  void note_handshake(RankId rank, Bytes bytes);
  [[nodiscard]] HandshakeRaces::Count races() const { return races_.count(); }
  /// A message from another node has arrived whole.
  void note_arrival(RankId rank, Bytes bytes, Time sent);
  [[nodiscard]] bool has_worked_between_arrivals() const { return between_arrivals_.was_seen(); }
  /// How long a core takes for so many floating-point operations.
  [[nodiscard]] Time time_for_flops(double flops) const { return context_.machine.node.flops.time_for(flops); }
  /// Call it from a task. It names the work that the rank begins, such as an MPI function, for the critical path.
  void label(RankId rank, std::uint32_t work) { cores_[rank].path.label(work); }
  void note_call(const CallEntry& entry) { cores_[entry.rank].path.note_call(entry); }
  /// Starts to load the state of a core into the cache, for the simulator's own speed.
  void prefetch_core(RankId rank) const { prefetch(cores_[rank]); }
  /// Whether more tasks are queued behind the one whose `then` is running.
  [[nodiscard]] bool has_tasks(RankId rank) const { return !cores_[rank].tasks.empty(); }
  /// How many cores are computing or running a task, plus the work beside them.
  [[nodiscard]] std::int64_t at_work() const;
  /// The time that the core has spent on tasks.
  [[nodiscard]] Time busy(RankId rank) const { return cores_[rank].busy; }
  [[nodiscard]] UnitId unit_of(RankId rank) const { return wiring_.unit_of_node(placement_[rank].node); }
  /// An array with an item for each rank of this partition.
  template <class Item>
  [[nodiscard]] PartitionArray<Item> by_rank() const {
    return {engine_, static_cast<std::uint32_t>(placement_.size()), [this](RankId rank) { return unit_of(rank); }};
  }

 private:
  struct Queued {
    Task task;
    Slot next = no_slot;
  };
  enum class Polling : std::uint8_t { never, later, timer_set, now };
  /// A stretch of the program's computing that is under way.
  struct Program {
    /// The critical path up to its start, and the tasks that have interrupted it.
    Path path;
    Time poll_interval;
  };
  struct Beside {
    Callback then;
    /// The critical path up to its end.
    Path path;
  };
  struct Core {
    Chain<Queued> tasks;
    /// Set while the program computes.
    Callback after_compute;
    Time compute_end;
    Time task_start;
    Time busy;
    Slot program = no_slot;
    bool working : 1 = false;
    bool compute_timer_set : 1 = false;
    Polling polling = Polling::never;
    /// Of its noise, which repeats after that many.
    std::uint16_t draws = 0;
    /// The critical path up to the task that is running.
    Path path;
  };

  /// Whether the core may run tasks now.
  /// A message's time on a link, if the run may send it in trains.
  [[nodiscard]] std::optional<Time> transfer_in_trains(Bytes bytes) const;
  [[nodiscard]] bool is_in_library(const Core& core) const {
    return asynchronous_progress_ || !core.after_compute || core.polling == Polling::now;
  }
  /// Runs tasks until one has to wait, or none is left.
  void work(RankId rank);
  Time noise(RankId rank);
  void set_poll_timer(RankId rank);
  void on_poll(RankId rank);
  void prefetch_tasks(Events timers) const;
  void on_task_timer(const Event& event);
  void after_copy(RankId rank) { resume_work(rank, Cause::copies); }
  void resume_work(RankId rank, Cause cause);
  void on_compute_timer(const Event& event);
  void end_beside(RankId rank, Slot slot);
  void set_compute_timer(RankId rank);

  Context& context_;
  const Observers& observers_;
  const Wiring& wiring_;
  const Placement& placement_;
  NodeResources& resources_;
  Engine& engine_;
  bool asynchronous_progress_;
  std::uint64_t seed_;
  EventKind compute_timer_;
  EventKind task_timer_;
  PartitionArray<Core> cores_;
  Pool<Program> programs_;
  Pool<Queued> queued_;
  Pool<Beside> beside_;
  HandshakeRaces races_;
  WorkBetweenArrivals between_arrivals_;
  std::int64_t running_beside_ = 0;
};

}  // namespace fabrisim
