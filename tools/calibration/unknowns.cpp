#include "tools/calibration/unknowns.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "sim/text.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim {
namespace {

bool any_curve(const Curve& /*curve*/) { return true; }
bool crosses_network(const Curve& curve) { return curve.between_nodes; }
bool shares_nodes(const Curve& curve) { return curve.within_nodes; }
bool uses_memory(const Curve& curve) { return curve.within_nodes || curve.most_on_a_node > 1; }
bool loads_nics(const Curve& curve) { return curve.between_nodes && (curve.is_stream() || curve.most_on_a_node > 1); }
bool is_local_collective(const Curve& curve) {
  return curve.pattern == Pattern::collective && shares_nodes(curve) && curve.collective < Collective::alltoall;
}
bool reduces(const Curve& curve) { return curve.pattern == Pattern::collective && is_reduction(curve.collective); }
bool makes_requests(const Curve& curve) {
  return curve.pattern != Pattern::collective && curve.pattern != Pattern::ping_pong;
}
bool sends_both_ways(const Curve& curve) { return curve.pattern == Pattern::ping_ping && !curve.send_blocks; }
bool packs(const Curve& curve) {
  return curve.pattern == Pattern::collective && curve.collective == Collective::alltoall;
}

bool is_of_pairs(const Curve& curve) { return curve.is_of_pairs(); }
bool is_collective(const Curve& curve) { return curve.pattern == Pattern::collective; }
bool is_remote_collective(const Curve& curve) { return is_collective(curve) && curve.between_nodes; }
bool has_many_ranks(const Curve& curve) { return is_collective(curve) && curve.ranks >= 8; }
bool on_host(const Curve& curve) { return !curve.on_gpus; }
bool on_gpus(const Curve& curve) { return curve.on_gpus; }
bool on_local_gpus(const Curve& curve) { return curve.on_gpus && curve.within_nodes; }
bool on_remote_gpus(const Curve& curve) { return curve.on_gpus && curve.between_nodes; }
bool reduces_on_gpus(const Curve& curve) { return curve.on_gpus && reduces(curve); }
bool copies_on_host(const Curve& curve) { return uses_memory(curve) || is_collective(curve); }
bool moves_both_ways(const Curve& curve) {
  return curve.between_nodes && curve.pattern != Pattern::ping_pong && curve.pattern != Pattern::stream;
}
/// Such a collective shows what its steps cost a core, whichever path they take.
bool spans_many_nodes(const Curve& curve) { return is_collective(curve) && curve.nodes >= 4; }

std::string base_text(const System& base, const std::string& key) {
  const auto found = base.settings.values().find(key);
  return found == base.settings.values().end() ? "" : join(found->second.words);
}

/// `path` narrows the curves that count.
bool is_shown(const Unknown& unknown, const std::vector<Curve>& curves, bool (*path)(const Curve&)) {
  const Evidence& needs = unknown.needs;
  return std::any_of(curves.begin(), curves.end(), [&](const Curve& curve) {
    const auto point = curve.points.lower_bound(needs.least);
    return path(curve) && unknown.matters(curve) && (needs.curve == nullptr || needs.curve(curve)) &&
           point != curve.points.end() && point->first <= needs.most;
  });
}

bool lacks_a_path(const Unknown& unknown, const std::vector<Curve>& curves) {
  return unknown.needs.both_paths && !is_shown(unknown, curves, spans_many_nodes) &&
         !(is_shown(unknown, curves, crosses_network) && is_shown(unknown, curves, shares_nodes));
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

/// With those that lack a path.
std::vector<Unknown> unknowns_shown(const System& base, const std::vector<Curve>& curves) {
  std::vector<Unknown> all = base.library.ccl ? ccl_unknowns(base, curves) : mpi_unknowns(base, curves);
  std::erase_if(
      all, [&](const Unknown& unknown) { return is_held(base, unknown.key) || !is_shown(unknown, curves, any_curve); });
  return all;
}

/// Whether the machine's file names a source for its value, which is no earlier fit.
bool has_source(const System& base, const std::string& key) {
  const auto given = base.settings.values().find(key);
  if (given == base.settings.values().end() || given->second.source <= Source::library) return false;
  const std::string& basis = given->second.basis;
  return !basis.empty() && basis != assumed && !basis.starts_with("fitted");
}

/// Bounds a cost by what hardware can be, and holds it near a value for which the base names a source.
void keep_physical(Unknown& unknown, const System& base, const std::vector<Curve>& curves) {
  static const std::map<std::string, std::string> best{{"mpi.buffer_bandwidth", "60 GB/s"},
                                                       {"mpi.local.buffer_bandwidth", "60 GB/s"},
                                                       {"nic.latency", "100 ns"},
                                                       {"ccl.ll128.bandwidth", "60 GB/s"},
                                                       {"ccl.simple.bandwidth", "60 GB/s"},
                                                       {"ccl.ll.network_latency", "1 us"},
                                                       {"ccl.simple.network_latency", "4 us"},
                                                       {"switch.latency", "30 ns"},
                                                       {"node.latency", "20 ns"},
                                                       {"node.copy_bandwidth", "60 GB/s"},
                                                       {"node.cache_bandwidth", "100 GB/s"},
                                                       {"mpi.reduction.bandwidth", "50 GB/s"},
                                                       {"mpi.send_overhead", "20 ns"},
                                                       {"mpi.receive_overhead", "20 ns"}};
  if (const auto bound = best.find(unknown.key); bound != best.end()) unknown.least = unknown.cost_of(bound->second);
  if (unknown.key == "nic.host_bandwidth")
    unknown.most = unknown.typical * 1e9 / base.machine.links[host_links].bandwidth.bytes_per_s;
  // Cores are no slower than a measured pair that is as far apart or farther, whatever else that would make up for.
  static const std::map<std::string, CoreDistance> distances{{"node.same_cache.latency", CoreDistance::same_cache},
                                                             {"node.latency", CoreDistance::same_domain},
                                                             {"node.other_domain.latency", CoreDistance::same_socket},
                                                             {"node.other_socket.latency", CoreDistance::other_socket}};
  for (const Curve& curve : curves) {
    if (distances.contains(unknown.key) && curve.distance >= distances.at(unknown.key) && !curve.on_gpus &&
        curve.pattern == Pattern::ping_pong)
      unknown.most = std::min(unknown.most, 1.2e9 * curve.points.begin()->second / unknown.typical);
  }
  // A collective cannot tell what its messages cost from what it adds to them, and only the latter is its own affair.
  const bool is_of_messages =
      unknown.unit == "ns" && (unknown.matters == crosses_network || unknown.matters == shares_nodes);
  if (is_of_messages &&
      std::ranges::all_of(curves, [&](const Curve& curve) { return !unknown.matters(curve) || is_collective(curve); }))
    unknown.firmness = 100;
  if (has_source(base, unknown.key)) unknown.firmness = 300;
}

/// The most messages, and the most bytes, that a NIC was seen to move in a second.
std::pair<double, double> peaks_in(const std::vector<Curve>& curves, std::uint32_t nics) {
  // A shaped link lets a short burst through at once.
  constexpr Bytes least_sustained = kibibytes(64);
  std::pair<double, double> peaks;
  for (const Curve& curve : curves) {
    if (curve.nodes != 2 || curve.within_nodes ||
        (curve.pattern != Pattern::stream && curve.pattern != Pattern::ping_pong))
      continue;
    const double used = std::min(nics, curve.most_on_a_node);
    const double at_once = curve.is_stream() ? 1 : curve.most_on_a_node;
    for (const auto& [bytes, seconds] : curve.points) {
      const double per_s = at_once / seconds / used;
      peaks = {std::max(peaks.first, per_s),
               std::max(peaks.second, bytes >= least_sustained ? bytes.real() * per_s : 0)};
    }
  }
  return peaks;
}

/// The sizes from `least` to `most` after which a curve rises by more than its later slope explains, the largest step
/// first.
std::vector<std::string> steps_in(const std::vector<Curve>& curves, const std::function<bool(const Curve&)>& is_wanted,
                                  Bytes least, Bytes most, Bytes added = {}) {
  std::map<Bytes, double> steps;
  for (const Curve& curve : curves) {
    const std::vector<std::pair<Bytes, double>> points(curve.points.begin(), curve.points.end());
    for (std::size_t i = 0; is_wanted(curve) && i + 2 < points.size(); ++i) {
      const double slope =
          (points[i + 2].second - points[i + 1].second) / (points[i + 2].first - points[i + 1].first).real();
      const double step = points[i + 1].second - points[i].second -
                          std::max(slope, 0.0) * (points[i + 1].first - points[i].first).real();
      if (points[i].first >= least && points[i].first <= most &&
          points[i + 1].first <= points[i].first * 4 + kibibytes(1))
        steps[points[i].first] += std::abs(step) / points[i].second;
    }
  }
  std::vector<std::pair<Bytes, double>> ranked(steps.begin(), steps.end());
  std::stable_sort(ranked.begin(), ranked.end(), [](auto& a, auto& b) { return a.second > b.second; });
  std::vector<std::string> values;
  for (const auto& [bytes, step] : std::span(ranked).first(std::min<std::size_t>(ranked.size(), 6)))
    values.push_back(std::to_string((bytes + added).count()));
  return values;
}

}  // namespace

std::string Unknown::text(double cost) const {
  return fmt::format("{:.4g}{}{}",
                     unit == "ns" ? std::round(cost * typical * 100) / 100 : typical / std::max(cost, least),
                     unit == "%" ? "" : " ", unit);
}

double Unknown::cost_of(const std::string& text) const {
  if (unit == "ns") return parse_time(text).real() / 1e3 / typical;
  return typical / (unit == "GB/s"  ? parse_bandwidth(text).bytes_per_s / 1e9
                    : unit == "M/s" ? parse_rate(text).per_s / 1e6
                                    : 100 * parse_number(text));
}

bool is_held(const System& base, const std::string& key) {
  const auto given = base.settings.values().find(key);
  return given != base.settings.values().end() && given->second.source >= Source::environment;
}

std::vector<Follower> followers_in(const System& base) {
  const auto of = [&](const std::string& key, const std::string& leader) {
    return Follower{key, leader, base_text(base, leader)};
  };
  std::vector<Follower> all{of("mpi.local.send_overhead", "mpi.send_overhead"),
                            of("mpi.local.receive_overhead", "mpi.receive_overhead"),
                            of("mpi.local.eager_limit", "mpi.eager_limit"),
                            of("mpi.one_sided.overhead", "mpi.send_overhead"),
                            of("mpi.buffer_bandwidth", "node.copy_bandwidth"),
                            of("mpi.local.buffer_bandwidth", "node.copy_bandwidth"),
                            {"node.domain_bandwidth", "node.memory_bandwidth",
                             fmt::format("{:.6g} GB/s", base.machine.node.domain_bandwidth.bytes_per_s / 1e9)}};
  if (!base.machine.node.cache.zero()) all.push_back(of("node.cache_bandwidth", "node.copy_bandwidth"));
  std::erase_if(all, [&](const Follower& follower) { return base.settings.values().contains(follower.key); });
  // An eager limit overrules a limit for blocking sends that is not set along with it.
  for (const std::string path : {"mpi.", "mpi.local."}) {
    const std::string key = path + "blocking_eager_limit";
    if (is_held(base, key)) all.push_back({key, path + "eager_limit", base_text(base, key)});
    if (path != "mpi." && !base_text(base, key).empty() && base_text(base, path + "eager_limit").empty())
      all.push_back({key, "mpi.eager_limit", base_text(base, key)});
  }
  return all;
}

std::vector<std::string> keys_shared_with_unmeasured_path(const System& base, const std::vector<Curve>& curves) {
  std::vector<std::string> keys;
  for (const Unknown& unknown : unknowns_shown(base, curves)) {
    if (lacks_a_path(unknown, curves)) keys.push_back(unknown.key);
  }
  return keys;
}

std::vector<Unknown> unknowns_for(const System& base, const std::vector<Curve>& curves) {
  const Machine& machine = base.machine;
  const double link_gb_s = machine.links[host_links].bandwidth.bytes_per_s / 1e9;
  std::vector<Unknown> all = unknowns_shown(base, curves);
  std::erase_if(all, [&](const Unknown& unknown) { return lacks_a_path(unknown, curves); });

  const auto [peak_rate, peak_bandwidth] = peaks_in(curves, machine.wiring().nics_of(0));
  const std::vector<Follower> followers = followers_in(base);
  for (Unknown& unknown : all) {
    const auto follower =
        std::find_if(followers.begin(), followers.end(), [&](auto& one) { return one.key == unknown.key; });
    if (const std::string text = follower != followers.end() ? follower->value : base_text(base, unknown.key);
        !text.empty())
      unknown.base = unknown.cost_of(text);
    if (unknown.unit != "ns") unknown.least = std::max(unknown.least, 1e-3);
    keep_physical(unknown, base, curves);
    // A limit that is nowhere reached has no slope to follow, so the search starts from what was seen.
    unknown.start = unknown.base > 0.2 ? unknown.base : 1;
    if (unknown.key == "nic.message_rate" && peak_rate > 1e7) unknown.start = unknown.typical * 1e6 / peak_rate;
    if (unknown.key == "links.efficiency" && peak_bandwidth > 0) {
      // A link is no slower than it was seen to be, whatever else that would make up for.
      unknown.most = std::max(1.0, link_gb_s * 1e9 * unknown.base / peak_bandwidth);
      if (peak_bandwidth > 0.05e9 * link_gb_s) unknown.start = std::max(1.0, 0.98 * unknown.most);
    }
  }
  return all;
}

std::vector<Switch> switches_for(const System& base, const std::vector<Curve>& curves) {
  if (base.library.ccl) return {};
  const auto between_nodes = [](const Curve& curve) {
    return curve.between_nodes && curve.pattern != Pattern::collective && !curve.on_gpus;
  };
  const auto is_latency = [&](const Curve& curve) { return between_nodes(curve) && !curve.is_stream(); };
  const auto is_rate = [&](const Curve& curve) { return between_nodes(curve) && curve.is_stream(); };
  const auto within_node = [](const Curve& curve) {
    return !curve.between_nodes && curve.pattern != Pattern::collective && !curve.on_gpus;
  };
  const Bytes header = base.library.header;
  std::vector<Switch> all{
      {"nic.inline_send", crosses_network, "", steps_in(curves, is_latency, Bytes(8), Bytes(1024), header)},
      {"nic.inline_receive", crosses_network, "", steps_in(curves, is_rate, Bytes(8), Bytes(512), header)},
      {"mpi.eager_limit", crosses_network, "", steps_in(curves, between_nodes, Bytes(512), kibibytes(256))},
      {"mpi.local.eager_limit", shares_nodes, "", steps_in(curves, within_node, Bytes(512), kibibytes(256))},
  };
  if (std::any_of(curves.begin(), curves.end(), [](const Curve& curve) {
        return curve.between_nodes && curve.points.rbegin()->first >= kibibytes(4);
      }))
    all.push_back({"mpi.buffered_eager", crosses_network, "", {"true", "false"}});
  if (base.library.remote.limits.segmented > Bytes())
    all.push_back(
        {"mpi.segmented_limit", crosses_network, "", steps_in(curves, between_nodes, kibibytes(16), mebibytes(1))});
  if (!base_text(base, "mpi.local.shared_buffer").empty())
    all.push_back({"mpi.local.shared_buffer", is_local_collective, "",
                   steps_in(curves, is_local_collective, kibibytes(1), mebibytes(1))});
  for (Switch& choice : all) choice.base = base_text(base, choice.key);
  std::erase_if(all, [&](const Switch& choice) {
    return choice.values.empty() || is_held(base, choice.key) || has_source(base, choice.key);
  });
  return all;
}

}  // namespace fabrisim
