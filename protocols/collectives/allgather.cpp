#include "protocols/collectives/algorithms.hpp"
#include "protocols/collectives/patterns.hpp"
#include "protocols/collectives/subgroup.hpp"

// MPI_Allgather and MPI_Allgatherv. Recursive doubling, Bruck's algorithm and the ring are in Thakur, Rabenseifner and
// Gropp, "Optimization of Collective Communication Operations in MPICH" (2005). The neighbour exchange, and a gather
// followed by a broadcast, follow Open MPI.
//
// Limits: Bruck's last rotation of the buffer takes no time. Where the rank count is no power of two, recursive
// doubling folds the extra ranks onto their neighbours, which is simpler than MPICH's way.

namespace fabrisim {

Schedule allgather_recursive_doubling(const CollectiveCall& call) {
  return doubling_allgather(call, Layout::by_rank(call));
}

Schedule allgather_bruck(const CollectiveCall& call) {
  const Layout layout = Layout::by_rank(call);
  for (std::uint32_t distance = 1; distance < call.size; distance *= 2) {
    const std::uint32_t blocks = std::min(distance, call.size - distance);
    co_yield Step{.send = {call.behind(distance), layout.slice(call.me, blocks)},
                  .receive = {call.ahead(distance), layout.slice(call.ahead(distance), blocks)}};
  }
}

Schedule allgather_ring(const CollectiveCall& call) {
  constexpr Bytes allgatherv_piece = kibibytes(32);  // as in MPICH
  return ring_allgather(call, Layout::by_rank(call),
                        segment_of(call, call.kind == Collective::allgatherv ? allgatherv_piece : size_limit));
}

// Pairs of ranks swap their blocks, and then pass pairs of blocks on, to the left and the right in turn.
Schedule allgather_neighbour_exchange(const CollectiveCall& call) {
  if (call.size % 2 == 1) {
    co_yield ring_allgather(call, Layout::by_rank(call));
    co_return;
  }
  const Layout layout = Layout::by_rank(call);
  const std::uint32_t partner = call.me ^ 1U;
  co_yield Step{{partner, layout.slice(call.me)}, {partner, layout.slice(partner)}};
  const std::uint32_t pairs = call.size / 2;
  std::uint32_t latest = call.me / 2;
  for (std::uint32_t step = 1; step < pairs; ++step) {
    const bool from_right = step % 2 == call.me % 2;
    const std::uint32_t distance = (step + 1) / 2;
    const std::uint32_t next = (call.me / 2 + (from_right ? distance : pairs - distance)) % pairs;
    const std::uint32_t peer = from_right ? call.ahead(1) : call.behind(1);
    co_yield Step{{peer, layout.slice(2 * latest, 2)}, {peer, layout.slice(2 * next, 2)}};
    latest = next;
  }
}

Schedule allgather_direct(const CollectiveCall& call) {
  const Layout layout = Layout::by_rank(call);
  for (std::uint32_t rank = 0; rank < call.size; ++rank) {
    if (rank == call.me) continue;
    co_yield Step{.send = StepMessage{rank, layout.slice(call.me)}.unless_empty(),
                  .receive = StepMessage{rank, layout.slice(rank)}.unless_empty(),
                  .waits = false};
  }
}

Schedule allgather_nonoverlapping(const CollectiveCall& call) {
  co_yield run_as(call, has_sizes_by_rank(call.kind) ? Collective::gatherv : Collective::gather, call.bytes);
  co_yield run_as(call, Collective::bcast, call.total());
}

Schedule allgather_linear(const CollectiveCall& call) {
  co_yield gather_sequential(call);
  co_yield run_as(call, Collective::bcast, call.total(), bcast_linear);
}

Schedule allgather_node_ring(const CollectiveCall& call) { return in_node_order(call, allgather_ring); }

}  // namespace fabrisim
