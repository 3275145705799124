#pragma once

#include <map>

#include "mpi_replay/scenario/pace.hpp"

namespace fabrisim {

/// How a loop is cut short: by two jumps, with some simulated iterations between them that stand for those left out.
struct LoopPlan {
  /// None if all of the loop is simulated.
  std::vector<Jump> jumps{};
  std::int64_t counted = 0;
  /// A multiple of those that are counted.
  std::int64_t skipped = 0;
  Pace pace{};
  /// The ranks pause before each iteration instead, and leave out all the rest once its time is known.
  bool pauses = false;
  /// With pauses: the iterations so far, but for the first.
  std::vector<Time> timed{};

  /// The counted iterations are spread over the loop, and only they tell its pace.
  [[nodiscard]] bool is_spread() const { return jumps[0].stride > 1; }
};

/// What has been seen of a loop so far.
struct LoopSample {
  const LoopProgress& progress;
  std::uint32_t ranks;
  /// The simulator's work for one iteration: in calls, steps, messages and transmissions by a NIC. Each takes it under
  /// a microsecond.
  double work;
  /// The work of one jump.
  double jump_work;
  /// By the furthest iteration at each look: the longest unexpected queue since the look before.
  const std::map<std::int64_t, std::uint32_t>& queues;
  bool may_pause = false;
};

/// Nothing while the sample is too short.
std::optional<LoopPlan> plan_loop(const LoopSample& sample);

}  // namespace fabrisim
