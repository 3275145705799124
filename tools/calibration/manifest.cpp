#include <fmt/format.h>

#include <numeric>
#include <set>

#include "mpi_replay/scenario/system.hpp"
#include "sim/error.hpp"
#include "sim/settings/settings_yaml.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/calibration/readers.hpp"

namespace fabrisim {
namespace {

/// No network is quicker, and shared memory mostly is.
constexpr double least_network_latency_s = 0.6e-6;

struct Layout {
  /// 0 where nobody says.
  std::uint32_t nodes = 0;
  std::uint32_t ranks_per_node = 0;
};

void note_paths(Curve& curve) {
  const auto node_of = [&](std::uint32_t rank) { return curve.places[rank] / curve.ranks_per_node; };
  const std::uint32_t size = curve.group_size();
  std::map<std::uint32_t, std::uint32_t> on_node;
  std::set<std::pair<std::uint32_t, std::uint32_t>> groups_nodes;
  for (std::uint32_t rank = 0; rank < curve.ranks; ++rank) {
    curve.most_on_a_node = std::max(curve.most_on_a_node, ++on_node[node_of(rank)]);
    const std::uint32_t peer = rank / size * size + (rank + (curve.is_of_pairs() ? size / 2 : 1)) % size;
    if (peer != rank) (node_of(peer) == node_of(rank) ? curve.within_nodes : curve.between_nodes) = true;
    if (curve.pattern == Pattern::collective && !groups_nodes.emplace(rank / size, node_of(rank)).second)
      curve.within_nodes = true;
  }
  curve.nodes = static_cast<std::uint32_t>(on_node.size());
}

/// What the manifest says, or else the file.
Layout layout_for(const Curve& curve, Layout given) {
  if (curve.ranks_per_node != 0) {
    if ((given.nodes != 0 && given.nodes != curve.nodes) ||
        (given.ranks_per_node != 0 && given.ranks_per_node != curve.ranks_per_node))
      throw InputError("{}: its hosts are {} of {}, unlike the manifest's; remove `nodes` and `ppn`", curve.file,
                       counted(curve.nodes, "node"), counted(curve.ranks_per_node, "rank"));
    return {curve.nodes, curve.ranks_per_node};
  }
  if (curve.needs_layout && given.nodes == 0 && given.ranks_per_node == 0)
    throw InputError(
        "{}: this output of the probe does not name its hosts; run the probe again, or list the file in a manifest "
        "with `nodes` and `ppn`, as in `nodes: 1, ppn: 2` for one host",
        curve.file);
  return {given.nodes != 0 ? given.nodes : curve.nodes != 0 ? curve.nodes : 2, given.ranks_per_node};
}

/// All ranks that were started are spread over the nodes, and a benchmark that uses fewer runs on the first of them.
void lay_out(Curve& curve, Layout given) {
  const auto [nodes, ranks_per_node] = layout_for(curve, given);
  if (curve.ranks == 0 && curve.is_of_pairs()) curve.ranks = 2;
  if (curve.ranks == 0 && ranks_per_node == 0)
    throw InputError("{}: it does not say on how many ranks {} ran; list it in a manifest with `nodes` and `ppn`",
                     curve.file, curve.name);
  if (curve.ranks == 0 && std::uint64_t{nodes} * ranks_per_node > most_measured_ranks)
    throw InputError("{}: `nodes` and `ppn` are past the limit of 4,194,304 ranks", curve.file);
  if (curve.ranks == 0) curve.ranks = nodes * ranks_per_node;
  curve.ranks_per_node =
      ranks_per_node != 0 ? ranks_per_node : static_cast<std::uint32_t>(divide_up(curve.ranks + curve.waiting, nodes));
  if (curve.places.empty()) {
    curve.places.resize(curve.ranks);
    std::iota(curve.places.begin(), curve.places.end(), 0U);
  }
  const std::uint32_t last = *std::max_element(curve.places.begin(), curve.places.end());
  if (last / curve.ranks_per_node >= nodes)
    throw InputError("{}: {} ran on {} ranks, but the manifest has only {} nodes of {}", curve.file, curve.name,
                     last + 1, nodes, curve.ranks_per_node);
  note_paths(curve);
}

void warn_of_doubtful_path(const Curve& curve, Layout given, const Warn& warn) {
  const double seconds = curve.points.begin()->second;
  if (curve.follows_calls || curve.is_of_ccl) return;
  if (curve.pattern == Pattern::ping_pong && !curve.within_nodes && seconds < least_network_latency_s)
    warn(
        fmt::format("{}: a latency of {} looks like shared memory; if its ranks were on one node, give `nodes: 1, "
                    "ppn: {}` in a manifest",
                    curve.file, show_seconds(seconds), curve.ranks + curve.waiting));
  if (!curve.is_of_pairs() || curve.between_nodes) return;
  if (given.nodes > 1 || (given.nodes == 0 && (curve.waiting > 0 || curve.groups > 1)))
    warn(fmt::format("{}: the pairs of {} on {} each share a node, at {} a node", curve.file, curve.name,
                     counted(curve.ranks, "rank"), counted(curve.ranks_per_node, "rank")));
}

void add_file(const std::string& path, Settings& entry, MeasuredSystem system, std::vector<Curve>& all,
              const Warn& warn) {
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
  const auto text = [&](const Parameter& key) { return entry.has(key) ? join(entry.texts(key), ",") : ""; };
  const std::string allocation = text({"allocation", "", "its nodes, as for --allocation"});
  const std::string apart = lower(text({"distance", "", "between its two ranks, on one node"}));
  const std::optional<CoreDistance> distance = core_distance_named(apart);
  if (!apart.empty() && (!distance || layout.nodes != 1))
    entry.refuse("distance", "is for `nodes: 1`, and one of same-cache, same-numa, other-numa and other-socket");
  const Parameter set{"set", "", "what was changed for it, as for --set"};
  const std::vector<std::string> settings = entry.has(set) ? entry.texts(set) : std::vector<std::string>();
  const Parameter statistic{"statistic", "", "over the ranks"};
  const bool of_slowest = entry.has(statistic) && entry.choice(statistic, {"mean", "slowest"}) == 1;
  if (const std::string named = text({"machine", "", "whose rows to take from a tidy table"}); !named.empty())
    system.machine = named;
  entry.refuse_unknown_keys();
  if (switches && layout.nodes != 0 && layout.nodes != 2) entry.refuse("switches", "is for two nodes");

  const std::size_t before = all.size();
  for (Curve& curve : read_benchmark_file(path, wanted, system, warn)) {
    std::erase_if(curve.points, [&](const auto& point) { return point.first < least || point.first > most; });
    if (curve.points.empty()) continue;
    lay_out(curve, layout);
    if (curve.nodes == 2 && switches) curve.switches = switches;
    if (curve.ranks == 2 && distance) curve.distance = distance;
    if (!allocation.empty()) curve.allocation = allocation;
    curve.settings.insert(curve.settings.end(), settings.begin(), settings.end());
    curve.of_slowest = curve.of_slowest || of_slowest;
    warn_of_doubtful_path(curve, layout, warn);
    all.push_back(std::move(curve));
  }
  if (all.size() == before) throw InputError("{}: min_bytes and max_bytes leave none of its sizes", path);
}

}  // namespace

std::vector<Curve> read_measurements(const std::vector<std::string>& paths, const System& system, const Warn& warn) {
  const Machine& machine = system.machine;
  const MeasuredSystem measured{machine.name, system.library.ccl != nullptr};
  std::vector<Curve> all;
  for (const std::string& path : paths) {
    if (!lower(path).ends_with(".yaml") && !lower(path).ends_with(".yml")) {
      Settings nothing(path);
      add_file(path, nothing, measured, all, warn);
      continue;
    }
    for (const Settings::Values& values : read_yaml_list(path, "measurements")) {
      Settings entry(values.empty() ? path : values.begin()->second.place);
      entry.overlay(values);
      const std::size_t first = all.size();
      const std::string as_written = entry.text({"file", "", "a benchmark's output"});
      add_file(entry.path({"file", "", ""}), entry, measured, all, warn);
      for (std::size_t i = first; i < all.size(); ++i) all[i].file = as_written;
    }
  }
  std::erase_if(all, [&](const Curve& curve) {
    if (!curve.on_gpus || machine.gpu.count > 0) return false;
    warn(fmt::format("{}: the benchmark '{}' ran on GPU buffers, and is left out, as {} has no GPUs; set gpu.count",
                     curve.file, curve.name, machine.name));
    return true;
  });
  if (all.empty()) throw InputError("{}: no result is left that can be used", join(paths));
  return all;
}

}  // namespace fabrisim
