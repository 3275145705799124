#pragma once

#include "protocols/collectives/layout.hpp"

/// Exchanges that several collectives are built from. A `call` must outlive its schedule.
namespace fabrisim {

/// A binomial tree from the root, farthest child first. Each link carries the blocks of the ranks below it.
Schedule binomial_down(const CollectiveCall& call, Layout layout);
Schedule binomial_up(const CollectiveCall& call, Layout layout, bool combines);

/// Each rank starts with its own block and ends with all. The ring moves at most `piece` at a time.
Schedule doubling_allgather(const CollectiveCall& call, Layout layout);
Schedule ring_allgather(const CollectiveCall& call, Layout layout, Bytes piece = size_limit);

/// Each rank ends with its own block reduced.
Schedule ring_reduce_scatter(const CollectiveCall& call, Layout layout);

/// Rabenseifner's halving at distances 1, 2, 4, ..., then the same backwards: to every rank, or to the root only.
Schedule halve_then_double(const CollectiveCall& call, bool to_all);

}  // namespace fabrisim
