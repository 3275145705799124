#pragma once

#include <vector>

#include "models/node/memory.hpp"
#include "models/placement/seats.hpp"

namespace fabrisim {

/// Library work for a rank's core: so much time, then a copy of so many bytes, then a call.
struct Task {
  Callback then;
  Time cost{};
  Bytes copy{};
};

/// One core for each rank. It runs tasks in order. They interrupt the program's own computing, or wait for its end.
/// A task's call never runs inside another's, so callers need no guard against being entered twice.
class Cores : public Pinned {
 public:
  Cores(const Machine& machine, const Placement& placement, Engine& engine, bool interrupts);

  /// Call it from an event of the rank's node.
  void run(RankId rank, const Task& task);
  /// Calls `then` as a task once the core has had `duration` for the program. One at a time for each rank.
  void compute(RankId rank, Time duration, Callback then);
  /// Whether tasks wait for the one whose call is running.
  [[nodiscard]] bool has_tasks(RankId rank) const { return !cores_[rank].tasks.empty(); }
  [[nodiscard]] bool all_idle() const;
  /// Time spent on tasks.
  [[nodiscard]] Time busy(RankId rank) const { return cores_[rank].busy; }
  [[nodiscard]] UnitId unit_of(RankId rank) const { return wiring_.unit_of_node(placement_[rank].node); }

 private:
  struct Queued {
    Task task;
    Slot next = no_slot;
  };
  struct Core {
    Chain<Queued> tasks;
    Callback after_compute;
    Time compute_end;
    Time task_start;
    Time busy;
    bool working = false;
    bool compute_timer_set = false;
  };

  void work(RankId rank);
  void on_task_timer(const Event& event);
  void resume_work(RankId rank);
  void on_compute_timer(const Event& event);
  void set_compute_timer(RankId rank);

  const Wiring& wiring_;
  const Placement& placement_;
  Engine& engine_;
  bool interrupts_;
  Memory memory_;
  EventKind compute_timer_;
  EventKind task_timer_;
  std::vector<Core> cores_;
  Pool<Queued> queued_;
};

}  // namespace fabrisim
