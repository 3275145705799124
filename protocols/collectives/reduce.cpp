#include "protocols/collectives/algorithms.hpp"
#include "protocols/collectives/patterns.hpp"

namespace fabrisim {

Schedule reduce_binomial(const CollectiveCall& call) { return binomial_up(call, Layout::whole(call.bytes), true); }

Schedule reduce_rabenseifner(const CollectiveCall& call) { return halve_then_double(call, false); }

}  // namespace fabrisim
