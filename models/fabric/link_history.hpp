#pragma once

#include "models/topology/ids.hpp"
#include "sim/statistics/timeline.hpp"

namespace fabrisim {

/// When one direction of a link sent, and when it lacked credits, for all jobs together.
struct LinkHistory {
  PortId port = 0;
  double busy_s = 0;
  Time stalled;
  /// Each has one series, of picoseconds.
  NarrowTimeline sending{};
  NarrowTimeline stalls{};

  void fields(auto& pass) { pass(port, busy_s, stalled, sending, stalls); }
};

/// Keeps the eight busiest and the eight most stalled, in the order of their ports. The lower port wins a tie, so
/// choosing among the choices of a run's partitions gives what one partition would choose.
void keep_leading(std::vector<LinkHistory>& links);

}  // namespace fabrisim
