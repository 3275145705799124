#pragma once

#include <span>
#include <string_view>

#include "protocols/collectives/call.hpp"
#include "protocols/collectives/schedule.hpp"

namespace fabrisim {

/// The call must outlive the schedule.
using Algorithm = Schedule(const CollectiveCall&);

Algorithm barrier_dissemination;
Algorithm bcast_binomial, bcast_k_nomial, bcast_scatter_doubling, bcast_scatter_ring, bcast_pipeline,
    bcast_segmented_binomial;
Algorithm reduce_binomial, reduce_k_nomial, reduce_rabenseifner, reduce_pipeline, reduce_segmented_binomial;
Algorithm allreduce_recursive_doubling, allreduce_rabenseifner, allreduce_reduce_bcast, allreduce_ring,
    allreduce_segmented_ring, allreduce_node_ring, allreduce_multi_ring;
Algorithm scan_recursive_doubling, scan_node_aware;
Algorithm gather_binomial, gather_linear, scatter_binomial, scatter_linear;
Algorithm allgather_recursive_doubling, allgather_bruck, allgather_ring, allgather_node_ring;
Algorithm alltoall_bruck, alltoall_scattered, alltoall_linear, alltoall_pairwise;
Algorithm reduce_scatter_recursive_halving, reduce_scatter_pairwise, reduce_scatter_ring, reduce_scatter_node_ring;
/// Within each node, among the nodes' leaders or in the switches, and within each node again.
Algorithm through_leaders, through_switches, through_shared_memory, blocks_through_leaders;

/// What a call must have for an algorithm to serve it.
enum class Needs : std::uint8_t {
  nothing,
  nodes,
  /// Several nodes, and several ranks on one of them.
  levels,
  levels_in_blocks,
  /// Several ranks on some node, with their buffers in its memory.
  shared_nodes,
  switches,
};

struct NamedAlgorithm {
  std::string_view name;
  Algorithm* make;
  Needs needs = Needs::nothing;
  /// It cannot serve the collective's v-form.
  bool only_equal_blocks = false;
};

/// Each works for any number of ranks and any root.
std::span<const NamedAlgorithm> algorithms_for(Collective kind);

}  // namespace fabrisim
