#include "protocols/collectives/algorithms.hpp"
#include "protocols/collectives/patterns.hpp"
#include "protocols/collectives/subgroup.hpp"

namespace fabrisim {

Schedule reduce_scatter_recursive_halving(const CollectiveCall& call) {
  const Layout layout = Layout::by_rank(call);
  const Fold fold(call.size);
  if (fold.sits_out(call.me)) {
    co_yield Step{.send = {call.me + 1, layout.all()}};
    co_yield Step{.receive = Transfer{call.me + 1, layout.part(call.me)}.unless_empty()};
    co_return;
  }
  if (fold.stands_in(call.me)) co_yield Step{.receive = {call.me - 1, layout.all()}, .combines = true};
  const std::uint32_t inner = fold.inner(call.me);
  for (std::uint32_t distance = fold.size() / 2; distance > 0; distance /= 2) {
    const std::uint32_t peer = fold.outer(inner ^ distance);
    co_yield Step{.send = Transfer{peer, fold.blocks(layout, inner ^ distance, distance)}.unless_empty(),
                  .receive = Transfer{peer, fold.blocks(layout, inner, distance)}.unless_empty(),
                  .combines = true};
  }
  if (fold.stands_in(call.me)) co_yield Step{.send = Transfer{call.me - 1, layout.part(call.me - 1)}.unless_empty()};
}

Schedule reduce_scatter_pairwise(const CollectiveCall& call) {
  const Layout layout = Layout::by_rank(call);
  for (std::uint32_t step = 1; step < call.size; ++step) {
    co_yield Step{.send = {call.ahead(step), layout.part(call.ahead(step))},
                  .receive = {call.behind(step), layout.part(call.me)},
                  .combines = true};
  }
}

Schedule reduce_scatter_ring(const CollectiveCall& call) { return ring_reduce_scatter(call, Layout::by_rank(call)); }

Schedule reduce_scatter_node_ring(const CollectiveCall& call) { return in_node_order(call, reduce_scatter_ring); }

}  // namespace fabrisim
