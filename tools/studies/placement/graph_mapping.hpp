#pragma once

#include "mpi_replay/scenario/job.hpp"
#include "protocols/message_statistics.hpp"

namespace fabrisim {

/// Who talks to whom, without direction. Each rank's neighbours are listed with what they exchange.
using TrafficGraph = std::vector<std::vector<std::pair<RankId, double>>>;

/// A message weighs its bytes, and `for_message` more.
TrafficGraph graph_of(const std::vector<Traffic>& traffic, std::uint32_t ranks, Bytes for_message);

/// The order in which ranks should fill the `nodes`. It halves the nodes along the topology and the graph with METIS,
/// again and again, and then swaps whole nodes while that shortens the traffic's routes.
std::vector<RankId> map_graph(const TrafficGraph& graph, const Machine& machine, const std::vector<NodeId>& nodes,
                              std::uint32_t ranks_per_node, int seed);

}  // namespace fabrisim
