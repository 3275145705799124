#include "protocols/collectives/algorithms.hpp"
#include "protocols/collectives/patterns.hpp"
#include "protocols/collectives/selection.hpp"

namespace fabrisim {

Schedule reduce_binomial(const CollectiveCall& call) { return binomial_up(call, Layout::whole(call.bytes), true); }

Schedule reduce_rabenseifner(const CollectiveCall& call) { return halve_then_double(call, false); }

Schedule reduce_k_nomial(const CollectiveCall& call) {
  return stream_up(Tree::k_nomial(call, call.selection->radix()), call.bytes, size_limit);
}

Schedule reduce_pipeline(const CollectiveCall& call) {
  return stream_up(Tree::chain(call), call.bytes, call.selection->segment());
}

Schedule reduce_segmented_binomial(const CollectiveCall& call) {
  return stream_up(Tree::k_nomial(call, 2), call.bytes, call.selection->segment());
}

}  // namespace fabrisim
