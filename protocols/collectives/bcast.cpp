#include "protocols/collectives/algorithms.hpp"
#include "protocols/collectives/patterns.hpp"
#include "protocols/collectives/selection.hpp"
#include "protocols/collectives/subgroup.hpp"

// MPI_Bcast. The binomial tree, and van de Geijn's scatter followed by an allgather, are in Thakur, Rabenseifner and
// Gropp, "Optimization of Collective Communication Operations in MPICH" (2005). The chain, pipeline, binary, split-
// binary and k-nomial trees follow Open MPI's coll/tuned.
//
// Limits: segments are cut at bytes, and not at whole elements. The allgather also sends ranks the blocks that they
// kept from the scatter.

namespace fabrisim {

Schedule bcast_binomial(const CollectiveCall& call) {
  return call.segment.zero() ? binomial_down(call, Layout::whole(call.bytes)) : bcast_segmented_binomial(call);
}

Schedule bcast_segmented_binomial(const CollectiveCall& call) {
  return in_segments(call, bcast_binomial, segment_of(call, call.selection->segment()));
}

Schedule bcast_scatter_doubling(const CollectiveCall& call) {
  co_yield binomial_down(call, Layout::even(call.bytes, call.size));
  co_yield doubling_allgather(call, Layout::even(call.bytes, call.size));
}

Schedule bcast_scatter_ring(const CollectiveCall& call) {
  co_yield binomial_down(call, Layout::even(call.bytes, call.size));
  co_yield ring_allgather(call, Layout::even(call.bytes, call.size));
}

Schedule bcast_k_nomial(const CollectiveCall& call) {
  return stream_down(Tree::k_nomial(call, call.selection->radix()), call.bytes, segment_of(call));
}

Schedule bcast_linear(const CollectiveCall& call) {
  return stream_down(Tree::chains(call, call.size), call.bytes, size_limit);
}

Schedule bcast_chain(const CollectiveCall& call) {
  return stream_down(Tree::chains(call, call.width), call.bytes, segment_of(call));
}

Schedule bcast_pipeline(const CollectiveCall& call) {
  return stream_down(Tree::chains(call, 1), call.bytes, segment_of(call, call.selection->segment()));
}

Schedule bcast_binary(const CollectiveCall& call) {
  return stream_down(Tree::binary(call), call.bytes, segment_of(call));
}

// Each half of the tree gets one half of the buffer, and then the ranks swap halves in pairs.
Schedule bcast_split_binary(const CollectiveCall& call) {
  const Layout halves = Layout::even(call.bytes, 2);
  const Tree tree = Tree::binary(call);
  const std::uint32_t relative = call.behind(call.root);
  const Bytes segment = segment_of(call);
  const bool last_is_single = call.size % 2 == 0;
  if (relative == 0) {
    for (Bytes done; done < halves.slice(1).bytes; done += segment) {
      for (std::uint32_t half = 0; half < tree.children.size(); ++half) {
        const Slice all = halves.slice(half);
        const Slice piece{all.offset + done, std::clamp(all.bytes - done, Bytes(), segment)};
        if (done.zero() || !piece.bytes.zero()) co_yield Step{.send = {tree.children[half], piece}};
      }
    }
    if (last_is_single) co_yield Step{.send = {call.behind(1), halves.slice(1)}};
    co_return;
  }
  const Slice own = halves.slice(1 - relative % 2);
  const Slice other = halves.slice(relative % 2);
  co_yield stream_down(tree, own.bytes, segment, own.offset);
  const std::uint32_t partner = relative % 2 == 1 ? call.ahead(1) : call.behind(1);
  co_yield Step{.send = partner == call.root ? StepMessage{} : StepMessage{partner, own}, .receive = {partner, other}};
}

}  // namespace fabrisim
