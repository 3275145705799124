#include "models/topology/fat_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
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
  const Parameter parallel_key{"topology.parallel", "", "links between a switch and each parent, at each level"};
  Shape size{down, up, std::vector<std::uint32_t>(up.size(), 1),
             settings.count({"topology.rails", "1", "separate copies of the tree"}, {1, 64})};
  if (settings.has(parallel_key)) size.parallel = settings.counts(parallel_key, {1, 32767});
  const auto divides = [](std::uint32_t uplinks, std::uint32_t links) { return uplinks % links == 0; };
  if (!std::equal(up.begin(), up.end(), size.parallel.begin(), size.parallel.end(), divides)) {
    settings.refuse(parallel_key.key, "needs a divisor of each value of topology.up");
  }
  double cables = 0;
  for (std::size_t level = 0; level < down.size(); ++level) {
    cables += product(std::span(down).subspan(level)) * product(std::span(up).first(level)) /
              product(std::span(size.parallel).first(std::max<std::size_t>(level, 1) - 1));
  }
  limit_ports(settings, down_key.key, 2 * cables * size.rails);
  const std::uint32_t nics = read_nics_per_node(settings);
  if (nics % size.rails != 0)
    settings.refuse("node.nics", fmt::format("must be a multiple of the {} rails", size.rails));
  size.rail_optimised = settings.flag({"topology.rail_optimised", "false",
                                       "NIC k of each node joins a leaf of rail k, and all leaves share the spines"});
  if (size.rail_optimised && (size.rails > 1 || std::fmod(product(std::span(down).subspan(1)), nics) != 0))
    settings.refuse("topology.rail_optimised",
                    fmt::format("needs one tree, whose leaves are a multiple of a node's {} NICs", nics));
  const std::uint32_t room = static_cast<std::uint32_t>(product(down)) * size.rails / nics;
  return std::make_unique<FatTree>(size, nics, read_node_count(settings, room));
}

FatTree::FatTree(const Shape& size, std::uint32_t nics_per_node, std::uint32_t nodes)
    : rails_(size.rails), striped_nics_(size.rail_optimised ? nics_per_node : 1) {
  const auto leaves = static_cast<std::uint32_t>(product(std::span(size.down).subspan(1)));
  for (std::uint32_t l = 0; l < size.down.size(); ++l) {
    const double ways_up = product(std::span(size.up).first(l));
    const Level level{.children = size.down[l],
                      .links_to_child = l == 0 ? 1 : size.parallel[l - 1],
                      .uplinks = l < size.up.size() ? size.up[l] : 0,
                      .first_switch = wiring().switches(),
                      .width = static_cast<std::uint32_t>(ways_up / product(std::span(size.parallel).first(l))),
                      .leaves_below = static_cast<std::uint32_t>(product(std::span(size.down).subspan(1, l))),
                      .ways_up = static_cast<std::uint32_t>(ways_up)};
    levels_.push_back(level);
    for (std::uint32_t index = 0; index < rails_ * leaves / level.leaves_below * level.width; ++index) {
      wire().add_switch(level.first_uplink() + level.uplinks);
      positions_.push_back({l, index / level.width});
    }
  }
  for (SwitchId id = 0; id < levels_.back().first_switch; ++id) connect_upwards(id);
  for (NicId nic = 0; nic < nodes * nics_per_node; ++nic) {
    if (nic % nics_per_node == 0) wire().add_node();
    wire().add_nic({nic % rails_ * leaves + slot_of(nic) / size.down[0], slot_of(nic) % size.down[0]});
  }
}

void FatTree::connect_upwards(SwitchId id) {
  const auto [l, subtree] = positions_[id];
  const Level& level = levels_[l];
  const Level& above = levels_[l + 1];
  const SwitchId first_parent =
      above.first_switch + subtree / above.children * above.width + (id - level.first_switch) % level.width;
  for (std::uint32_t uplink = 0; uplink < level.uplinks; ++uplink) {
    const Wiring::Socket parent{first_parent + uplink / above.links_to_child * level.width,
                                subtree % above.children * above.links_to_child + uplink % above.links_to_child};
    wire().connect({id, level.first_uplink() + uplink}, parent, static_cast<LinkClass>(l + 1));
  }
}

std::string FatTree::shape() const {
  // The hosts' bandwidth over that of the thinnest level.
  double taper = 1;
  double links = 1;
  for (std::size_t l = 0; l + 1 < levels_.size(); ++l) {
    links *= static_cast<double>(levels_[l].first_uplink()) / levels_[l].uplinks;
    taper = std::max(taper, links * (rates_.empty() ? 1 : rates_[0].bytes_per_s / rates_[l + 1].bytes_per_s));
  }
  const std::string tree =
      fmt::format("{}-level {}fat-tree{}", levels_.size(), striped_nics_ > 1 ? "rail-optimised " : "",
                  rails_ > 1 ? fmt::format(" on {} rails", rails_) : "");
  return taper > 1.005 ? fmt::format("{}, tapered {:.3g}:1", tree, taper) : tree;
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

std::string FatTree::switch_class(SwitchId id) const {
  return positions_[id].level == 0 ? "leaf" : fmt::format("spine{}", positions_[id].level);
}

std::uint32_t FatTree::group_of(SwitchId id) const {
  return levels_.size() < 2 ? 0 : id % leaves_in_rail() / levels_[levels_.size() - 2].leaves_below;
}

// Half of the subtrees reach the other half through their uplinks, so the thinnest level decides.
Bandwidth FatTree::narrowest_cut(std::span<const Bandwidth> by_class) const {
  const bool is_full = wiring().nics() == leaves_in_rail() * levels_.front().children * rails_;
  if (!is_full) return Topology::narrowest_cut(by_class);
  double narrowest = std::numeric_limits<double>::infinity();
  for (std::size_t l = 0; l + 1 < levels_.size(); ++l) {
    const Level& level = levels_[l];
    const double uplinks = static_cast<double>(levels_[l + 1].first_switch - level.first_switch) * level.uplinks;
    narrowest = std::min(narrowest, uplinks / 2 * by_class[l + 1].bytes_per_s);
  }
  return {narrowest};
}

}  // namespace fabrisim
