#pragma once

#include "mpi_replay/workloads/model_file/model.hpp"

/// The patterns of point-to-point messages. Sizes are those of the sender.
namespace fabrisim::model_file {

struct GridMessage {
  Direction direction;
  std::shared_ptr<const ByRank> bytes;
};

/// Each member sends so many of each to its neighbours on the group's grid.
std::shared_ptr<const Peers> grid_peers(const Group& group, std::vector<GridMessage> messages, std::uint32_t each);

/// Each member sends `count` messages on average, to others at random up to `reach` positions away round a ring. None
/// gets a second before all of those have one.
std::shared_ptr<const Peers> scattered_peers(const Group& group, ByRank bytes, double count, std::uint32_t reach,
                                             std::uint64_t seed);

struct ListedMessage {
  RankId from = 0;
  RankId to = 0;
  Bytes bytes;
};

std::shared_ptr<const Peers> listed_peers(std::vector<ListedMessage> messages);

}  // namespace fabrisim::model_file
