#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "models/topology/topology.hpp"

namespace fabrisim {

/// Expands a Slurm host list such as "r[0-1]n[08-10],login". Throws InputError without a place.
std::vector<std::string> expand_host_list(std::string_view list);

/// Looks up a machine's hosts. It keeps its tables, since a job log has a list for each job.
class HostNames {
 public:
  explicit HostNames(const Topology& topology) : topology_(topology) {}

  /// The nodes of a host list, in its order. On a machine without host names, plain numbers and ranges will do too.
  /// An unknown or repeated host is an InputError without a place.
  std::vector<NodeId> nodes_in(std::string_view list);

 private:
  const Topology& topology_;
  std::unordered_map<std::string, NodeId> by_name_;
  std::unordered_map<std::string, NodeId> by_number_;
};

/// The first few of the nodes' names.
std::string some_node_names(const Topology& topology, std::span<const NodeId> nodes);

}  // namespace fabrisim
