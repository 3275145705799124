#include "protocols/collectives/algorithms.hpp"
#include "protocols/collectives/node_map.hpp"
#include "protocols/collectives/patterns.hpp"
#include "protocols/collectives/selection.hpp"
#include "protocols/collectives/subgroup.hpp"

// MPI_Allreduce. Recursive doubling and Rabenseifner's reduce-scatter and allgather are in Thakur, Rabenseifner and
// Gropp, "Optimization of Collective Communication Operations in MPICH" (2005), and the ring in Patarasuk and Yuan,
// "Bandwidth Optimal All-reduce Algorithms for Clusters of Workstations" (2009). The segmented ring and the pairs of a
// reduce and a broadcast follow Open MPI.
//
// Limits: buffers are cut at bytes, and not at whole elements. The rings of `multi_ring` advance in step, unlike
// NCCL's.

namespace fabrisim {

Schedule allreduce_recursive_doubling(const CollectiveCall& call) {
  const Fold fold(call.size);
  const Slice all{Bytes(), call.bytes};
  if (fold.sits_out(call.me)) {
    co_yield Step{.send = {call.me + 1, all}};
    co_yield Step{.receive = {call.me + 1, all}};
    co_return;
  }
  if (fold.stands_in(call.me)) co_yield Step{.receive = {call.me - 1, all}, .combines = true};
  for (std::uint32_t distance = 1; distance < fold.size(); distance *= 2) {
    const StepMessage both{fold.outer(fold.inner(call.me) ^ distance), all};
    co_yield Step{.send = both, .receive = both, .combines = true};
  }
  if (fold.stands_in(call.me)) co_yield Step{.send = {call.me - 1, all}};
}

Schedule allreduce_rabenseifner(const CollectiveCall& call) { return halve_then_double(call, true); }

namespace {

Schedule whole_ring(const CollectiveCall& call) {
  co_yield ring_reduce_scatter(call, Layout::even(call.bytes, call.size));
  co_yield ring_allgather(call, Layout::even(call.bytes, call.size));
}

}  // namespace

Schedule allreduce_ring(const CollectiveCall& call) {
  return call.segment.zero() ? whole_ring(call) : allreduce_segmented_ring(call);
}

// A ring for each stretch of the buffer in which a rank's block is one segment.
Schedule allreduce_segmented_ring(const CollectiveCall& call) {
  return in_segments(call, whole_ring, segment_of(call, call.selection->segment()) * call.size);
}

Schedule allreduce_reduce_bcast(const CollectiveCall& call) {
  co_yield reduce_binomial(call);
  co_yield bcast_binomial(call);
}

Schedule allreduce_linear(const CollectiveCall& call) {
  co_yield reduce_linear(call);
  co_yield bcast_linear(call);
}

Schedule allreduce_nonoverlapping(const CollectiveCall& call) {
  co_yield run_as(call, Collective::reduce, call.bytes);
  co_yield run_as(call, Collective::bcast, call.bytes);
}

Schedule allreduce_node_ring(const CollectiveCall& call) { return in_node_order(call, allreduce_ring); }

namespace {

/// As NCCL does: several rings at once, each with a share of the buffer. Each enters and leaves a node at other ranks,
/// so that together they use all its NICs and the links between its GPUs.
Schedule several_rings(const CollectiveCall& call) {
  const NodeMap& map = *call.nodes;
  const std::uint32_t rings = std::min(call.selection->rings(), map.most_on_a_node);
  const auto turned = [&](std::uint32_t place, std::uint32_t ring, bool back) {
    const PositionRange node = map.places_of(map.node_at(place));
    const std::uint32_t turn = ring * node.size / rings;
    return node.first + (place - node.first + (back ? node.size - turn : turn)) % node.size;
  };
  const Layout pieces = Layout::even(call.bytes, rings * call.size);
  for (std::uint32_t step = 1; step + 1 < 2 * call.size; ++step) {
    for (std::uint32_t ring = 0; ring < rings; ++ring) {
      const std::uint32_t me = turned(call.me, ring, true);
      const auto piece = [&](std::uint32_t behind) {
        return pieces.slice(ring * call.size + (me + 2 * call.size - behind) % call.size);
      };
      co_yield Step{.send = {turned((me + 1) % call.size, ring, false), piece(step)},
                    .receive = {turned((me + call.size - 1) % call.size, ring, false), piece(step + 1)},
                    .combines = step < call.size,
                    .waits = ring + 1 == rings};
    }
  }
}

}  // namespace

Schedule allreduce_multi_ring(const CollectiveCall& call) { return in_node_order(call, several_rings); }

}  // namespace fabrisim
