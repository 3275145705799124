#pragma once

#include "protocols/repeats/loops.hpp"

namespace fabrisim {

/// A loop with other peers in each iteration needs a large sample, so with fewer iterations there is nothing to gain.
inline constexpr std::int64_t least_varied_iterations = 400;

/// Gives a rank's items from its first on, and false at the end.
using ItemReader = std::function<bool(LoopItem&)>;

/// The loops whose iterations differ only in their peers, such as a pairwise exchange. Each iteration receives what it
/// sends and waits for all that it starts, so the ranks still fit each other if all leave out the same ones.
std::vector<JobLoop> find_varied_loops(std::uint32_t ranks, const std::function<ItemReader(RankId)>& items_of);

}  // namespace fabrisim
