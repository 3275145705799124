#include "models/node/node_resources.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace fabrisim {
namespace {

constexpr std::uint32_t most_nics_in_node = 64;

// The resources that serve one at a time: the links from GPU to GPU, where `all_gpus` stands for a GPU's total.
constexpr std::uint32_t all_gpus = 255;
constexpr std::uint32_t gpu_link(std::uint32_t from, std::uint32_t to) { return from * 256 + to; }
constexpr std::uint32_t between_domains = gpu_link(all_gpus, all_gpus);

}  // namespace

NodeResources::NodeResources(const Context& context, const Placement& placement)
    : context_(context),
      node_(context.machine.node),
      gpu_(context.machine.gpu),
      placement_(placement),
      is_flat_(node_.sockets == 1 && node_.numa_domains == 1 && node_.cache_groups == 0),
      flows_(context),
      memory_(flows_.add_resources(node_.memory_bandwidth)),
      domain_(flows_.add_resources(node_.domain_bandwidth)) {
  if (node_.socket_bandwidth) socket_link_ = flows_.add_resources(*node_.socket_bandwidth);
  if (!limits_dma()) return;
  const Bandwidth any{std::numeric_limits<double>::infinity()};
  nic_links_ = flows_.add_resources(context.machine.nic.host_bandwidth.value_or(any), most_nics_in_node);
  domain_links_ = flows_.add_resources(node_.io_bandwidth.value_or(any), node_.numa_domains);
  gpu_links_ = flows_.add_resources(gpu_.host_bandwidth, 2 * gpu_.count);
}

Time NodeResources::occupy(NodeId node, std::uint32_t resource, Time earliest, Time duration) {
  Time& free_at = free_at_[pack(node, resource)];
  return free_at = std::max(free_at, earliest) + duration;
}

Time NodeResources::start_gpu_copy(const Endpoint& from, const Endpoint& to, Bytes bytes) {
  const std::uint32_t source = placement_[from.rank].gpu;
  const std::uint32_t target = placement_[to.rank].gpu;
  const auto take = [&](std::uint32_t link, Bandwidth rate) {
    return occupy(from.node, link, context_.engine.now() + gpu_.copy_latency, bytes / rate);
  };
  if (gpu_.twin_bandwidth && source / 2 == target / 2) return take(gpu_link(source, target), *gpu_.twin_bandwidth);
  const Time end = take(gpu_link(source, target), gpu_.peer_bandwidth);
  if (!gpu_.total_bandwidth) return end;
  return std::max({end, take(gpu_link(source, all_gpus), *gpu_.total_bandwidth),
                   take(gpu_link(all_gpus, target), *gpu_.total_bandwidth)});
}

NodeResources::Arrival NodeResources::start_transfer(const Endpoint& from, const Endpoint& to, Bytes bytes) {
  Time now = context_.engine.now();
  if (from.device != to.device) return {now + staging_time(bytes), Cause::copies};
  if (from.device == Device::gpu) return {start_gpu_copy(from, to, bytes), Cause::copies};
  const CoreDistance apart = distance(from.rank, to.rank);
  if (node_.message_rate && apart > CoreDistance::same_domain)
    now = occupy(from.node, between_domains, now, node_.message_rate->time_for(1));
  return {now + node_.paths[static_cast<std::size_t>(apart)].latency, Cause::distance};
}

void NodeResources::start_copy(NodeId node, const MemoryCopy& copy, Callback done) {
  flows_.start(node,
               {node_.copy_bandwidth,
                {copy.from_one_domain ? domain_ : memory_, copy.crosses_sockets ? socket_link_ : NodeFlows::unlimited}},
               copy.bytes, done);
}

void NodeResources::start_dma(const Endpoint& at, bool reads, Bytes bytes, Callback done) {
  using Resource = NodeFlows::Resource;
  const Wiring& wiring = context_.wiring;
  const auto nic = static_cast<Resource>(nic_links_ + (at.nic - wiring.first_nic(at.node)) % most_nics_in_node);
  const RankSlot slot = placement_[at.rank];
  const auto domain = static_cast<Resource>(domain_links_ + node_.domain_of(slot.core));
  NodeFlows::Way way{context_.machine.link_at(wiring.port_of_nic(at.nic)).bandwidth, {nic, domain, memory_}};
  if (at.device == Device::gpu) {
    way.resources = {nic, gpu_.is_behind_host ? domain : NodeFlows::unlimited,
                     static_cast<Resource>(gpu_links_ + 2 * slot.gpu + (reads ? 0 : 1))};
  }
  flows_.start(at.node, way, bytes, done);
}

MemoryCopy NodeResources::copy_at_other_rate(Bytes bytes, Bandwidth rate) const {
  if (!node_.cache.zero()) return copy_with_cache(bytes, bytes * 2, rate);
  const double stall_s = 1 / rate.bytes_per_s - 1 / node_.copy_bandwidth.bytes_per_s;
  if (stall_s >= 0) return {.bytes = bytes, .stall_ps = static_cast<float>(1e12 * stall_s * bytes.real())};
  // A copy that stays in the cache is quicker than the core's, and loads the memory that much less.
  return {Bytes(std::llround(bytes.real() * node_.copy_bandwidth.bytes_per_s / rate.bytes_per_s))};
}

Bytes NodeResources::misses(Bytes bytes, Bytes working_set) const {
  if (node_.cache.zero() || working_set <= node_.cache) return {};
  return Bytes(std::llround(bytes.real() * (1 - node_.cache.real() / working_set.real())));
}

// What misses the cache is no quicker than the core's copy from memory.
MemoryCopy NodeResources::copy_with_cache(Bytes bytes, Bytes working_set, Bandwidth rate) const {
  const Bytes missed = misses(bytes, working_set);
  const double slower_s = std::max(0.0, 1 / rate.bytes_per_s - 1 / node_.copy_bandwidth.bytes_per_s);
  const double stall_s = (bytes - missed).real() / rate.bytes_per_s + missed.real() * slower_s;
  return {.bytes = missed, .stall_ps = static_cast<float>(1e12 * stall_s)};
}

MemoryCopy NodeResources::copy_between(RankId writer, RankId reader, Bytes bytes,
                                       const std::optional<Bandwidth>& rate) const {
  const CoreDistance apart = distance(writer, reader);
  const std::optional<Bandwidth>& own = node_.paths[static_cast<std::size_t>(apart)].bandwidth;
  const MemoryCopy copy = copy_at(bytes, own ? own : rate);
  if (apart != CoreDistance::other_socket || socket_link_ == NodeFlows::unlimited) return copy;
  // All of it crosses that link, whichever cache it is in.
  const double moved_ps = 1e12 * (bytes - copy.bytes).real() / node_.copy_bandwidth.bytes_per_s;
  return {
      .bytes = bytes, .crosses_sockets = true, .stall_ps = static_cast<float>(std::max(0.0, copy.stall_ps - moved_ps))};
}

Time NodeResources::mapped_time(Bytes bytes, bool reads) const {
  if (!gpu_.mapped_bandwidth) return staging_time(bytes);
  const Bandwidth rate = reads ? *gpu_.mapped_bandwidth : std::max(*gpu_.mapped_bandwidth, gpu_.host_bandwidth);
  // A fit may find small copies quicker than the GPU's link, but none has shown that for large ones.
  const Bytes first = std::min(bytes, kibibytes(256));
  return std::min(staging_time(bytes),
                  gpu_.mapped_latency + first / rate + (bytes - first) / std::min(rate, gpu_.host_bandwidth));
}

}  // namespace fabrisim
