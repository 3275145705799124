#include "tools/studies/design/designs.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "models/machine/component_costs.hpp"
#include "models/topology/registry.hpp"
#include "sim/settings/settings_yaml.hpp"
#include "sim/text.hpp"
#include "tools/studies/design/floor_plan.hpp"

namespace fabrisim {
namespace {

using Counts = std::vector<std::uint32_t>;

std::uint32_t parts_of(std::uint32_t total, std::uint32_t part) {
  return static_cast<std::uint32_t>(divide_up(total, part));
}

std::uint64_t volume_of(const Counts& lengths) {
  return std::accumulate(lengths.begin(), lengths.end(), std::uint64_t{1}, std::multiplies());
}

Design unbuildable(std::string name, std::string why) { return {std::move(name), "", 0, std::move(why)}; }

/// Adds the remaining lengths, longest first. No ring is more than twice as long as another.
void find_smallest_torus(Counts lengths, std::uint32_t nodes, std::uint32_t dimensions, Counts& best) {
  if (lengths.size() == dimensions) {
    if (volume_of(lengths) >= nodes && (best.empty() || volume_of(lengths) < volume_of(best))) best = lengths;
    return;
  }
  const auto longest =
      lengths.empty() ? static_cast<std::uint32_t>(2 * std::pow(nodes, 1.0 / dimensions)) : lengths.back();
  lengths.push_back(0);
  for (lengths.back() = 3; lengths.back() <= longest; ++lengths.back()) {
    if (2 * lengths.back() >= lengths.front()) find_smallest_torus(lengths, nodes, dimensions, best);
  }
}

Design torus_design(std::uint32_t nodes, std::uint32_t radix, std::uint32_t dimensions) {
  const std::string name = fmt::format("torus-{}d", dimensions);
  const std::uint32_t ports = 2 * dimensions + 1;
  if (ports > radix) return unbuildable(name, fmt::format("it needs switches of {} ports", ports));
  Counts lengths;
  find_smallest_torus({}, nodes, dimensions, lengths);
  // A torus of many dimensions may have no shape near a small size.
  if (lengths.empty() || volume_of(lengths) > std::uint64_t{nodes} * 3 / 2)
    return unbuildable(name, "each of its shapes has over 1.5 switches a node");
  return {name, fmt::format("{{kind: torus, dims: [{}], nodes: {}}}", fmt::join(lengths, ", "), nodes), ports};
}

/// Only the leaves are tapered.
Design fat_tree_design(std::uint32_t nodes, std::uint32_t radix, std::uint32_t taper) {
  const std::string name = fmt::format("fat-tree-{}to1", taper);
  const std::uint32_t uplinks = radix / (taper + 1);
  if (nodes <= radix && taper == 1) return {"one-switch", fmt::format("{{kind: fat-tree, down: [{}]}}", nodes), radix};
  if (nodes <= radix) return unbuildable(name, "one switch holds all the nodes");
  if (uplinks == 0) return unbuildable(name, fmt::format("it needs switches of {} ports", taper + 1));
  Counts down{uplinks * taper};
  Counts up{uplinks};
  std::uint32_t below = parts_of(nodes, down[0]);
  for (; below > radix; below = parts_of(below, radix / 2)) {
    down.push_back(radix / 2);
    up.push_back(radix / 2);
  }
  down.push_back(below);
  // The top level needs fewer switches if it takes several links from each child.
  Counts parallel(up.size(), 1);
  for (std::uint32_t links = 1; links * below <= radix; ++links) {
    if (up.back() % links == 0) parallel.back() = links;
  }
  return {name,
          fmt::format("{{kind: fat-tree, down: [{}], up: [{}], parallel: [{}], nodes: {}}}", fmt::join(down, ", "),
                      fmt::join(up, ", "), fmt::join(parallel, ", "), nodes),
          radix};
}

/// Empty if groups with so many global ports each can all be joined.
std::string obstacle_to_groups(std::uint32_t groups, std::uint32_t global_ports) {
  if (groups < 2) return "one group holds all the nodes";
  if (global_ports >= groups - 1) return "";
  return fmt::format("a group's {} cannot reach the {} other groups", counted(global_ports, "global port"), groups - 1);
}

/// Balanced as Kim et al. advise: twice as many switches in a group as NICs on a switch.
Design dragonfly_design(std::uint32_t nodes, std::uint32_t radix) {
  const std::uint32_t hosts = (radix + 1) / 4;
  const std::uint32_t groups = parts_of(nodes, 2 * hosts * hosts);
  const std::uint32_t members = parts_of(nodes, hosts * groups);
  const std::uint32_t global = members * std::min(hosts, radix - hosts - (members - 1));
  if (const std::string why = obstacle_to_groups(groups, global); !why.empty()) return unbuildable("dragonfly", why);
  return {"dragonfly",
          fmt::format("{{kind: dragonfly, groups: {}, switches_per_group: {}, nics_per_switch: {}, "
                      "links_per_group_pair: {}, nodes: {}}}",
                      groups, members, hosts, global / (groups - 1), nodes),
          radix};
}

Design dragonfly_plus_design(std::uint32_t nodes, std::uint32_t radix) {
  const std::uint32_t half = radix / 2;
  const std::uint32_t groups = parts_of(nodes, half * half);
  const std::uint32_t leaves = parts_of(nodes, half * groups);
  if (const std::string why = obstacle_to_groups(groups, leaves * half); !why.empty())
    return unbuildable("dragonfly-plus", why);
  return {"dragonfly-plus",
          fmt::format("{{kind: dragonfly+, groups: {}, leaves_per_group: {}, spines_per_group: {}, "
                      "nics_per_leaf: {}, links_per_group_pair: {}, nodes: {}}}",
                      groups, leaves, half, half, leaves * half / (groups - 1), nodes),
          radix};
}

/// Whether `key` is `general`, or that for one class of link.
bool is_within(const std::string& key, const std::string& general) {
  const std::vector<std::string_view> words = split(key, ".");
  if (general == "cost.cable" || general == "cost.metre") return key == general || key.starts_with("cost.cables.");
  return key == general || (words.size() == 3 && words[0] == "links" && general == fmt::format("links.{}", words[2]));
}

using KeyLines = std::vector<std::pair<std::string, std::string>>;

/// Says where the prices that are tagged `!prices` come from, and in which currency they are.
void cite_price_list(KeyLines& lines, Settings& list, const std::filesystem::path& file, Settings& given) {
  const Parameter about{"about", "", ""};
  const std::string source =
      fmt::format("the price list {}{}", file.filename().string(), list.has(about) ? ": " + list.text(about) : "");
  const std::string currency = read_currency(list, {"currency", "", ""});
  const std::string wanted = read_currency(given, {"cost.currency", "", ""});
  const bool is_used =
      std::any_of(lines.begin(), lines.end(), [](const auto& line) { return line.second.starts_with("!prices"); });
  if (is_used && !currency.empty() && !wanted.empty() && wanted != currency)
    given.refuse("cost.currency", fmt::format("the price list is in {}; give --prices a list in {}", currency, wanted));
  if (wanted.empty() && !currency.empty()) lines.emplace_back("cost.currency", currency);
  lines.emplace_back("sources.prices", yaml_value({{source}, false, Source::file, "", ""}));
}

}  // namespace

std::vector<Design> proposed_designs(std::uint32_t nodes, std::uint32_t radix) {
  std::vector<Design> designs{torus_design(nodes, radix, 3), torus_design(nodes, radix, 5)};
  if (designs[0].topology.empty() && designs[1].topology.empty()) designs.push_back(torus_design(nodes, radix, 2));
  for (const std::uint32_t taper : {1U, 2U, 4U}) designs.push_back(fat_tree_design(nodes, radix, taper));
  designs.insert(designs.end(), {dragonfly_design(nodes, radix), dragonfly_plus_design(nodes, radix)});
  return designs;
}

std::string machine_file_of(const Design& design, const std::filesystem::path& prices,
                            const std::vector<Settings::Values>& overrides) {
  Settings model(prices);
  model.overlay(read_yaml_file(prices, Source::file));
  const auto price = [&](const std::string& key) {
    return model.number({key, "", "a number of the price model"}, {-1e9, 1e9});
  };
  Settings shape(design.name);
  shape.overlay(read_assignment("topology=" + design.topology, design.name));
  const std::unique_ptr<Topology> topology = shape.pick({"topology.kind", "", ""}, topology_kinds()).read(shape);

  KeyLines lines{{"name", design.name}, {"topology", design.topology}, {"routing.algorithm", "adaptive"}};
  const auto assume = [&](const std::string& key, double number, std::string_view unit = "") {
    lines.emplace_back(key, fmt::format("!assumed {:.1f}{}", number, unit));
  };
  const auto quote = [&](const std::string& key, double cost) {
    lines.emplace_back(key, fmt::format("!prices {:.1f}", cost));
  };
  quote("cost.switch", std::max(price("switch.port"), price("switch.fixed") + price("switch.port") * design.ports));
  quote("cost.nic", price("nic"));
  if (model.has({"watts_a_port", "", ""})) {
    assume("power.switch", price("watts_a_port") * design.ports, " W");
    assume("power.nic", price("watts_a_port"), " W");
  }
  Settings own(design.name);
  for (const Settings::Values& values : overrides) own.overlay(values);
  // Without a price for the cable, a price for the metre stands only for the list's.
  const Parameter metre{"cost.metre", "", ""};
  const bool only_metre = own.has(metre) && !own.has({"cost.cable", "", ""});
  auto lengths = cable_lengths(*topology);
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    const std::string name = topology->link_classes()[i];
    for (const std::string& key : {std::string("links.length"), fmt::format("links.{}.length", name)}) {
      if (own.has({key, "", ""})) lengths[i] = {own.measure({key, "", ""}, "m")};
    }
    const auto count = static_cast<double>(lengths[i].size());
    double metres = 0;
    double cost = 0;
    for (const double length : lengths[i]) {
      const std::string medium = length <= price("copper.longest") ? "copper" : "optical";
      metres += length / count;
      cost +=
          (price(medium + ".fixed") + (only_metre ? own.number(metre, {0, 1e12}) : price(medium + ".metre")) * length) /
          count;
    }
    assume(fmt::format("links.{}.length", name), metres, " m");
    assume(fmt::format("links.{}.latency", name), std::max(5 * metres, 1.0), " ns");
    quote("cost.cables." + name, cost);
  }
  // A general key replaces the floor plan's lines for each class, but not the user's.
  KeyLines given;
  for (const Settings::Values& values : overrides) {
    for (const auto& [key, setting] : values) {
      if (only_metre && key == metre.key) continue;
      std::erase_if(lines, [&, &general = key](const auto& line) { return is_within(line.first, general); });
      std::erase_if(given, [&, &again = key](const auto& line) { return line.first == again; });
      given.emplace_back(key, yaml_value(setting));
    }
  }
  cite_price_list(lines, model, prices, own);
  lines.insert(lines.end(), given.begin(), given.end());
  std::string text = "# Lengths, latencies and prices are means over a simple floor plan.\n";
  for (const auto& [key, value] : lines) text += fmt::format("{}: {}\n", key, value);
  return text;
}

}  // namespace fabrisim
