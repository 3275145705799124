#pragma once

#include "protocols/repeats/repeats.hpp"

namespace fabrisim {

/// The time of an iteration, as measured between two milestones that all ranks have passed.
struct Pace {
  Milestone from;
  Milestone to;
  /// As a share: the half-width of a 95% confidence interval, by the method of batch means.
  double uncertainty = 0;
  /// As a share: how far the pace of the first or the last rank is from that of their mean.
  double drift = 0;

  [[nodiscard]] std::int64_t iterations() const { return to.iteration - from.iteration; }
  [[nodiscard]] double period_s() const {
    return to_seconds(to.mean() - from.mean()) / static_cast<double>(iterations());
  }
};

/// It leaves out the first quarter as a warm-up. Nothing if too few milestones are complete, or no time has passed.
std::optional<Pace> pace_of(const LoopProgress& loop, std::uint32_t ranks);

}  // namespace fabrisim
