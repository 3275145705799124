#pragma once

#include <span>
#include <vector>

#include "models/topology/wiring.hpp"

namespace fabrisim {

struct Seat {
  NodeId node = 0;
  NicId nic = 0;
};

/// By rank.
using Placement = std::vector<Seat>;

/// Seats each rank on its node. A node's ranks share its NICs in equal blocks.
Placement seat_ranks(const Wiring& wiring, std::span<const NodeId> node_of_rank);

}  // namespace fabrisim
