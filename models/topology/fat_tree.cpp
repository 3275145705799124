#include "models/topology/fat_tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>

namespace fabrisim {
namespace {

double product(std::span<const std::uint32_t> factors) {
  return std::accumulate(factors.begin(), factors.end(), 1.0, std::multiplies<>());
}

}  // namespace

std::unique_ptr<Topology> FatTree::read(Settings& settings) {
  const Parameter down_key{"topology.down", "", "a switch's children at each level, leaves first"};
  const Parameter up_key{"topology.up", "", "a switch's uplinks at each level but the top"};
  const auto down = settings.counts(down_key, {1, 32768});
  if (down.empty() || down.size() > 16) settings.refuse(down_key.key, "the limit is 1 to 16 levels");
  std::vector<std::uint32_t> up;
  if (settings.has(up_key) || down.size() > 1) up = settings.counts(up_key, {1, 32767});
  if (up.size() + 1 != down.size()) {
    settings.refuse(up_key.key, fmt::format("needs {} values, one fewer than topology.down", down.size() - 1));
  }
  double cables = 0;
  for (std::size_t level = 0; level < down.size(); ++level) {
    cables += product(std::span(down).subspan(level)) * product(std::span(up).first(level));
  }
  limit_ports(settings, down_key.key, 2 * cables);
  const std::uint32_t nics = read_nics_per_node(settings);
  const std::uint32_t nodes = read_node_count(settings, static_cast<std::uint32_t>(product(down)) / nics);
  return std::make_unique<FatTree>(down, up, nics, nodes);
}

FatTree::FatTree(const std::vector<std::uint32_t>& down, const std::vector<std::uint32_t>& up,
                 std::uint32_t nics_per_node, std::uint32_t nodes) {
  const auto leaves = static_cast<std::uint32_t>(product(std::span(down).subspan(1)));
  for (std::uint32_t l = 0; l < down.size(); ++l) {
    const Level level{.children = down[l],
                      .uplinks = l < up.size() ? up[l] : 0,
                      .first_switch = wiring().switches(),
                      .width = static_cast<std::uint32_t>(product(std::span(up).first(l))),
                      .leaves_below = static_cast<std::uint32_t>(product(std::span(down).subspan(1, l)))};
    levels_.push_back(level);
    for (std::uint32_t index = 0; index < leaves / level.leaves_below * level.width; ++index) {
      wire().add_switch(level.children + level.uplinks);
      positions_.push_back({l, index / level.width});
    }
  }
  for (SwitchId id = 0; id < levels_.back().first_switch; ++id) {
    const auto [l, subtree] = positions_[id];
    const Level& level = levels_[l];
    const Level& above = levels_[l + 1];
    const SwitchId first_parent =
        above.first_switch + subtree / above.children * above.width + (id - level.first_switch) % level.width;
    for (std::uint32_t uplink = 0; uplink < level.uplinks; ++uplink) {
      wire().connect({id, level.children + uplink}, {first_parent + uplink * level.width, subtree % above.children},
                     static_cast<LinkClass>(l + 1));
    }
  }
  attach_nodes_in_order(nodes, nics_per_node, down[0]);
}

std::string FatTree::shape() const {
  double taper = 1;
  for (const Level& level : std::span(levels_).first(levels_.size() - 1)) {
    taper *= static_cast<double>(level.children) / level.uplinks;
  }
  const std::string tree = fmt::format("{}-level fat-tree", levels_.size());
  return taper > 1 ? fmt::format("{}, tapered {:.3g}:1", tree, taper) : tree;
}

std::vector<std::string> FatTree::link_classes() const {
  std::vector<std::string> names{"host"};
  for (std::size_t level = 1; level < levels_.size(); ++level) names.push_back(fmt::format("level{}", level));
  return names;
}

std::string FatTree::switch_name(SwitchId id) const {
  const std::uint32_t level = positions_[id].level;
  if (level == 0) return fmt::format("leaf{}", id);
  return fmt::format("spine{}.{}", level, id - levels_[level].first_switch);
}

std::uint32_t FatTree::group_of(SwitchId id) const {
  return levels_.size() < 2 ? 0 : id / levels_[levels_.size() - 2].leaves_below;
}

// Half of the subtrees reach the other half through their uplinks, so the thinnest level decides.
Bandwidth FatTree::narrowest_cut(std::span<const Bandwidth> by_class) const {
  const std::uint32_t leaves_used = wiring().switch_of(wiring().nics() - 1) + 1;
  double narrowest = std::numeric_limits<double>::infinity();
  for (std::size_t l = 0; l + 1 < levels_.size() && levels_[l].leaves_below < leaves_used; ++l) {
    const Level& level = levels_[l];
    const auto uplinks = divide_up(leaves_used, level.leaves_below) * level.width * level.uplinks;
    narrowest = std::min(narrowest, static_cast<double>(uplinks) / 2 * by_class[l + 1].bytes_per_s);
  }
  return {narrowest};
}

}  // namespace fabrisim
