#pragma once

#include "models/topology/ids.hpp"
#include "sim/containers/hash_map.hpp"
#include "sim/units/units.hpp"

namespace fabrisim {

/// Notices a rank that starts to compute on one long message while others are still on their way to it. Its time then
/// hangs on how far apart they end, which the `hybrid` model has to know of.
class WorkBetweenArrivals {
 public:
  /// The message takes `transfer` on a link.
  void on_arrival(RankId rank, Time sent, Time now, Time transfer) {
    Latest& latest = latest_[rank];
    was_seen_ = was_seen_ || (sent < latest.arrived && latest.computed_since > transfer / 16);
    latest = {now, Time()};
  }
  void on_compute(RankId rank, Time duration) {
    if (latest_.empty()) return;
    if (const auto found = latest_.find(rank); found != latest_.end()) found.value().computed_since += duration;
  }

  [[nodiscard]] bool was_seen() const { return was_seen_; }

 private:
  struct Latest {
    Time arrived;
    Time computed_since;
  };

  HashMap<Latest> latest_;  // by rank
  bool was_seen_ = false;
};

}  // namespace fabrisim
