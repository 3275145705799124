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

/// Each member sends to `count` others on average, which lie at random up to `reach` positions away, or to all others.
std::shared_ptr<const Peers> scattered_peers(const Group& group, ByRank bytes, double count, std::uint32_t reach,
                                             std::uint64_t seed);

struct ListedMessage {
  RankId from = 0;
  RankId to = 0;
  Bytes bytes;
};

std::shared_ptr<const Peers> listed_peers(std::vector<ListedMessage> messages);

}  // namespace fabrisim::model_file
