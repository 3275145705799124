#include "protocols/collectives/algorithms.hpp"
#include "protocols/collectives/patterns.hpp"
#include "protocols/collectives/subgroup.hpp"

namespace fabrisim {

Schedule allgather_recursive_doubling(const CollectiveCall& call) {
  return doubling_allgather(call, Layout::by_rank(call));
}

Schedule allgather_bruck(const CollectiveCall& call) {
  const Layout layout = Layout::by_rank(call);
  for (std::uint32_t distance = 1; distance < call.size; distance *= 2) {
    const std::uint32_t blocks = std::min(distance, call.size - distance);
    co_yield Step{.send = {call.behind(distance), layout.part(call.me, blocks)},
                  .receive = {call.ahead(distance), layout.part(call.ahead(distance), blocks)}};
  }
}

Schedule allgather_ring(const CollectiveCall& call) {
  constexpr Bytes allgatherv_piece = kibibytes(32);  // as in MPICH
  return ring_allgather(call, Layout::by_rank(call),
                        call.kind == Collective::allgatherv ? allgatherv_piece : size_limit);
}

Schedule allgather_node_ring(const CollectiveCall& call) { return in_node_order(call, allgather_ring); }

}  // namespace fabrisim
