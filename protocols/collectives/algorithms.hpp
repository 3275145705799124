#pragma once

#include <span>
#include <string_view>

#include "protocols/collectives/call.hpp"
#include "protocols/collectives/schedule.hpp"

namespace fabrisim {

/// The call must outlive the schedule.
using Algorithm = Schedule(const CollectiveCall&);

Algorithm barrier_dissemination;
Algorithm bcast_binomial, bcast_scatter_doubling, bcast_scatter_ring;
Algorithm reduce_binomial, reduce_rabenseifner;
Algorithm allreduce_recursive_doubling, allreduce_rabenseifner, allreduce_ring;
Algorithm scan_recursive_doubling;
Algorithm gather_binomial, gather_linear, scatter_binomial, scatter_linear;
Algorithm allgather_recursive_doubling, allgather_bruck, allgather_ring;
Algorithm alltoall_bruck, alltoall_scattered, alltoall_pairwise;
Algorithm reduce_scatter_recursive_halving, reduce_scatter_pairwise, reduce_scatter_ring;

struct NamedAlgorithm {
  std::string_view name;
  Algorithm* make;
};

/// Each works for any number of ranks and any root.
std::span<const NamedAlgorithm> algorithms_for(Collective kind);

}  // namespace fabrisim
