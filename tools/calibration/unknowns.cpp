#include "tools/calibration/unknowns.hpp"

#include <fmt/format.h>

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
  return unknown.needs.both_paths &&
         !(is_shown(unknown, curves, crosses_network) && is_shown(unknown, curves, shares_nodes));
}

/// With those that lack a path.
std::vector<Unknown> unknowns_shown(const System& base, const std::vector<Curve>& curves) {
  const double link_gb_s = base.machine.links[host_links].bandwidth.bytes_per_s / 1e9;
  const Evidence small{.most = kibibytes(16)};
  const Evidence large{.least = kibibytes(4)};
  const Evidence small_and_many{.most = kibibytes(1), .curve = loads_nics};
  const Evidence large_and_local{.least = kibibytes(4), .curve = shares_nodes};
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
      {"node.copy_bandwidth", "GB/s", 15, uses_memory, large_and_local},
      {"nic.latency", "ns", 300, crosses_network, small},
      {"nic.message_rate", "M/s", 50, crosses_network, small_and_many},
      {"nic.fetch_latency", "ns", 250, crosses_network, small},
      {"nic.dma_overhead", "ns", 20, crosses_network, small_and_many},
      {"nic.dma_bandwidth", "GB/s", 1.2 * link_gb_s, crosses_network, {kibibytes(1), kibibytes(16)}},
      {"links.efficiency", "%", 100, crosses_network, {.least = kibibytes(64)}, 1, 1, 1},
  };
  // A few ranks do not show what a node's memory can carry.
  if (std::any_of(curves.begin(), curves.end(), [&](const Curve& curve) {
        return curve.within_nodes && curve.most_on_a_node >= std::max(4U, base.machine.node.cores / 2);
      })) {
    all.push_back({"node.memory_bandwidth", "GB/s", 100, uses_memory, large_and_local});
    all.push_back({"node.domain_bandwidth", "GB/s", 40, is_local_collective, large});
  }
  // One distance cannot tell a switch's latency from the NICs'.
  std::set<std::uint32_t> distances;
  for (const Curve& curve : curves) distances.insert(curve.switches.value_or(0));
  distances.erase(0);
  if (distances.size() > 1) all.push_back({"switch.latency", "ns", 150, crosses_network, small});
  std::erase_if(
      all, [&](const Unknown& unknown) { return is_held(base, unknown.key) || !is_shown(unknown, curves, any_curve); });
  return all;
}

/// The most messages, and the most bytes, that a NIC was seen to move in a second.
std::pair<double, double> peaks_in(const std::vector<Curve>& curves, std::uint32_t nics) {
  std::pair<double, double> peaks;
  for (const Curve& curve : curves) {
    if (curve.nodes != 2 || curve.within_nodes ||
        (curve.pattern != Pattern::stream && curve.pattern != Pattern::ping_pong))
      continue;
    const double used = std::min(nics, curve.most_on_a_node);
    for (const auto& [bytes, seconds] : curve.points)
      peaks = {std::max(peaks.first, 1 / seconds / used), std::max(peaks.second, bytes.real() / seconds / used)};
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
      if (points[i].first >= least && points[i].first <= most)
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
  return fmt::format("{:.4g}{}{}", unit == "ns" ? cost * typical : typical / std::max(cost, least),
                     unit == "%" ? "" : " ", unit);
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
        !text.empty()) {
      const double value = unknown.unit == "ns"     ? parse_time(text).real() / 1e3
                           : unknown.unit == "GB/s" ? parse_bandwidth(text).bytes_per_s / 1e9
                           : unknown.unit == "M/s"  ? parse_rate(text).per_s / 1e6
                                                    : 100 * parse_number(text);
      unknown.base = unknown.unit == "ns" ? value / unknown.typical : unknown.typical / value;
    }
    if (unknown.unit != "ns") unknown.least = std::max(unknown.least, 1e-3);
    // A limit that is nowhere reached has no slope to follow, so the search starts from what was seen.
    unknown.start = unknown.base > 0.2 ? unknown.base : 1;
    if (unknown.key == "nic.message_rate" && peak_rate > 1e7) unknown.start = unknown.typical * 1e6 / peak_rate;
    if (unknown.key == "links.efficiency" && peak_bandwidth > 0.05e9 * link_gb_s)
      unknown.start = std::max(1.0, 0.98 * link_gb_s * 1e9 * unknown.base / peak_bandwidth);
  }
  return all;
}

std::vector<Switch> switches_for(const System& base, const std::vector<Curve>& curves) {
  const auto between_nodes = [](const Curve& curve) {
    return curve.between_nodes && curve.pattern != Pattern::collective;
  };
  const auto is_latency = [&](const Curve& curve) { return between_nodes(curve) && !curve.is_stream(); };
  const auto is_rate = [&](const Curve& curve) { return between_nodes(curve) && curve.is_stream(); };
  const auto within_node = [](const Curve& curve) {
    return !curve.between_nodes && curve.pattern != Pattern::collective;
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
  std::erase_if(all, [&](const Switch& choice) { return choice.values.empty() || is_held(base, choice.key); });
  return all;
}

}  // namespace fabrisim
