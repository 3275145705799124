#pragma once

#include <optional>

#include "models/node/endpoint.hpp"
#include "models/node/executor.hpp"
#include "models/node/memory.hpp"
#include "models/placement/slots.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

/// What joins the devices inside each node of a job: memory, GPU links, and the ways from a GPU to the host and to a
/// NIC. Whatever moves data in a node asks this class how long that takes, so it alone knows the node's inner shape.
///
/// That shape is flat. Any two cores are `node.latency` apart, all their copies share one memory, and each ordered pair
/// of GPUs has a link of its own. The figures are the machine file's `node` and `gpu` sections.
///
/// Limits: there are no caches or sockets. NICs and GPUs take none of the memory's bandwidth, copies between a GPU and
/// the host do not contend, and nothing limits the sum of what leaves a GPU. Jobs do not share a node's resources.
class NodeResources : public Pinned {
 public:
  NodeResources(const Context& context, const Placement& placement);

  /// When a transfer within a node arrives, and what the critical path owes that time to.
  struct Arrival {
    Time time;
    Cause cause;
  };
  /// Starts a transfer between two devices of one node. A GPU link moves its bytes after those that it was given
  /// before, and between a GPU and the host they take the `staging_time`. Between cores only a notification travels,
  /// and the library copies the data with tasks.
  Arrival start_transfer(const Endpoint& from, const Endpoint& to, Bytes bytes);

  /// Starts a core's copy in host memory. `done` is called from a later event.
  void start_copy(NodeId node, const MemoryCopy& copy, Callback done) {
    (copy.from_one_domain ? domain_ : memory_).copy(node, copy.bytes, done);
  }
  /// A copy that, when it is alone, runs at `rate` in place of `node.copy_bandwidth`.
  [[nodiscard]] MemoryCopy copy_at(Bytes bytes, const std::optional<Bandwidth>& rate) const {
    return rate ? copy_at_other_rate(bytes, *rate) : MemoryCopy{bytes};
  }

  /// Of a copy between a GPU and host memory, in either direction.
  [[nodiscard]] Time staging_time(Bytes bytes) const { return gpu_.host_copy(bytes); }
  /// What it adds to a message that the rank's NIC reads or writes GPU memory, in place of the host's.
  [[nodiscard]] Time gpu_direct_latency(RankId rank) const {
    return placement_[rank].nic_is_near_gpu ? Time() : gpu_.far_nic_latency;
  }

 private:
  [[nodiscard]] MemoryCopy copy_at_other_rate(Bytes bytes, Bandwidth rate) const;

  const Engine& engine_;
  const NodeSpec& node_;
  const GpuSpec& gpu_;
  const Placement& placement_;
  Memory memory_;
  Memory domain_;
  HashMap<Time> gpu_link_free_at_;  // by node and pair of GPUs
};

}  // namespace fabrisim
