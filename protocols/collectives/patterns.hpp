#pragma once

#include "protocols/collectives/layout.hpp"

/// Exchanges that several collectives are built from. A `call` must outlive its schedule.
namespace fabrisim {

/// A binomial tree from the root, farthest child first. Each link carries the blocks of the ranks below it.
Schedule binomial_down(const CollectiveCall& call, Layout layout);
Schedule binomial_up(const CollectiveCall& call, Layout layout, bool combines);

/// A rank's neighbours in a tree over the call's ranks. Children are listed farthest first.
struct Tree {
  std::uint32_t parent = Transfer::nobody;
  std::vector<std::uint32_t> children;

  static Tree k_nomial(const CollectiveCall& call, std::uint32_t radix);
  static Tree chain(const CollectiveCall& call);
};

/// The whole buffer along a tree, a segment at a time, so that the segments follow each other down or up it.
Schedule stream_down(Tree tree, Bytes bytes, Bytes segment);
Schedule stream_up(Tree tree, Bytes bytes, Bytes segment);

/// Each rank starts with its own block and ends with all. The ring moves at most `piece` at a time.
Schedule doubling_allgather(const CollectiveCall& call, Layout layout);
Schedule ring_allgather(const CollectiveCall& call, Layout layout, Bytes piece = size_limit);

/// Each rank ends with its own block reduced.
Schedule ring_reduce_scatter(const CollectiveCall& call, Layout layout);

/// Rabenseifner's halving at distances 1, 2, 4, ..., then the same backwards: to every rank, or to the root only.
Schedule halve_then_double(const CollectiveCall& call, bool to_all);

}  // namespace fabrisim
