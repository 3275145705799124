#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/topology/topology.hpp"

namespace fabrisim {

/// Expands a Slurm host list such as "r[0-1]n[08-10],login". Throws InputError without a place.
std::vector<std::string> expand_host_list(std::string_view list);

/// The nodes of a host list, in its order. On a machine without host names, plain numbers and ranges will do too.
/// An unknown or repeated host is an InputError without a place.
std::vector<NodeId> nodes_in_host_list(const Topology& topology, std::string_view list);

/// The first few of the nodes' names.
std::string some_node_names(const Topology& topology, std::span<const NodeId> nodes);

}  // namespace fabrisim
