#pragma once

#include <map>

#include "mpi_replay/scenario/pace.hpp"
#include "mpi_replay/scenario/partition.hpp"
#include "mpi_replay/scenario/result.hpp"
#include "mpi_replay/scenario/run_totals.hpp"

namespace fabrisim {

/// A jump turned out not to be sound, so the run has to start again without any.
struct CannotSkip {};

/// Makes the `hybrid` model's choices for a whole run: the length of Trains, and which iterations Repeats leaves out.
/// It decides only at checkpoints, and only from sums over all partitions, so threads and processes change nothing.
/// The `analytic` model has no trains, but skips loops in the same way.
///
/// A loop is skipped once its pace is known well enough. That takes two jumps, with a few simulated iterations between
/// them. The machine drains at each, so what it counted between the two is exactly those iterations' share, and the
/// result gets a multiple of that for the ones that were left out.
class HybridDriver {
 public:
  HybridDriver(PartitionedRun& run, const Partitions& partitions, std::uint32_t ranks);

  /// Call it whenever the engines have halted. Returns whether they have more to do. Throws CannotSkip.
  bool on_halt();

  [[nodiscard]] bool has_jumped() const { return has_jumped_; }
  /// What was not simulated, to be added to the counts of what was.
  [[nodiscard]] const RunTotals& skipped() const { return skipped_; }
  [[nodiscard]] const Shortcuts& shortcuts() const { return shortcuts_; }

 private:
  struct Gap {
    Time from;
    Time to;
  };
  struct Loop {
    /// At the first look: the simulator's work so far, and the furthest iteration.
    std::int64_t work = 0;
    std::int64_t furthest = 0;
    /// By the furthest iteration at each look: the longest unexpected queue since the look before.
    std::map<std::int64_t, std::uint32_t> queues{};
    bool is_sampled = true;
    std::vector<Jump> jumps{};
    Pace pace{};
    /// Those of the jumps that have been taken, and the totals at the first.
    std::vector<Gap> gaps{};
    RunTotals before{};
  };

  void on_checkpoint(Time now);
  [[nodiscard]] std::vector<LoopProgress> progress();
  void look_at_loops(std::int64_t work);
  /// Nothing while it needs more samples; no jumps if it is not worth any.
  std::optional<std::vector<Jump>> plan(Loop& loop, const LoopProgress& seen, std::int64_t work) const;
  /// Returns false if no rank waits at a jump.
  bool take_jump();
  [[nodiscard]] RunTotals totals();
  void count_skipped(Loop& loop);

  PartitionedRun& run_;
  const Partitions& partitions_;
  std::uint32_t ranks_;
  std::map<std::uint64_t, Loop> loops_;
  RunTotals skipped_;
  Shortcuts shortcuts_;
  bool has_jumped_ = false;
};

}  // namespace fabrisim
