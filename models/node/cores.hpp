#pragma once

#include <vector>

#include "models/node/memory.hpp"
#include "models/placement/slots.hpp"

namespace fabrisim {

/// Library work for a rank's core: so much time, then a copy of so many bytes, then a call.
struct Task {
  Callback then;
  Time cost{};
  Bytes copy{};
  /// The node's ranks all copy from the same buffer.
  bool from_one_domain = false;
  /// How long the copy waits for cache lines, which does not load the memory.
  float stall_ps_a_byte = 0;
};

/// One core for each rank. It runs tasks in order. They interrupt the program's own computing, or wait for its next
/// poll or its end. A task's call never runs inside another's, so callers need no guard against being entered twice.
class Cores : public Pinned {
 public:
  /// Only the main job's cores are on the timeline.
  Cores(Context& context, const Placement& placement, bool interrupts, bool foreign);

  /// Call it from an event of the rank's node.
  void run(RankId rank, const Task& task);
  /// Calls `then` as a task once the core has had `duration` for the program. One at a time for each rank.
  /// Of that, `recorded` stands for calls that keep their recorded time. The program polls `polls` times, at even
  /// intervals, the last time at the end.
  void compute(RankId rank, Time duration, Callback then, Time recorded = {}, std::uint32_t polls = 0);
  /// From a task: names the work that the rank begins, for its path.
  void label(RankId rank, std::uint32_t work) { cores_[rank].path.label(work); }
  void warm(RankId rank) const { prefetch(cores_[rank]); }
  /// Whether tasks wait for the one whose call is running.
  [[nodiscard]] bool has_tasks(RankId rank) const { return !cores_[rank].tasks.empty(); }
  [[nodiscard]] std::int64_t at_work() const;
  /// Time spent on tasks.
  [[nodiscard]] Time busy(RankId rank) const { return cores_[rank].busy; }
  [[nodiscard]] UnitId unit_of(RankId rank) const { return wiring_.unit_of_node(placement_[rank].node); }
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
  struct Program {
    /// What explains its computing, which tasks may interrupt.
    Path path;
    Time poll_interval;
  };
  struct Core {
    Chain<Queued> tasks;
    Callback after_compute;
    Time compute_end;
    Time task_start;
    Time busy;
    Slot program = no_slot;
    bool working = false;
    bool compute_timer_set = false;
    Polling polling = Polling::never;
    /// What explains its tasks.
    Path path;
  };

  [[nodiscard]] bool is_in_library(const Core& core) const {
    return interrupts_ || !core.after_compute || core.polling == Polling::now;
  }
  void work(RankId rank);
  void set_poll_timer(RankId rank);
  void on_poll(RankId rank);
  void on_task_timer(const Event& event);
  void after_copy(RankId rank) { resume_work(rank, Cause::copies); }
  void resume_work(RankId rank, Cause cause);
  void on_compute_timer(const Event& event);
  void set_compute_timer(RankId rank);

  Context& context_;
  Timeline* timeline_;
  const Wiring& wiring_;
  const Placement& placement_;
  Engine& engine_;
  bool interrupts_;
  Memory memory_;
  Memory domain_;
  EventKind compute_timer_;
  EventKind task_timer_;
  PartitionArray<Core> cores_;
  Pool<Program> programs_;
  Pool<Queued> queued_;
};

}  // namespace fabrisim
