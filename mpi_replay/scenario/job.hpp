#pragma once

#include "models/machine/machine.hpp"
#include "models/placement/slots.hpp"
#include "mpi_replay/trace/workload.hpp"

namespace fabrisim {

/// What the user said about where ranks go.
struct JobChoice {
  /// 0 for the default.
  std::uint32_t ranks_per_node = 0;
  /// `Setup` replaces an empty one with the library's.
  std::string placement = "block";
  std::string allocation = "first";
  std::uint64_t seed = 1;
  NicChoice nics{};
  /// With the placement `block`: if given, ranks fill the nodes in this order.
  std::vector<RankId> order{};
  /// The job's buffers are on GPUs, whatever the workload says.
  bool on_gpus = false;
};

/// Where a workload's ranks are, and why there.
struct Job {
  Placement placement;
  /// Those that hold a rank, in order.
  std::vector<NodeId> nodes;
  std::uint32_t ranks_per_node = 0;
  /// Why that many ranks a node.
  std::string reason;
};

/// Ranks a node where the user names none: one for each GPU if the buffers are there, else `preferred`, or with 0 one
/// for each core. It is never more than the cores.
std::uint32_t default_ranks_per_node(const Machine& machine, bool on_gpus, std::uint32_t preferred = 0);

/// How many nodes `place_job` would ask for.
std::uint32_t nodes_needed(const Machine& machine, const WorkloadInfo& workload, const JobChoice& choice);

/// Places a job on nodes that are not `taken`.
Job place_job(const Machine& machine, const WorkloadInfo& workload, const JobChoice& choice,
              std::span<const NodeId> taken = {});

/// The machine's nodes that are not `taken`, in order.
std::vector<NodeId> free_nodes(const Machine& machine, std::span<const NodeId> taken);

}  // namespace fabrisim
