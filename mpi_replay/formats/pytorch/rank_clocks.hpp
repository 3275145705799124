#pragma once

#include <map>

#include "mpi_replay/formats/pytorch/collective_row.hpp"

namespace fabrisim::pytorch {

/// Sets the ranks' clocks by each other, from their collectives, whose members end together.
class RankClocks {
 public:
  explicit RankClocks(std::uint32_t ranks = 0) : leads_(ranks) {}

  void compare(const Row& row);
  /// Ranks start as far apart as they did, if collectives join them all. This also fills in `info.recorded`. Every
  /// trace must have a `recording`.
  void place_starts(std::vector<RankTrace>& traces, WorkloadInfo& info);

 private:
  /// By how much each rank's clock is ahead of that of `first`; nothing for a rank that no collectives join to it.
  std::vector<std::optional<Clock>> offsets_from(RankId first);

  /// By rank and partner: how much later the partner's clock put the end of each collective.
  std::vector<std::map<RankId, std::vector<Clock>>> leads_;
};

}  // namespace fabrisim::pytorch
