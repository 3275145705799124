#include "models/topology/topology.hpp"

#include <fmt/format.h>

#include "models/topology/distances.hpp"
#include "models/topology/min_cut.hpp"
#include "sim/engine/event.hpp"
#include "sim/text.hpp"

namespace fabrisim {

Bandwidth Topology::narrowest_cut(std::span<const Bandwidth> by_class) const {
  return cut_around_first_nic(wiring_, by_class);
}

std::string Topology::node_name(NodeId node) const {
  return has_host_names() ? host_names_[node] : fmt::format("node{}", node);
}

std::string Topology::end_name(PortId port) const {
  const std::uint32_t owner = wiring_.owner(port);
  if (!wiring_.is_nic(port)) return switch_name(owner);
  if (wiring_.nics_of(owner) == 1) return node_name(owner);
  return fmt::format("{}/nic{}", node_name(owner), wiring_.nic_at(port) - wiring_.first_nic(owner));
}

std::string Topology::link_name(PortId port) const {
  std::string name = fmt::format("{} -> {}", end_name(port), end_name(wiring_.peer(port)));
  if (!wiring_.joins_switches(port)) return name;
  const SwitchId from = wiring_.owner(port);
  int parallel = 0;
  int number = 0;
  for (PortId other = wiring_.first_port(from); other < wiring_.first_port(from + 1); ++other) {
    if (!wiring_.joins_switches(other)) continue;
    if (wiring_.owner(wiring_.peer(other)) == wiring_.owner(wiring_.peer(port))) ++parallel;
    if (other == port) number = parallel;
  }
  return parallel == 1 ? name : fmt::format("{} #{}", name, number);
}

std::uint32_t read_nics_per_node(Settings& settings) {
  return settings.count({"node.nics", "1", "NICs in a node"}, {1, 64});
}

std::uint32_t read_node_count(Settings& settings, std::uint32_t room) {
  if (room == 0) settings.refuse("node.nics", "the topology has too few host ports for one node with this many NICs");
  const Parameter nodes{"topology.nodes", "", "nodes, if they do not fill the topology"};
  return settings.has(nodes) ? settings.count(nodes, {1, room}) : room;
}

void limit_ports(const Settings& settings, const std::string& key, double ports) {
  if (ports < Tie::port_limit) return;
  settings.refuse(key, fmt::format("this topology has {:.3g} ports, past the limit of {}", ports,
                                   with_commas(Tie::port_limit - 1)));
}

Distances Topology::distances() const { return search_distances(wiring_); }

}  // namespace fabrisim
