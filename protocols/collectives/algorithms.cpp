#include "protocols/collectives/algorithms.hpp"

namespace fabrisim {
namespace {

using enum Needs;

// The first of a list is the last resort, so it needs nothing.
constexpr auto barriers = std::to_array<NamedAlgorithm>({{"dissemination", barrier_dissemination},
                                                         {"recursive-doubling", allreduce_recursive_doubling},
                                                         {"tree", allreduce_reduce_bcast},
                                                         {"node-aware", through_leaders, levels},
                                                         {"shared-memory", through_shared_memory, shared_nodes},
                                                         {"offload", through_switches, switches}});
constexpr auto bcasts = std::to_array<NamedAlgorithm>({{"binomial", bcast_binomial},
                                                       {"k-nomial", bcast_k_nomial},
                                                       {"scatter-doubling", bcast_scatter_doubling},
                                                       {"scatter-ring", bcast_scatter_ring},
                                                       {"pipeline", bcast_pipeline},
                                                       {"segmented-binomial", bcast_segmented_binomial},
                                                       {"node-aware", through_leaders, levels},
                                                       {"shared-memory", through_shared_memory, shared_nodes},
                                                       {"offload", through_switches, switches}});
constexpr auto reduces = std::to_array<NamedAlgorithm>({{"binomial", reduce_binomial},
                                                        {"k-nomial", reduce_k_nomial},
                                                        {"rabenseifner", reduce_rabenseifner},
                                                        {"pipeline", reduce_pipeline},
                                                        {"segmented-binomial", reduce_segmented_binomial},
                                                        {"node-aware", through_leaders, levels},
                                                        {"shared-memory", through_shared_memory, shared_nodes},
                                                        {"offload", through_switches, switches}});
constexpr auto allreduces = std::to_array<NamedAlgorithm>({{"recursive-doubling", allreduce_recursive_doubling},
                                                           {"rabenseifner", allreduce_rabenseifner},
                                                           {"reduce-bcast", allreduce_reduce_bcast},
                                                           {"ring", allreduce_ring},
                                                           {"segmented-ring", allreduce_segmented_ring},
                                                           {"node-ring", allreduce_node_ring, nodes},
                                                           {"multi-ring", allreduce_multi_ring, nodes},
                                                           {"node-aware", through_leaders, levels},
                                                           {"shared-memory", through_shared_memory, shared_nodes},
                                                           {"offload", through_switches, switches}});
constexpr auto scans = std::to_array<NamedAlgorithm>(
    {{"recursive-doubling", scan_recursive_doubling}, {"node-aware", scan_node_aware, levels_in_blocks}});
constexpr auto gathers = std::to_array<NamedAlgorithm>({{"linear", gather_linear},
                                                        {"binomial", gather_binomial, nothing, true},
                                                        {"node-aware", blocks_through_leaders, levels, true}});
constexpr auto scatters = std::to_array<NamedAlgorithm>({{"linear", scatter_linear},
                                                         {"binomial", scatter_binomial, nothing, true},
                                                         {"node-aware", blocks_through_leaders, levels, true}});
constexpr auto allgathers = std::to_array<NamedAlgorithm>({{"recursive-doubling", allgather_recursive_doubling},
                                                           {"bruck", allgather_bruck},
                                                           {"ring", allgather_ring},
                                                           {"node-ring", allgather_node_ring, nodes},
                                                           {"node-aware", blocks_through_leaders, levels},
                                                           {"shared-memory", through_shared_memory, shared_nodes}});
constexpr auto alltoalls = std::to_array<NamedAlgorithm>({{"scattered", alltoall_scattered},
                                                          {"pairwise", alltoall_pairwise},
                                                          {"linear", alltoall_linear},
                                                          {"bruck", alltoall_bruck, nothing, true}});
constexpr auto reduce_scatters = std::to_array<NamedAlgorithm>({{"recursive-halving", reduce_scatter_recursive_halving},
                                                                {"pairwise", reduce_scatter_pairwise},
                                                                {"ring", reduce_scatter_ring},
                                                                {"node-ring", reduce_scatter_node_ring, nodes}});

template <const auto& All>
std::span<const NamedAlgorithm> for_v_form() {
  static const std::vector<NamedAlgorithm> able = [] {
    std::vector<NamedAlgorithm> all(All.begin(), All.end());
    std::erase_if(all, [](const NamedAlgorithm& algorithm) { return algorithm.only_equal_blocks; });
    return all;
  }();
  return able;
}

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
    case gatherv: return for_v_form<gathers>();
    case scatter: return scatters;
    case scatterv: return for_v_form<scatters>();
    case allgather:
    case allgatherv: return allgathers;
    case alltoall: return alltoalls;
    case alltoallv:
    case alltoallw: return for_v_form<alltoalls>();
    case reduce_scatter:
    case reduce_scatter_block: return reduce_scatters;
  }
  return {};
}

}  // namespace fabrisim
