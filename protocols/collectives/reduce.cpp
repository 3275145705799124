#include "protocols/collectives/algorithms.hpp"
#include "protocols/collectives/patterns.hpp"
#include "protocols/collectives/selection.hpp"
#include "protocols/collectives/subgroup.hpp"

// MPI_Reduce. The binomial tree and Rabenseifner's reduce-scatter and gather are in Thakur, Rabenseifner and Gropp,
// "Optimization of Collective Communication Operations in MPICH" (2005). The other trees follow Open MPI's coll/tuned.
//
// Limits: segments are cut at bytes, and not at whole elements. A rank asks for the next segment only once it has
// reduced the last.

namespace fabrisim {

Schedule reduce_binomial(const CollectiveCall& call) {
  return call.segment.zero() ? binomial_up(call, Layout::whole(call.bytes), true) : reduce_segmented_binomial(call);
}

Schedule reduce_segmented_binomial(const CollectiveCall& call) {
  return in_segments(call, reduce_binomial, segment_of(call, call.selection->segment()));
}

Schedule reduce_rabenseifner(const CollectiveCall& call) { return halve_then_double(call, false); }

Schedule reduce_k_nomial(const CollectiveCall& call) {
  return stream_up(Tree::k_nomial(call, call.selection->radix()), call.bytes, segment_of(call));
}

Schedule reduce_chain(const CollectiveCall& call) {
  return stream_up(Tree::chains(call, call.width), call.bytes, segment_of(call));
}

Schedule reduce_pipeline(const CollectiveCall& call) {
  return stream_up(Tree::chains(call, 1), call.bytes, segment_of(call, call.selection->segment()));
}

Schedule reduce_binary(const CollectiveCall& call) {
  return stream_up(Tree::binary(call), call.bytes, segment_of(call));
}

Schedule reduce_in_order_binary(const CollectiveCall& call) {
  co_yield stream_up(Tree::in_order(call), call.bytes, segment_of(call));
  const std::uint32_t last = call.size - 1;
  const Slice all{Bytes(), call.bytes};
  if (call.me == last && call.root != last) co_yield Step{.send = {call.root, all}};
  if (call.me == call.root && call.root != last) co_yield Step{.receive = {last, all}};
}

// The root takes one rank's data after another, from the last down, which keeps their order.
Schedule reduce_linear(const CollectiveCall& call) {
  const Slice all{Bytes(), call.bytes};
  if (call.me != call.root) co_yield Step{.send = {call.root, all}};
  for (std::uint32_t rank = call.size; call.me == call.root && rank-- > 0;) {
    if (rank != call.root) co_yield Step{.receive = {rank, all}, .combines = true};
  }
}

}  // namespace fabrisim
