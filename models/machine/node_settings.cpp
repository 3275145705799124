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

std::optional<Bandwidth> optional_bandwidth(Settings& settings, const Parameter& key) {
  return settings.has(key) ? std::optional(settings.bandwidth(key)) : std::nullopt;
}

Time time_or(Settings& settings, const Parameter& key, Time otherwise = {}) {
  return settings.has(key) ? settings.time(key) : otherwise;
}

/// `exists` says whether the node has two such cores, and `count_key` is what decides that.
CorePath read_core_path(Settings& settings, const std::string& name, const CorePath& otherwise, bool exists,
                        const std::string& count_key) {
  const Parameter latency{fmt::format("node.{}.latency", name), "", "in place of node.latency, between such cores"};
  const Parameter bandwidth{fmt::format("node.{}.bandwidth", name), "", "at which one copies what the other wrote"};
  for (const Parameter& key : {latency, bandwidth}) settings.applies(key, exists, count_key);
  return {time_or(settings, latency, otherwise.latency),
          settings.has(bandwidth) ? settings.bandwidth(bandwidth) : otherwise.bandwidth};
}

void read_core_graph(Settings& settings, NodeSpec& node) {
  const Parameter sockets{"node.sockets", "", "by default 1"};
  if (settings.has(sockets)) node.sockets = settings.count(sockets, {1, 1024});
  const Parameter groups{"node.cache_groups", "", "groups of cores that share a cache; by default none"};
  if (settings.has(groups)) node.cache_groups = settings.count(groups, {0, 32'768});
  const CorePath usual{node.latency};
  const CorePath in_socket =
      read_core_path(settings, "other_domain", usual, node.numa_domains > node.sockets, "node.numa_domains");
  node.paths = {read_core_path(settings, "same_cache", usual, node.cache_groups > 0, groups.key), usual, in_socket,
                read_core_path(settings, "other_socket", in_socket, node.sockets > 1, sockets.key)};
  const Parameter link{"node.socket_bandwidth", "", "of all copies between sockets together"};
  node.socket_bandwidth = optional_bandwidth(settings, link);
  if (node.socket_bandwidth && node.sockets == 1) settings.warn_unused(link.key, sockets.key);
  const Parameter rate{"node.message_rate", "", "of all messages between NUMA domains together"};
  if (settings.has(rate)) node.message_rate = settings.rate(rate);
  if (settings.has(rate) && node.numa_domains == 1 && node.sockets == 1)
    settings.warn_unused(rate.key, "node.numa_domains");
  node.io_bandwidth =
      optional_bandwidth(settings, {"node.io_bandwidth", "", "of what NICs read and write in one NUMA domain"});
  node.packs_ranks = settings.choice({"node.binding", "spread", "ranks lie evenly over the cores, or on the first"},
                                     {"spread", "packed"}) == 1;
}

void read_cache(Settings& settings, NodeSpec& node) {
  const Parameter size{"node.cache", "", "for each core; a copy of what fits there takes no memory bandwidth"};
  const Parameter speed{"node.cache_bandwidth", "", "of such a copy; by default node.copy_bandwidth"};
  if (settings.has(size)) node.cache = settings.bytes(size);
  node.cache_bandwidth = optional_bandwidth(settings, speed).value_or(node.copy_bandwidth);
  if (settings.has(speed) && node.cache.zero()) settings.warn_unused(speed.key, size.key);
}

void read_gpu_links(Settings& settings, GpuSpec& gpu) {
  gpu.switched = settings.flag({"gpu.switched", "false", "its links lead to switches, such as NVSwitch"});
  const double peers = gpu.switched ? 1 : std::max(gpu.count, 2U) - 1;
  gpu.link_bandwidth = optional_bandwidth(settings, {"gpu.link_bandwidth", "",
                                                     "of all its links together; by default a link to each peer"})
                           .value_or(Bandwidth{peers * gpu.peer_bandwidth.bytes_per_s});
  const Parameter domain{"gpu.domain_nodes", "1", "so many consecutive nodes share those switches, for NCCL"};
  gpu.domain_nodes = settings.count(domain, {1, 4096});
  if (gpu.domain_nodes > 1 && !gpu.switched) settings.refuse(domain.key, "needs gpu.switched");
}

void read_gpu_speed(Settings& settings, GpuSpec& gpu) {
  gpu.architecture = static_cast<GpuArchitecture>(settings.choice(
      {"gpu.architecture", "ampere", "decides NCCL's choices"}, {"ampere", "hopper", "blackwell", "cdna"}));
  if (const Parameter peak{"gpu.teraflops", "", "its peak in dense 16-bit matrix products"}; settings.has(peak))
    gpu.flops = {1e12 * settings.number(peak, {0.001, 1e9})};
  gpu.efficiency =
      settings.number({"gpu.efficiency", "75%", "the share of that peak which large products reach"}, {0.001, 1});
  gpu.memory =
      settings.bytes({"gpu.memory", "80 GiB", "for `train`"}, {mebibytes(1), mebibytes(std::int64_t{1} << 30)});
  gpu.memory_bandwidth = settings.bandwidth({"gpu.memory_bandwidth", "2000 GB/s", "of that memory"});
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
  const Parameter domains{"node.numa_domains", "", "by default 1"};
  if (settings.has(domains)) node.numa_domains = settings.count(domains, {1, 1024});
  const Parameter domain{
      "node.domain_bandwidth", "",
      "of a `shared-memory` collective's reads from one rank; by default a NUMA domain's share of the memory's"};
  node.domain_bandwidth = settings.has(domain) ? settings.bandwidth(domain)
                                               : Bandwidth{node.memory_bandwidth.bytes_per_s / node.numa_domains};
  node.nic_of_domain = read_nearest_nics(settings, {"node.nic_of_domain", "", "the NIC nearest each NUMA domain"},
                                         domains.key, node.numa_domains, most_nics(wiring));
  read_core_graph(settings, node);
  read_cache(settings, node);
  node.noise = time_or(settings, {"node.noise", "", "the mean of a random delay to each piece of the library's work"});
  return node;
}

NicSpec read_nic(Settings& settings) {
  NicSpec nic{settings.time({"nic.latency", "300 ns", "from host to wire, and again from wire to host"}),
              settings.rate({"nic.message_rate", "100 M/s", "messages that a NIC can send, and can receive"}),
              settings.count({"nic.injection_queues", "1", "a message joins that of its first link"}, {1, 32})};
  const auto size = [&](const Parameter& key) { return settings.has(key) ? settings.bytes(key) : Bytes(); };
  nic.inline_send = size({"nic.inline_send", "", "the largest message, with its header, that needs no fetch"});
  nic.fetch_latency = time_or(settings, {"nic.fetch_latency", "", "added to each larger message"});
  nic.inline_receive = size({"nic.inline_receive", "", "the largest message, with its header, that needs no DMA"});
  nic.dma_overhead = time_or(settings, {"nic.dma_overhead", "", "for which each larger message occupies a NIC"});
  nic.dma_bandwidth =
      optional_bandwidth(settings, {"nic.dma_bandwidth", "", "at which a NIC stores such a message's first packet"});
  nic.host_latency =
      time_or(settings, {"nic.host_latency", "", "added to a message unless the NIC starts it by itself"});
  nic.host_bandwidth =
      optional_bandwidth(settings, {"nic.host_bandwidth", "", "of its link to the host, both ways together"});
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
  gpu.twin_bandwidth =
      optional_bandwidth(settings, {"gpu.twin_bandwidth", "", "between GPUs 0 and 1, 2 and 3, and so on"});
  gpu.total_bandwidth = optional_bandwidth(
      settings, {"gpu.total_bandwidth", "", "of all copies that leave a GPU, or enter it; twins aside"});
  gpu.nic_latency =
      time_or(settings, {"gpu.nic_latency", "", "added at each end where a NIC reads or writes GPU memory"});
  gpu.is_behind_host =
      settings.flag({"gpu.behind_host", "false", "NICs reach it through the host, within node.io_bandwidth"});
  gpu.mapped_latency = time_or(settings, {"gpu.mapped_latency", "", "of a core's own access to GPU memory"});
  gpu.mapped_bandwidth =
      optional_bandwidth(settings, {"gpu.mapped_bandwidth", "", "of its reading there; without this it cannot"});
  read_gpu_links(settings, gpu);
  // Through switches, a GPU's copies to all its peers share its links.
  if (gpu.link_bandwidth.bytes_per_s < (gpu.count - 1.0) * gpu.peer_bandwidth.bytes_per_s)
    gpu.total_bandwidth = std::min(gpu.total_bandwidth.value_or(gpu.link_bandwidth), gpu.link_bandwidth);
  read_gpu_speed(settings, gpu);
  return gpu;
}

}  // namespace fabrisim
