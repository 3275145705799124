#pragma once

#include <numeric>

#include "mpi_replay/scenario/loop_plan.hpp"
#include "mpi_replay/scenario/partition.hpp"
#include "mpi_replay/scenario/result.hpp"
#include "mpi_replay/scenario/run_totals.hpp"

namespace fabrisim {

/// A shortcut turned out not to be sound, so the run has to start again with fewer.
struct UnsoundShortcut {
  Leeway instead;
};

/// Makes the `hybrid` model's choices for a whole run: the length of Trains, and which iterations Repeats leaves out.
/// It decides only at checkpoints, and only from sums over all partitions, so threads and processes change nothing.
/// The `analytic` model has no trains, but skips loops in the same way.
///
/// A loop is skipped once its pace is known well enough. That takes two jumps, with a few simulated iterations between
/// them. The machine drains at each, so what it counted between the two is exactly those iterations' share, and the
/// result gets a multiple of that for the ones that were left out. A short, costly loop cannot wait for that sample,
/// and pauses after each iteration until the rest can be left out.
class HybridDriver {
 public:
  HybridDriver(PartitionedRun& run, const Partitions& partitions, std::uint32_t ranks, Leeway leeway);

  /// Call it whenever the engines have halted. Returns whether they have more to do. Throws UnsoundShortcut.
  bool on_halt();
  /// Call it after the last event, while the partitions still have their fabrics. Throws UnsoundShortcut.
  void on_end();

  /// Throws UnsoundShortcut.
  [[noreturn]] void give_up() const;
  [[nodiscard]] bool has_jumped() const { return has_jumped_; }
  /// What was not simulated, to be added to the counts of what was.
  [[nodiscard]] const RunTotals& skipped() const { return skipped_; }
  [[nodiscard]] const Shortcuts& shortcuts() const { return shortcuts_; }

 private:
  struct Gap {
    Time from;
    Time to;
    [[nodiscard]] Time length() const { return to - from; }
  };
  struct Loop {
    /// The simulator's work until the first look.
    std::int64_t work = 0;
    Time entered;
    /// As in LoopSample.
    std::map<std::int64_t, std::uint32_t> queues{};
    /// Nothing while it is sampled.
    std::optional<LoopPlan> plan{};
    /// Those of the jumps that have been taken, and the totals and the ranks' times after the last but one.
    std::vector<Gap> gaps{};
    RunTotals before{};
    Milestone released{};

    [[nodiscard]] Time time_in_gaps() const {
      return std::accumulate(gaps.begin(), gaps.end(), Time(), [](Time sum, Gap gap) { return sum + gap.length(); });
    }
  };

  void check_trains();
  void on_checkpoint(Time now);
  [[nodiscard]] std::vector<LoopProgress> progress();
  void look_at_loops(std::int64_t work);
  void announce(std::uint64_t loop, const LoopPlan& plan);
  /// Returns false if no rank waits at a jump.
  bool take_jump();
  Time length_of_jump(Loop& loop, const Milestone& held, Time drained) const;
  Time length_of_pause(Loop& loop, const Milestone& held, Time drained) const;
  [[nodiscard]] RunTotals totals();
  void count_skipped(Loop& loop);

  PartitionedRun& run_;
  const Partitions& partitions_;
  std::uint32_t ranks_;
  Leeway leeway_;
  std::map<std::uint64_t, Loop> loops_;
  RunTotals skipped_;
  Shortcuts shortcuts_;
  bool has_jumped_ = false;
  bool has_spread_ = false;
  bool has_paused_ = false;
};

}  // namespace fabrisim
