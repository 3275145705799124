#pragma once

#include "models/topology/topology.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {

bool is_allocation_policy(std::string_view text);

/// Chooses `count` of the `free` nodes: by the policy `first`, `random` or `spread`, or the first of a host list.
/// Throws InputError without a place.
std::vector<NodeId> allocate(const Topology& topology, std::string_view text, std::uint32_t count,
                             std::vector<NodeId> free, Random random);

}  // namespace fabrisim
