#pragma once

#include "protocols/collectives/algorithms.hpp"
#include "sim/settings.hpp"

namespace fabrisim {

/// Which algorithm runs a collective: the one that `mpi.collectives` forces, or MPICH's flat default.
class CollectiveSelection {
 public:
  static CollectiveSelection read(Settings& settings);

  /// The call must outlive the schedule.
  [[nodiscard]] Schedule schedule(const CollectiveCall& call) const;

 private:
  std::array<Algorithm*, collective_names.size()> forced_{};
};

}  // namespace fabrisim
