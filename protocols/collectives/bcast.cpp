#include "protocols/collectives/algorithms.hpp"
#include "protocols/collectives/patterns.hpp"
#include "protocols/collectives/selection.hpp"

namespace fabrisim {

Schedule bcast_binomial(const CollectiveCall& call) { return binomial_down(call, Layout::whole(call.bytes)); }

Schedule bcast_scatter_doubling(const CollectiveCall& call) {
  co_yield binomial_down(call, Layout::even(call.bytes, call.size));
  co_yield doubling_allgather(call, Layout::even(call.bytes, call.size));
}

Schedule bcast_scatter_ring(const CollectiveCall& call) {
  co_yield binomial_down(call, Layout::even(call.bytes, call.size));
  co_yield ring_allgather(call, Layout::even(call.bytes, call.size));
}

Schedule bcast_k_nomial(const CollectiveCall& call) {
  return stream_down(Tree::k_nomial(call, call.selection->radix()), call.bytes, size_limit);
}

Schedule bcast_pipeline(const CollectiveCall& call) {
  return stream_down(Tree::chain(call), call.bytes, call.selection->segment());
}

Schedule bcast_segmented_binomial(const CollectiveCall& call) {
  return stream_down(Tree::k_nomial(call, 2), call.bytes, call.selection->segment());
}

}  // namespace fabrisim
