#pragma once

#include "models/fabric/traffic_pattern.hpp"
#include "mpi_replay/scenario/simulate.hpp"

namespace fabrisim {

struct SaturationPlan {
  const TrafficPattern& pattern;
  /// Empty to search for the saturation point.
  std::vector<double> loads;
  Time duration;
  std::uint64_t seed = 1;
  /// The packets adapt only as `routing.ordered` allows.
  bool ordered = false;
};

struct LoadPoint {
  double offered = 0;
  double accepted = 0;
  TimeHistogram latency;
};

struct Saturation {
  Time warm_up;
  std::vector<LoadPoint> points;
  /// Over all points, warm-ups included.
  std::int64_t switch_crossings = 0;
  /// After a search: the highest load that was accepted in full.
  std::optional<double> saturates_at{};
};

/// Offers each load to a fresh, idle fabric, and measures what it delivers.
Saturation saturate(const Machine& machine, const SaturationPlan& plan, const Execution& execution = {});

}  // namespace fabrisim
