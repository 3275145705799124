#include <fmt/format.h>

#include "sim/error.hpp"
#include "sim/quantity.hpp"
#include "sim/settings_yaml.hpp"
#include "sim/text.hpp"
#include "tools/calibration/measurements.hpp"

namespace fabrisim {
namespace {

/// No network is quicker, and shared memory mostly is.
constexpr double least_network_latency_s = 0.6e-6;

struct Layout {
  /// 0 where nobody says.
  std::uint32_t nodes = 0;
  std::uint32_t ranks_per_node = 0;
};

/// A benchmark that uses fewer ranks than were started runs on the first of them.
void lay_out(Curve& curve, Layout given) {
  const std::uint32_t nodes = given.nodes != 0 ? given.nodes : curve.nodes != 0 ? curve.nodes : 2;
  const bool is_pair = curve.ranks == 0 && curve.pattern != Pattern::collective && curve.pattern != Pattern::ring &&
                       curve.pattern != Pattern::exchange;
  if (is_pair) curve.ranks = 2;
  if (curve.ranks == 0 && given.ranks_per_node == 0)
    throw InputError("{}: it does not say on how many ranks {} ran; list it in a manifest with `nodes` and `ppn`",
                     curve.file, curve.name);
  if (curve.ranks == 0) curve.ranks = nodes * given.ranks_per_node;
  curve.ranks_per_node =
      given.ranks_per_node != 0 ? given.ranks_per_node : static_cast<std::uint32_t>(divide_up(curve.ranks, nodes));
  if (curve.ranks > std::uint64_t{nodes} * curve.ranks_per_node)
    throw InputError("{}: {} ran on {} ranks, but the manifest has only {} nodes of {}", curve.file, curve.name,
                     curve.ranks, nodes, curve.ranks_per_node);
  curve.nodes = static_cast<std::uint32_t>(divide_up(curve.ranks, curve.ranks_per_node));
}

void add_file(const std::string& path, Settings& entry, std::vector<Curve>& all, const Warn& warn) {
  const auto count = [&](const Parameter& key, std::int64_t least) {
    return entry.has(key) ? std::optional(entry.count(key, {least, 65536})) : std::nullopt;
  };
  const auto size = [&](const Parameter& key, Bytes otherwise) {
    return entry.has(key) ? entry.bytes(key) : otherwise;
  };
  const Layout layout{count({"nodes", "", "that it ran on"}, 1).value_or(0),
                      count({"ppn", "", "ranks a node"}, 1).value_or(0)};
  const auto switches = count({"switches", "", "between its two nodes"}, 1);
  const Bytes least = size({"min_bytes", "", "smaller sizes are left out"}, Bytes());
  const Bytes most = size({"max_bytes", "", "larger sizes are left out"}, size_limit);
  const Parameter benchmark{"benchmark", "", "the one to take from the file"};
  const std::string wanted = entry.has(benchmark) ? entry.text(benchmark) : "";
  entry.refuse_unknown_keys();
  if (switches && layout.nodes != 0 && layout.nodes != 2) entry.refuse("switches", "is for two nodes");

  const std::size_t before = all.size();
  for (Curve& curve : read_benchmark_file(path, wanted, warn)) {
    std::erase_if(curve.points, [&](const auto& point) { return point.first < least || point.first > most; });
    if (curve.points.empty()) continue;
    lay_out(curve, layout);
    if (curve.nodes == 2) curve.switches = switches;
    const auto& [bytes, seconds] = *curve.points.begin();
    if (curve.pattern == Pattern::ping_pong && curve.nodes == 2 && seconds < least_network_latency_s)
      warn(
          fmt::format("{}: a latency of {} looks like shared memory; if both ranks were on one node, give `nodes: 1, "
                      "ppn: 2` in a manifest",
                      path, show_seconds(seconds)));
    if (curve.pattern == Pattern::ping_pong && curve.nodes == 1 && layout.nodes > 1)
      warn(fmt::format("{}: {} runs on ranks 0 and 1, which share a node at this ppn", path, curve.name));
    all.push_back(std::move(curve));
  }
  if (all.size() == before) throw InputError("{}: min_bytes and max_bytes leave none of its sizes", path);
}

}  // namespace

std::vector<Curve> read_measurements(const std::vector<std::string>& paths, const Warn& warn) {
  std::vector<Curve> all;
  for (const std::string& path : paths) {
    if (!lower(path).ends_with(".yaml") && !lower(path).ends_with(".yml")) {
      Settings nothing(path);
      add_file(path, nothing, all, warn);
      continue;
    }
    for (const Settings::Values& values : read_yaml_list(path, "measurements")) {
      Settings entry(values.empty() ? path : values.begin()->second.place);
      entry.overlay(values);
      const std::size_t first = all.size();
      const std::string as_written = entry.text({"file", "", "a benchmark's output"});
      add_file(entry.path({"file", "", ""}), entry, all, warn);
      for (std::size_t i = first; i < all.size(); ++i) all[i].file = as_written;
    }
  }
  return all;
}

}  // namespace fabrisim
