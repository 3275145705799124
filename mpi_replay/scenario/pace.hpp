#pragma once

#include "protocols/repeats/repeats.hpp"

namespace fabrisim {

/// The time of an iteration, as measured between two milestones that all ranks have passed.
struct Pace {
  Milestone from;
  Milestone to;
  double period_s = 0;
  /// As a share: the half-width of a 95% confidence interval, by the method of batch means.
  double uncertainty = 0;
  /// In iterations: what the first rank gains on the last in each.
  double spreading = 0;

  [[nodiscard]] std::int64_t iterations() const { return to.iteration - from.iteration; }
};

/// It leaves out the first quarter as a warm-up. Nothing if too few milestones are complete, or if the ranks drift
/// apart. Where a few slow ranks have not yet held back the others, as in a long ring, it is their pace.
std::optional<Pace> pace_of(const LoopProgress& loop, std::uint32_t ranks);

/// From so many iterations that were spread over a loop, in runs. Nothing if the ranks fall out of step, or if they
/// mostly wait in the fabric: then it matters which iterations follow each other.
std::optional<Pace> pace_of_spread(const Milestone& from, const Milestone& to, std::int64_t iterations,
                                   std::int64_t run);

/// The time of the iterations that are `left` of a loop, from those that were `timed` after its first. Nothing while
/// they differ too much to tell.
std::optional<Time> time_of_rest(std::span<const Time> timed, std::int64_t left);

}  // namespace fabrisim
