#include "models/topology/dragonfly.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/text.hpp"

namespace fabrisim {
namespace {

constexpr LinkClass local_links = 1;
constexpr LinkClass global_links = 2;

/// The pairs that a cut through the middle of `count` things separates.
double pairs_across(double count) { return std::floor(count / 2) * std::ceil(count / 2); }

}  // namespace

std::unique_ptr<Topology> Dragonfly::read(Settings& settings) {
  const Shape size{
      .groups = settings.count({"topology.groups", "", "groups of switches"}, {1, 4096}),
      .switches_per_group = settings.count({"topology.switches_per_group", "", "switches in a group"}, {1, 1024}),
      .nics_per_switch = settings.count({"topology.nics_per_switch", "", "host ports on a switch"}, {1, 1024}),
      .links_per_group_pair =
          settings.count({"topology.links_per_group_pair", "1", "links between two groups"}, {1, 4096})};
  const double global_ports = (size.groups - 1.0) * size.links_per_group_pair;
  const double members = size.switches_per_group;
  if (global_ports / members > 32768) {
    settings.refuse("topology.links_per_group_pair", "past the limit of 32,768 global ports on a switch");
  }
  limit_ports(settings, "topology.groups",
              size.groups * (global_ports + members * (2 * size.nics_per_switch + members - 1)));
  const std::uint32_t nics = read_nics_per_node(settings);
  const std::uint32_t room = size.groups * size.switches_per_group * size.nics_per_switch / nics;
  return std::make_unique<Dragonfly>(size, nics, read_node_count(settings, room));
}

Dragonfly::Dragonfly(Shape size, std::uint32_t nics_per_node, std::uint32_t nodes) : size_(size) {
  const std::uint32_t others = size.groups - 1;
  const std::uint32_t copies = size.links_per_group_pair;
  const std::uint64_t links = std::uint64_t{others} * copies;
  const auto member_of = [&](std::uint32_t copy, std::uint32_t ahead) {
    return static_cast<std::uint32_t>((std::uint64_t{copy} * others + ahead) * size.switches_per_group / links);
  };
  std::vector<std::uint32_t> ports(size.switches_per_group, size.nics_per_switch + size.switches_per_group - 1);
  for (std::uint32_t ahead = 0; ahead < others; ++ahead) {
    for (std::uint32_t copy = 0; copy < copies; ++copy) {
      const std::uint32_t member = member_of(copy, ahead);
      gates_.push_back({member, ports[member]++, member_of(copy, others - 1 - ahead)});
    }
  }
  for (std::uint32_t group = 0; group < size.groups; ++group) {
    for (const std::uint32_t count : ports) wire().add_switch(count);
  }
  for (std::uint32_t group = 0; group < size.groups; ++group) connect_group(group);
  attach_nodes_in_order(nodes, nics_per_node, size.nics_per_switch);
}

void Dragonfly::connect_group(std::uint32_t group) {
  const std::uint32_t members = size_.switches_per_group;
  const SwitchId first = group * members;
  for (std::uint32_t a = 0; a < members; ++a) {
    for (std::uint32_t b = a + 1; b < members; ++b) {
      wire().connect({first + a, local_port(a, b)}, {first + b, local_port(b, a)}, local_links);
    }
  }
  for (std::uint32_t other = group + 1; other < size_.groups; ++other) {
    for (std::uint32_t copy = 0; copy < size_.links_per_group_pair; ++copy) {
      const Gate& out = gates(group, other)[copy];
      const Gate& back = gates(other, group)[copy];
      wire().connect({first + out.member, out.port}, {other * members + back.member, back.port}, global_links);
    }
  }
}

std::string Dragonfly::shape() const {
  return fmt::format("dragonfly, {} of {}", counted(size_.groups, "group"),
                     counted(size_.switches_per_group, "switch"));
}

std::string Dragonfly::switch_name(SwitchId id) const {
  return fmt::format("g{}.s{}", group_of(id), id % size_.switches_per_group);
}

Bandwidth Dragonfly::narrowest_cut(std::span<const Bandwidth> by_class) const {
  if (size_.groups > 1) {
    return {pairs_across(size_.groups) * size_.links_per_group_pair * by_class[global_links].bytes_per_s};
  }
  if (size_.switches_per_group == 1) return {std::numeric_limits<double>::infinity()};
  return {pairs_across(size_.switches_per_group) * by_class[local_links].bytes_per_s};
}

}  // namespace fabrisim
