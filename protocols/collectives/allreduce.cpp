#include "protocols/collectives/algorithms.hpp"
#include "protocols/collectives/patterns.hpp"

namespace fabrisim {

Schedule allreduce_recursive_doubling(const CollectiveCall& call) {
  const Fold fold(call.size);
  const Part all{Bytes(), call.bytes};
  if (fold.sits_out(call.me)) {
    co_yield Step{.send = {call.me + 1, all}};
    co_yield Step{.receive = {call.me + 1, all}};
    co_return;
  }
  if (fold.stands_in(call.me)) co_yield Step{.receive = {call.me - 1, all}, .combines = true};
  for (std::uint32_t distance = 1; distance < fold.size(); distance *= 2) {
    const Transfer both{fold.outer(fold.inner(call.me) ^ distance), all};
    co_yield Step{.send = both, .receive = both, .combines = true};
  }
  if (fold.stands_in(call.me)) co_yield Step{.send = {call.me - 1, all}};
}

Schedule allreduce_rabenseifner(const CollectiveCall& call) { return halve_then_double(call, true); }

Schedule allreduce_ring(const CollectiveCall& call) {
  co_yield ring_reduce_scatter(call, Layout::even(call.bytes, call.size));
  co_yield ring_allgather(call, Layout::even(call.bytes, call.size));
}

}  // namespace fabrisim
