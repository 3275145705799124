#include "protocols/collectives/algorithms.hpp"
#include "protocols/collectives/patterns.hpp"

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

}  // namespace fabrisim
