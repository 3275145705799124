#pragma once

#include <optional>

#include "models/node/endpoint.hpp"
#include "models/node/executor.hpp"
#include "models/node/node_flows.hpp"
#include "models/placement/slots.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

/// What joins the devices inside each node of a job. Whatever moves data in a node asks this class how long that takes,
/// so it alone knows the node's inner shape.
///
/// Cores lie in cache groups, NUMA domains and sockets, which set their distance. Their copies share the memory and the
/// link between sockets with the NICs' traffic, which also takes each NIC's link to the host, and a domain's or a
/// GPU's. GPUs have a link for each ordered pair, and a limit on all that leaves or enters one. The figures are the
/// machine file's `node`, `nic` and `gpu` sections, and a resource that it does not name limits nothing.
///
/// Limits: a cache holds the first share of any working set, whatever came before. Copies between a GPU and the host do
/// not contend. Jobs do not share a node's resources.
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
  void start_copy(NodeId node, const MemoryCopy& copy, Callback done);
  /// Whether the NICs' traffic loads the node, so that `start_dma` has a use.
  [[nodiscard]] bool limits_dma() const { return context_.machine.nic.host_bandwidth || node_.io_bandwidth; }
  /// Starts a NIC's reading of a device's memory, or its writing there. `done` is called from a later event.
  void start_dma(const Endpoint& at, bool reads, Bytes bytes, Callback done);

  /// A copy that, when it is alone, runs at `rate` in place of `node.copy_bandwidth`.
  [[nodiscard]] MemoryCopy copy_at(Bytes bytes, const std::optional<Bandwidth>& rate) const {
    return rate && !bytes.zero() ? copy_at_other_rate(bytes, *rate) : copy_within(bytes, bytes * 2);
  }
  /// A core's copy of its own data, while it works on so much in all.
  [[nodiscard]] MemoryCopy copy_within(Bytes bytes, Bytes working_set) const {
    return node_.cache.zero() || bytes.zero() ? MemoryCopy{bytes}
                                              : copy_with_cache(bytes, working_set, node_.cache_bandwidth);
  }
  /// A copy of what another rank of the node has written. `rate` holds unless their distance has one of its own.
  [[nodiscard]] MemoryCopy copy_between(RankId writer, RankId reader, Bytes bytes,
                                        const std::optional<Bandwidth>& rate = {}) const;
  /// Those of the bytes that have to come from memory. None if the node's caches are not described.
  [[nodiscard]] Bytes misses(Bytes bytes, Bytes working_set) const;

  /// Of a copy between a GPU and host memory, in either direction.
  [[nodiscard]] Time staging_time(Bytes bytes) const { return gpu_.host_copy(bytes); }
  /// The same by the core's own loads or stores, where it can reach GPU memory and that is quicker.
  [[nodiscard]] Time mapped_time(Bytes bytes, bool reads) const;
  /// What it adds to a message that the rank's NIC reads or writes GPU memory, in place of the host's.
  [[nodiscard]] Time gpu_direct_latency(RankId rank) const {
    return gpu_.nic_latency + (placement_[rank].nic_is_near_gpu ? Time() : gpu_.far_nic_latency);
  }

 private:
  [[nodiscard]] CoreDistance distance(RankId rank, RankId other) const {
    return is_flat_ ? CoreDistance::same_domain : node_.distance(placement_[rank].core, placement_[other].core);
  }
  [[nodiscard]] MemoryCopy copy_at_other_rate(Bytes bytes, Bandwidth rate) const;
  [[nodiscard]] MemoryCopy copy_with_cache(Bytes bytes, Bytes working_set, Bandwidth rate) const;
  Time start_gpu_copy(const Endpoint& from, const Endpoint& to, Bytes bytes);
  /// Occupies a resource that serves one at a time, and returns when it is free again.
  Time occupy(NodeId node, std::uint32_t resource, Time earliest, Time duration);

  const Context& context_;
  const NodeSpec& node_;
  const GpuSpec& gpu_;
  const Placement& placement_;
  bool is_flat_;
  NodeFlows flows_;
  NodeFlows::Resource memory_;
  NodeFlows::Resource domain_;
  NodeFlows::Resource socket_link_ = NodeFlows::unlimited;
  /// The first of one for each NIC and each NUMA domain, and of two for each GPU.
  NodeFlows::Resource nic_links_ = NodeFlows::unlimited;
  NodeFlows::Resource domain_links_ = NodeFlows::unlimited;
  NodeFlows::Resource gpu_links_ = NodeFlows::unlimited;
  HashMap<Time> free_at_;
};

}  // namespace fabrisim
