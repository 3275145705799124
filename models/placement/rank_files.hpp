#pragma once

#include <functional>

#include "models/placement/rank_order.hpp"
#include "models/placement/slots.hpp"

/// The files by which launchers and libraries place ranks. A fault is an InputError that names the line.
namespace fabrisim {

/// Whether the text names a file that chooses the nodes too: a Blue Gene map, a Slurm host file or an Open MPI rank
/// file.
bool is_map_file(const Topology& topology, const std::string& text);
/// Gives the job's first so many nodes, for a rank file that names them by number.
using Allocation = std::function<std::vector<NodeId>(std::uint32_t nodes)>;
RankMap read_map_file(const Topology& topology, const NodeSpec& spec, const std::string& path, JobSize size,
                      const Allocation& allocation);

/// The ranks of an MPICH_RANK_ORDER file, in the order in which they fill the nodes.
std::vector<RankId> read_rank_order(const std::string& path, std::uint32_t ranks);

/// A launcher's file for ranks that fill `nodes` in that order.
std::string rank_file_text(RankFile format, const Machine& machine, const std::vector<RankId>& order,
                           const std::vector<NodeId>& nodes, std::uint32_t ranks_per_node);

}  // namespace fabrisim
