#include "protocols/collectives/algorithms.hpp"

namespace fabrisim {
namespace {

// The first entry of a v-form's family is for equal blocks only.
constexpr auto barriers = std::to_array<NamedAlgorithm>({{"dissemination", barrier_dissemination}});
constexpr auto bcasts = std::to_array<NamedAlgorithm>(
    {{"binomial", bcast_binomial}, {"scatter-doubling", bcast_scatter_doubling}, {"scatter-ring", bcast_scatter_ring}});
constexpr auto reduces =
    std::to_array<NamedAlgorithm>({{"binomial", reduce_binomial}, {"rabenseifner", reduce_rabenseifner}});
constexpr auto allreduces = std::to_array<NamedAlgorithm>({{"recursive-doubling", allreduce_recursive_doubling},
                                                           {"rabenseifner", allreduce_rabenseifner},
                                                           {"ring", allreduce_ring}});
constexpr auto scans = std::to_array<NamedAlgorithm>({{"recursive-doubling", scan_recursive_doubling}});
constexpr auto gathers = std::to_array<NamedAlgorithm>({{"binomial", gather_binomial}, {"linear", gather_linear}});
constexpr auto scatters = std::to_array<NamedAlgorithm>({{"binomial", scatter_binomial}, {"linear", scatter_linear}});
constexpr auto allgathers = std::to_array<NamedAlgorithm>(
    {{"recursive-doubling", allgather_recursive_doubling}, {"bruck", allgather_bruck}, {"ring", allgather_ring}});
constexpr auto alltoalls = std::to_array<NamedAlgorithm>(
    {{"bruck", alltoall_bruck}, {"scattered", alltoall_scattered}, {"pairwise", alltoall_pairwise}});
constexpr auto reduce_scatters = std::to_array<NamedAlgorithm>({{"recursive-halving", reduce_scatter_recursive_halving},
                                                                {"pairwise", reduce_scatter_pairwise},
                                                                {"ring", reduce_scatter_ring}});

}  // namespace

std::span<const NamedAlgorithm> algorithms_for(Collective kind) {
  using enum Collective;
  switch (kind) {
    case barrier: return barriers;
    case bcast: return bcasts;
    case reduce: return reduces;
    case allreduce: return allreduces;
    case scan:
    case exscan: return scans;
    case gather: return gathers;
    case gatherv: return std::span(gathers).subspan(1);
    case scatter: return scatters;
    case scatterv: return std::span(scatters).subspan(1);
    case allgather:
    case allgatherv: return allgathers;
    case alltoall: return alltoalls;
    case alltoallv:
    case alltoallw: return std::span(alltoalls).subspan(1);
    case reduce_scatter:
    case reduce_scatter_block: return reduce_scatters;
  }
  return {};
}

}  // namespace fabrisim
