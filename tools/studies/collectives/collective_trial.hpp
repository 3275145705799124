#pragma once

#include "mpi_replay/trace/collective_uses.hpp"
#include "protocols/collectives/node_map.hpp"
#include "tools/api/tuning.hpp"
#include "tools/studies/trials.hpp"

namespace fabrisim {

/// A workload's uses as points, apart by the number of nodes that their communicators span. Calls that send nothing,
/// and those between two groups, have no algorithm to choose.
std::vector<CollectivePoint> points_of(const std::vector<CollectiveUse>& uses, const PlacedScenario& placed);

/// What a trial does to the machine's library. An empty one does nothing.
using LibraryChange = std::function<void(Library&)>;

/// Times one call of a point, which all ranks start together, until the last ends.
class CollectiveTrial {
 public:
  CollectiveTrial(const CollectivePoint& point, const Scenario& scenario, const Execution& execution);

  [[nodiscard]] const CollectivePoint& point() const { return point_; }
  [[nodiscard]] const System& system() const { return *placed_.system; }
  [[nodiscard]] const Placement& placement() const { return placed_.placement(); }
  /// Of the point's first communicator.
  [[nodiscard]] std::vector<RankId> members() const;
  [[nodiscard]] Library library(const LibraryChange& change) const;
  /// The machine's own.
  [[nodiscard]] const CollectiveSelection& selection() const { return placed_.library().collectives; }
  [[nodiscard]] Time time(const LibraryChange& change = {}) const;
  /// The time with a `candidate`, or that of the `plain` library if other assumed values could undo its gain.
  [[nodiscard]] Time sure_time(const LibraryChange& candidate, const LibraryChange& plain, Time plain_time) const;
  [[nodiscard]] const NamedAlgorithm& choice(const CollectiveSelection& selection) const;
  [[nodiscard]] bool is_served_by(const NamedAlgorithm& algorithm) const;

 private:
  [[nodiscard]] Time time_on(const System& system, const LibraryChange& change) const;
  [[nodiscard]] const Communicator& communicator() const;
  [[nodiscard]] CollectiveCall call_under(const CollectiveSelection& selection) const;

  const CollectivePoint& point_;
  const Execution& execution_;
  PlacedScenario placed_;
  NodeMap nodes_;
  /// Made when they are first needed.
  mutable std::vector<std::shared_ptr<const System>> in_doubt_;
};

}  // namespace fabrisim
