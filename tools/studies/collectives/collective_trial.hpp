#pragma once

#include "mpi_replay/trace/collective_uses.hpp"
#include "protocols/collectives/node_map.hpp"
#include "tools/api/tuning.hpp"
#include "tools/studies/trials.hpp"

namespace fabrisim {

/// A workload's uses as points, apart by the number of nodes that their communicators span. Calls that send nothing,
/// and those between two groups, have no algorithm to choose.
std::vector<CollectivePoint> points_of(const std::vector<CollectiveUse>& uses, const PlacedScenario& placed);

/// Times one call of a point, which all ranks start together, until the last ends.
class CollectiveTrial {
 public:
  CollectiveTrial(const CollectivePoint& point, const Scenario& scenario, const Execution& execution);

  /// The machine's own.
  [[nodiscard]] const CollectiveSelection& selection() const { return placed_.library().collectives; }
  [[nodiscard]] Time time(const CollectiveSelection& selection) const;
  /// The time with a `candidate`, or that of the `plain` selection if other assumed values could undo its gain.
  [[nodiscard]] Time sure_time(const CollectiveSelection& candidate, const CollectiveSelection& plain,
                               Time plain_time) const;
  [[nodiscard]] const NamedAlgorithm& choice(const CollectiveSelection& selection) const;
  [[nodiscard]] bool is_served_by(const NamedAlgorithm& algorithm) const;

 private:
  [[nodiscard]] Time time_on(const System& system, const CollectiveSelection& selection) const;
  [[nodiscard]] CollectiveCall call_under(const CollectiveSelection& selection) const;

  const CollectivePoint& point_;
  const Execution& execution_;
  PlacedScenario placed_;
  NodeMap nodes_;
  /// Made when they are first needed.
  mutable std::vector<std::shared_ptr<const System>> in_doubt_;
};

}  // namespace fabrisim
