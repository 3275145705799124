#pragma once

#include <functional>

#include "protocols/collectives/algorithms.hpp"

// How one algorithm runs another on some of its ranks, in another order, or on a stretch of its buffer.

namespace fabrisim {

/// Maps a rank of a smaller or reordered call to its position in the whole.
using Renumbering = std::function<std::uint32_t(std::uint32_t)>;

/// A call like `whole` on `size` of its ranks. It has no NodeMap, so no node-aware algorithm is chosen for it.
CollectiveCall call_within(const CollectiveCall& whole, Collective kind, std::uint32_t size, std::uint32_t me,
                           std::uint32_t root = 0);

/// Runs `inner` by `algorithm`, or by the selection's choice if that is null, and waits for its end.
/// `shift` is where its buffer starts in the whole one.
Schedule run_within(CollectiveCall inner, Algorithm* algorithm, Renumbering renumber, Bytes shift = {});

/// The same ranks and root in another flat collective.
Schedule run_as(const CollectiveCall& whole, Collective kind, Bytes bytes, Algorithm* algorithm = nullptr,
                Bytes shift = {});
/// Runs `algorithm` on one segment of the buffer after another.
Schedule in_segments(const CollectiveCall& call, Algorithm* algorithm, Bytes segment);

/// Runs `algorithm` with the ranks, and their blocks, in the order of the call's NodeMap.
Schedule in_node_order(const CollectiveCall& call, Algorithm* algorithm);

}  // namespace fabrisim
