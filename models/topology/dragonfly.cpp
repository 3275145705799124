#include "models/topology/dragonfly.hpp"

#include <fmt/format.h>

#include "sim/text.hpp"

namespace fabrisim {

std::unique_ptr<Topology> Dragonfly::read(Settings& settings) {
  const std::uint32_t groups = settings.count({"topology.groups", "", "groups of switches"}, {1, 4096});
  const std::uint32_t members = settings.count({"topology.switches_per_group", "", "switches in a group"}, {1, 1024});
  const HostPorts ports{groups, members, members,
                        settings.count({"topology.nics_per_switch", "", "host ports on a switch"}, {1, 1024})};
  const Shape size = read_links(settings, ports);
  return std::make_unique<Dragonfly>(size, read_attachments(settings, ports));
}

Dragonfly::Shape Dragonfly::read_links(Settings& settings, HostPorts ports) {
  const Shape size{
      read_global_links(settings, ports.groups, ports.switches_per_group), ports.switches_per_group, ports.ports_each,
      settings.count({"topology.links_per_switch_pair", "1", "links between two switches of a group"}, {1, 32})};
  const double members = size.switches_per_group;
  limit_ports(settings, "topology.groups",
              ports.groups * ((ports.groups - 1.0) * size.global.links_per_pair +
                              members * (2 * ports.ports_each + (members - 1) * size.links_per_switch_pair)));
  return size;
}

Dragonfly::Dragonfly(Shape size, const Attachments& attachments, std::vector<std::string> switch_names)
    : size_(size),
      global_(size.global, size.switches_per_group, local_port(0, size.switches_per_group)),
      switch_names_(std::move(switch_names)) {
  const std::uint32_t members = size.switches_per_group;
  for (SwitchId id = 0; id < global_.groups() * members; ++id) wire().add_switch(global_.ports_of(id % members));
  for (std::uint32_t group = 0; group < global_.groups(); ++group) connect_group(group * members);
  global_.connect(wire(), members, 0, global_links);
  attach(wire(), attachments);
}

void Dragonfly::connect_group(SwitchId first) {
  for (std::uint32_t a = 0; a < size_.switches_per_group; ++a) {
    for (std::uint32_t b = a + 1; b < size_.switches_per_group; ++b) {
      for (std::uint32_t copy = 0; copy < size_.links_per_switch_pair; ++copy) {
        wire().connect({first + a, local_port(a, b) + copy}, {first + b, local_port(b, a) + copy}, local_links);
      }
    }
  }
}

std::string Dragonfly::shape() const {
  return fmt::format("dragonfly, {} of {}", counted(global_.groups(), "group"),
                     counted(size_.switches_per_group, "switch"));
}

std::string Dragonfly::switch_name(SwitchId id) const {
  if (id < switch_names_.size() && !switch_names_[id].empty()) return switch_names_[id];
  return fmt::format("g{}.s{}", group_of(id), id % size_.switches_per_group);
}

Bandwidth Dragonfly::narrowest_cut(std::span<const Bandwidth> by_class) const {
  return global_.narrowest_cut(wiring(), by_class, global_links);
}

}  // namespace fabrisim
