#include "protocols/collectives/selection.hpp"

#include <fmt/core.h>

#include <bit>

#include "protocols/collectives/between_groups.hpp"

namespace fabrisim {
namespace {

bool is_short_reduction(const CollectiveCall& call) {
  return call.bytes <= Bytes(2048) || call.user_operator || call.bytes < call.element * std::bit_floor(call.size);
}

Algorithm* default_bcast(const CollectiveCall& call) {
  if (call.size < 8 || call.bytes <= kibibytes(12)) return bcast_binomial;
  return std::has_single_bit(call.size) && call.bytes <= kibibytes(512) ? bcast_scatter_doubling : bcast_scatter_ring;
}

Algorithm* default_allgather(const CollectiveCall& call) {
  if (std::has_single_bit(call.size))
    return call.total() < kibibytes(512) ? allgather_recursive_doubling : allgather_ring;
  return call.total() < kibibytes(80) ? allgather_bruck : allgather_ring;
}

Algorithm* default_alltoall(const CollectiveCall& call) {
  if (call.size >= 8 && call.bytes <= Bytes(256)) return alltoall_bruck;
  return call.bytes <= kibibytes(32) ? alltoall_scattered : alltoall_pairwise;
}

Algorithm* default_for(const CollectiveCall& call) {
  using enum Collective;
  switch (call.kind) {
    case bcast: return default_bcast(call);
    case reduce: return is_short_reduction(call) ? reduce_binomial : reduce_rabenseifner;
    case allreduce: return is_short_reduction(call) ? allreduce_recursive_doubling : allreduce_rabenseifner;
    case allgather:
    case allgatherv: return default_allgather(call);
    case alltoall: return default_alltoall(call);
    case reduce_scatter:
    case reduce_scatter_block:
      return call.total() < kibibytes(512) ? reduce_scatter_recursive_halving : reduce_scatter_pairwise;
    default: return algorithms_for(call.kind).front().make;
  }
}

}  // namespace

CollectiveSelection CollectiveSelection::read(Settings& settings) {
  CollectiveSelection selection;
  for (std::size_t kind = 0; kind < collective_names.size(); ++kind) {
    const Parameter key{fmt::format("mpi.collectives.{}", collective_names[kind]), "", "forces an algorithm"};
    if (settings.has(key))
      selection.forced_[kind] = settings.pick(key, algorithms_for(static_cast<Collective>(kind))).make;
  }
  return selection;
}

Schedule CollectiveSelection::schedule(const CollectiveCall& call) const {
  if (call.split != 0) return between_groups(call, *this);
  if (call.kind != Collective::barrier && !has_sizes_by_pair(call.kind) && call.total().zero()) return {};
  Algorithm* const forced = forced_[static_cast<std::size_t>(call.kind)];
  return (forced != nullptr ? forced : default_for(call))(call);
}

}  // namespace fabrisim
