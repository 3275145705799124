#include "models/machine/node_settings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fabrisim {
namespace {

/// A list that a base left behind no longer fits once the counts are overridden, and gives way to equal blocks.
std::vector<std::uint32_t> read_nearest_nics(Settings& settings, const Parameter& key, const std::string& count_key,
                                             std::uint32_t count, std::uint32_t nics) {
  if (!settings.has(key)) return {};
  std::vector<std::uint32_t> nearest = settings.counts(key, {0, 63});
  if (nearest.size() == count && *std::max_element(nearest.begin(), nearest.end()) < nics) return nearest;
  const bool left_behind = !settings.set_with(key.key, count_key) || !settings.set_with(key.key, "node.nics") ||
                           !settings.set_with(key.key, "topology.kind");
  if (left_behind) return {};
  settings.refuse(key.key, fmt::format("needs {} values from 0 to {}", count, nics - 1));
}

std::uint32_t most_nics(const Wiring& wiring) {
  std::uint32_t most = 0;
  for (NodeId node = 0; node < wiring.nodes(); ++node) most = std::max(most, wiring.nics_of(node));
  return most;
}

}  // namespace

NodeSpec read_node(Settings& settings, const Wiring& wiring) {
  NodeSpec node{settings.count({"node.cores", "64", "the most ranks that a node holds"}, {1, 65536}),
                settings.rate({"node.flops", "10 G/s", "a core's speed, for traces that count operations"}),
                settings.time({"node.latency", "200 ns", "of a message within a node"}),
                settings.bandwidth({"node.copy_bandwidth", "10 GB/s", "of one core's copy"}),
                settings.bandwidth({"node.memory_bandwidth", "100 GB/s", "of all of a node's copies together"})};
  const Parameter instructions{"node.instruction_rate", "", "a core's speed in library code; by default node.flops"};
  node.instruction_rate = settings.has(instructions) ? settings.rate(instructions) : node.flops;
  if (const Parameter memory{"node.memory", "", "for `tune thresholds`; by default 128 GiB"}; settings.has(memory))
    node.memory = settings.bytes(memory, {mebibytes(1), mebibytes(std::int64_t{1} << 30)});
  const Parameter domains{"node.numa_domains", "", "a node's ranks are spread evenly over these; by default 1"};
  if (settings.has(domains)) node.numa_domains = settings.count(domains, {1, 1024});
  const Parameter domain{
      "node.domain_bandwidth", "",
      "of a `shared-memory` collective's reads from one rank; by default a NUMA domain's share of the memory's"};
  node.domain_bandwidth = settings.has(domain) ? settings.bandwidth(domain)
                                               : Bandwidth{node.memory_bandwidth.bytes_per_s / node.numa_domains};
  node.nic_of_domain = read_nearest_nics(settings, {"node.nic_of_domain", "", "the NIC nearest each NUMA domain"},
                                         domains.key, node.numa_domains, most_nics(wiring));
  return node;
}

NicSpec read_nic(Settings& settings) {
  NicSpec nic{settings.time({"nic.latency", "300 ns", "from host to wire, and again from wire to host"}),
              settings.rate({"nic.message_rate", "100 M/s", "messages that a NIC can send, and can receive"}),
              settings.count({"nic.injection_queues", "1", "a message joins that of its first link"}, {1, 32})};
  const auto size = [&](const Parameter& key) { return settings.has(key) ? settings.bytes(key) : Bytes(); };
  const auto time = [&](const Parameter& key) { return settings.has(key) ? settings.time(key) : Time(); };
  nic.inline_send = size({"nic.inline_send", "", "the largest message, with its header, that needs no fetch"});
  nic.fetch_latency = time({"nic.fetch_latency", "", "added to each larger message"});
  nic.inline_receive = size({"nic.inline_receive", "", "the largest message, with its header, that needs no DMA"});
  nic.dma_overhead = time({"nic.dma_overhead", "", "for which each larger message occupies a NIC"});
  if (const Parameter key{"nic.dma_bandwidth", "", "at which a NIC stores such a message's first packet"};
      settings.has(key))
    nic.dma_bandwidth = settings.bandwidth(key);
  return nic;
}

GpuSpec read_gpus(Settings& settings, const Wiring& wiring) {
  const Parameter count{"gpu.count", "", "GPUs in a node"};
  if (!settings.has(count) && settings.names_in("gpu").empty()) return {};
  GpuSpec gpu{settings.count(count, {0, 64})};
  if (settings.has({"gpu.nic_of_gpu", "", "the NIC nearest each GPU"}) && gpu.count > 0) {
    gpu.nic_of_gpu = read_nearest_nics(settings, {"gpu.nic_of_gpu", "", ""}, count.key, gpu.count, most_nics(wiring));
  }
  gpu.peer_bandwidth = settings.bandwidth({"gpu.peer_bandwidth", "50 GB/s", "of a copy to another GPU of the node"});
  gpu.host_bandwidth = settings.bandwidth({"gpu.host_bandwidth", "25 GB/s", "of a copy to or from the host"});
  gpu.reduction_bandwidth =
      settings.bandwidth({"gpu.reduction_bandwidth", "200 GB/s", "of a kernel that reduces received data"});
  gpu.copy_latency = settings.time({"gpu.copy_latency", "1.5 us", "to start either copy"});
  gpu.far_nic_latency =
      settings.time({"gpu.far_nic_latency", "500 ns", "added when a GPU uses a NIC that is not its nearest"});
  gpu.launch = settings.time({"gpu.launch", "2.6 us", "a kernel launch from an idle stream"});
  gpu.queued_launch = settings.time({"gpu.queued_launch", "0.9 us", "a launch queued behind other work"});
  gpu.synchronize = settings.time({"gpu.synchronize", "4.1 us", "for the host to see a kernel end"});
  gpu.trigger = settings.time({"gpu.trigger", "150 ns", "for a GPU to start a prepared message, or to see it end"});
  return gpu;
}

}  // namespace fabrisim
