#pragma once

#include "mpi_replay/trace/collective_uses.hpp"
#include "protocols/collectives/node_map.hpp"
#include "tools/studies/trials.hpp"

namespace fabrisim {

/// A collective to be tuned, and where in a job it is called.
struct CollectivePoint {
  /// Its kind, rank count, size and operator.
  CollectiveCall call;
  /// It stands for the sizes from here up to the call's.
  Bytes least;
  std::uint32_t job_ranks = 0;
  /// No rank is in two of them, and all call at once. None for the world.
  std::vector<Communicator> communicators{};
  std::uint32_t nodes = 0;
  /// In a workload: how often it is made, on all communicators together.
  std::int64_t calls = 0;
};

/// A workload's uses as points, apart by the number of nodes that their communicators span. Calls that send nothing,
/// and those between two groups, have no algorithm to choose.
std::vector<CollectivePoint> points_of(const std::vector<CollectiveUse>& uses, const Scenario& scenario);

/// Times one call of a point, which all ranks start together, until the last ends.
class CollectiveTrial {
 public:
  CollectiveTrial(const CollectivePoint& point, Setup& setup, const Execution& execution);

  /// The machine's own.
  [[nodiscard]] const CollectiveSelection& selection() const { return scenario_.library.collectives; }
  [[nodiscard]] Time time(const CollectiveSelection& selection) const;
  [[nodiscard]] const NamedAlgorithm& choice(const CollectiveSelection& selection) const;
  [[nodiscard]] bool is_served_by(const NamedAlgorithm& algorithm) const;

 private:
  [[nodiscard]] CollectiveCall call_under(const CollectiveSelection& selection) const;

  const CollectivePoint& point_;
  const Execution& execution_;
  std::unique_ptr<Workload> program_;
  Scenario scenario_;
  NodeMap nodes_;
};

}  // namespace fabrisim
