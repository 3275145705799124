#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "tools/calibration/curve_kinds.hpp"
#include "tools/calibration/unknowns.hpp"

namespace fabrisim {
namespace {

bool uses_memory(const Curve& curve) { return curve.within_nodes || curve.most_on_a_node > 1; }
bool loads_nics(const Curve& curve) { return curve.between_nodes && (curve.is_stream() || curve.most_on_a_node > 1); }
bool reduces(const Curve& curve) { return curve.pattern == Pattern::collective && is_reduction(curve.collective); }
bool reduces_locally(const Curve& curve) { return reduces(curve) && curve.within_nodes; }
bool makes_requests(const Curve& curve) {
  return curve.pattern != Pattern::collective && curve.pattern != Pattern::ping_pong;
}
bool sends_both_ways(const Curve& curve) { return curve.pattern == Pattern::ping_ping && !curve.send_blocks; }
bool packs(const Curve& curve) {
  return curve.pattern == Pattern::collective && curve.collective == Collective::alltoall;
}

bool is_of_pairs(const Curve& curve) { return curve.is_of_pairs(); }
bool is_remote_collective(const Curve& curve) { return is_collective(curve) && curve.between_nodes; }
bool has_many_ranks(const Curve& curve) { return is_collective(curve) && curve.ranks >= 8; }
bool on_host(const Curve& curve) { return !curve.on_gpus; }
bool on_gpus(const Curve& curve) { return curve.on_gpus; }
bool on_local_gpus(const Curve& curve) { return curve.on_gpus && curve.within_nodes; }
bool on_remote_gpus(const Curve& curve) { return curve.on_gpus && curve.between_nodes; }
bool is_gpu_collective(const Curve& curve) { return curve.on_gpus && is_collective(curve); }
bool reduces_on_gpus(const Curve& curve) { return curve.on_gpus && reduces(curve); }
bool copies_on_host(const Curve& curve) { return uses_memory(curve) || is_collective(curve); }
bool moves_both_ways(const Curve& curve) {
  return curve.between_nodes && curve.pattern != Pattern::ping_pong && curve.pattern != Pattern::stream;
}

constexpr Evidence small{.most = kibibytes(16)};
constexpr Evidence large{.least = kibibytes(4)};
constexpr Evidence very_large{.least = kibibytes(256)};

void add_costs_of_collectives(std::vector<Unknown>& all) {
  const Evidence few_bytes{.most = kibibytes(16), .both_paths = true};
  const Evidence many_bytes{.least = kibibytes(256), .both_paths = true, .curve = on_host};
  all.insert(all.end(), {{"mpi.collective.call_overhead", "ns", 200, is_collective, few_bytes},
                         {"mpi.collective.message_overhead", "ns", 100, is_collective, few_bytes},
                         {"mpi.collective.pack_setup", "ns", 200, packs, few_bytes},
                         {"mpi.collective.work_buffer_bandwidth", "GB/s", 20, reduces, many_bytes},
                         {"mpi.collective.registration_bandwidth", "GB/s", 50, is_remote_collective, many_bytes},
                         {"node.noise", "ns", 20, any_curve, {Bytes(), kibibytes(1), true, has_many_ranks}}});
}

void add_costs_of_gpus(std::vector<Unknown>& all) {
  all.insert(all.end(), {{"gpu.copy_latency", "ns", 5000, on_gpus, small},
                         {"gpu.mapped_latency", "ns", 300, on_gpus, small},
                         {"gpu.mapped_bandwidth", "GB/s", 2, on_gpus, small},
                         {"gpu.nic_latency", "ns", 300, on_remote_gpus, small},
                         {"gpu.host_bandwidth", "GB/s", 25, on_gpus, very_large},
                         {"gpu.peer_bandwidth", "GB/s", 50, on_local_gpus, very_large},
                         {"mpi.gpu.staging_buffer_bandwidth", "GB/s", 10, reduces_on_gpus, large},
                         {"mpi.gpu.ipc_overhead", "ns", 3000, on_local_gpus, large},
                         {"mpi.gpu.reduction_overhead", "ns", 10'000, reduces_on_gpus, very_large}});
}

void add_paths_in_node(std::vector<Unknown>& all, const NodeSpec& node, const std::vector<Curve>& curves) {
  using enum CoreDistance;
  for (const auto& [distance, name, exists] : {std::tuple(same_cache, "same_cache", node.cache_groups > 0),
                                               {same_socket, "other_domain", node.numa_domains > node.sockets},
                                               {other_socket, "other_socket", node.sockets > 1}}) {
    const bool is_measured = std::ranges::count(curves, std::optional(distance), &Curve::distance) > 0;
    // Ranks that are spread over a node are mostly as far apart as they can be.
    const bool is_usual = !node.packs_ranks && distance == node.distance(0, node.cores - 1);
    if (exists && is_measured) all.push_back({fmt::format("node.{}.latency", name), "ns", 200, shares_nodes, small});
    if (exists && (is_measured || (is_usual && !node.cache.zero())))
      all.push_back({fmt::format("node.{}.bandwidth", name), "GB/s", 15, shares_nodes, large});
  }
  if (!node.cache.zero()) all.push_back({"node.cache_bandwidth", "GB/s", 25, copies_on_host, large});
}

}  // namespace

std::vector<Unknown> mpi_unknowns(const System& base, const std::vector<Curve>& curves) {
  const double link_gb_s = base.machine.links[host_links].bandwidth.bytes_per_s / 1e9;
  const Evidence small_and_many{.most = kibibytes(1), .curve = loads_nics};
  const Evidence large_and_local{.least = kibibytes(4), .curve = shares_nodes};
  const Evidence large_and_copied{
      .least = kibibytes(4), .curve = [](const Curve& curve) { return curve.within_nodes || spans_many_nodes(curve); }};
  std::vector<Unknown> all{
      {"mpi.send_overhead", "ns", 150, crosses_network, small},
      {"mpi.receive_overhead", "ns", 100, crosses_network, small},
      {"mpi.control_overhead", "ns", 100, any_curve, {kibibytes(1), kibibytes(256), true}},
      {"mpi.request_overhead", "ns", 300, makes_requests, {Bytes(), kibibytes(16), true, sends_both_ways}},
      {"mpi.rendezvous.registration", "ns", 300, crosses_network, {.most = kibibytes(512)}},
      {"mpi.local.send_overhead", "ns", 60, shares_nodes, small},
      {"mpi.local.receive_overhead", "ns", 60, shares_nodes, small},
      {"mpi.reduction.bandwidth", "GB/s", 5, reduces, {.least = kibibytes(4), .both_paths = true}},
      {"mpi.buffer_bandwidth", "GB/s", 10, crosses_network, large},
      {"mpi.local.buffer_bandwidth", "GB/s", 10, shares_nodes, large},
      {"mpi.pack_bandwidth", "GB/s", 5, packs, {.both_paths = true}},
      {"mpi.pack_block", "ns", 10, packs, {.both_paths = true}},
      {"node.latency", "ns", 200, shares_nodes, small},
      {"node.copy_bandwidth", "GB/s", 15, copies_on_host, large_and_copied},
      {"mpi.local.single_copy_overhead", "ns", 500, shares_nodes, {kibibytes(16), kibibytes(256)}},
      {"nic.latency", "ns", 300, crosses_network, small},
      {"nic.message_rate", "M/s", 50, crosses_network, small_and_many},
      {"nic.fetch_latency", "ns", 250, crosses_network, small},
      {"nic.dma_overhead", "ns", 20, crosses_network, small_and_many},
      {"nic.dma_bandwidth", "GB/s", 1.2 * link_gb_s, crosses_network, {kibibytes(1), kibibytes(16)}},
      {"links.efficiency", "%", 100, crosses_network, {.least = kibibytes(64), .curve = is_of_pairs}, 1, 1, 1},
  };
  if (base.machine.nic.host_bandwidth)
    all.push_back({"nic.host_bandwidth",
                   "GB/s",
                   1.5 * link_gb_s,
                   crosses_network,
                   {.least = kibibytes(256), .curve = moves_both_ways}});
  if (base.machine.node.io_bandwidth)
    all.push_back({"node.io_bandwidth", "GB/s", 1.5 * link_gb_s, crosses_network, very_large});
  if (base.library.local.limits.immediate > Bytes())
    all.push_back({"mpi.eager_overhead", "ns", 200, any_curve, {Bytes(), kibibytes(16), true}});
  if (!base.library.in_collectives.staging_overhead.zero())
    all.push_back({"mpi.gpu.staging_overhead", "ns", 1000, is_gpu_collective, small});
  if (base.library.in_collectives.fresh_data)
    all.push_back({"mpi.collective.fresh_data_bandwidth", "GB/s", 15, reduces_locally, very_large});
  if (base.machine.gpu.total_bandwidth) all.push_back({"gpu.total_bandwidth", "GB/s", 100, on_local_gpus, very_large});
  if (!base.machine.nic.host_latency.zero()) all.push_back({"nic.host_latency", "ns", 500, crosses_network, small});
  add_costs_of_collectives(all);
  add_costs_of_gpus(all);
  add_paths_in_node(all, base.machine.node, curves);
  // A few ranks do not show what a node's memory can carry.
  if (std::any_of(curves.begin(), curves.end(), [&](const Curve& curve) {
        return curve.within_nodes && curve.most_on_a_node >= std::max(4U, base.machine.node.cores / 2);
      })) {
    all.push_back({"node.memory_bandwidth", "GB/s", 100, uses_memory, large_and_local});
    all.push_back({"node.domain_bandwidth", "GB/s", 40, is_local_collective, large});
    all.push_back({"mpi.collective.fresh_pages_bandwidth", "GB/s", 100, reduces_locally, very_large});
    all.push_back({"mpi.collective.shared_read_overhead", "ns", 200, reduces, {Bytes(128), kibibytes(1)}});
    if (std::ranges::any_of(curves, [](const Curve& curve) { return curve.ranks == 2 && curve.within_nodes; }))
      all.push_back({"mpi.local.poll_overhead", "ns", 5, shares_nodes, small});
    if (base.machine.node.numa_domains > 1) all.push_back({"node.message_rate", "M/s", 500, shares_nodes, small});
    if (base.machine.node.sockets > 1) all.push_back({"node.socket_bandwidth", "GB/s", 100, shares_nodes, large});
  }
  // One distance cannot tell a switch's latency from the NICs'.
  std::set<std::uint32_t> distances;
  for (const Curve& curve : curves) distances.insert(curve.switches.value_or(0));
  distances.erase(0);
  const auto some_cross = [&](bool groups) {
    return std::ranges::count(curves, std::optional(groups), &Curve::crosses_groups) > 0;
  };
  if (distances.size() > 1 || some_cross(false)) all.push_back({"switch.latency", "ns", 150, crosses_network, small});
  // Long cables have their error correction to pass too.
  if (some_cross(true) && base.settings.is_declared("links.global.latency"))
    all.push_back({"links.global.latency", "ns", 200, crosses_network, small, 0, 0, 0.05});
  return all;
}

}  // namespace fabrisim
