#include "models/topology/dragonfly_plus.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/text.hpp"

namespace fabrisim {

std::unique_ptr<Topology> DragonflyPlus::read(Settings& settings) {
  const std::uint32_t groups = settings.count({"topology.groups", "", "groups of switches"}, {1, 4096});
  Shape size{{},
             settings.count({"topology.leaves_per_group", "", "switches with NICs in a group"}, {1, 1024}),
             settings.count({"topology.spines_per_group", "", "switches with global links in a group"}, {1, 1024}),
             settings.count({"topology.nics_per_leaf", "", "host ports on a leaf"}, {1, 1024})};
  size.global = read_global_links(settings, groups, size.spines);
  limit_ports(
      settings, "topology.groups",
      groups * ((groups - 1.0) * size.global.links_per_pair + 2.0 * size.leaves * (size.nics_per_leaf + size.spines)));
  return std::make_unique<DragonflyPlus>(
      size, read_attachments(settings, {groups, size.switches_per_group(), size.leaves, size.nics_per_leaf}));
}

DragonflyPlus::DragonflyPlus(Shape size, const Attachments& attachments)
    : size_(size), global_(size.global, size.spines, size.leaves) {
  for (std::uint32_t group = 0; group < global_.groups(); ++group) {
    const SwitchId first = wiring().switches();
    for (std::uint32_t leaf = 0; leaf < size.leaves; ++leaf) wire().add_switch(size.nics_per_leaf + size.spines);
    for (std::uint32_t spine = 0; spine < size.spines; ++spine) {
      wire().add_switch(global_.ports_of(spine));
      for (std::uint32_t leaf = 0; leaf < size.leaves; ++leaf) {
        wire().connect({first + leaf, size.nics_per_leaf + spine}, {first + size.leaves + spine, leaf}, local_links);
      }
    }
  }
  global_.connect(wire(), size.switches_per_group(), size.leaves, global_links);
  attach(wire(), attachments);
}

std::string DragonflyPlus::shape() const {
  return fmt::format("dragonfly+, {} of {} + {} switches", counted(global_.groups(), "group"), size_.leaves,
                     size_.spines);
}

std::string DragonflyPlus::switch_class(SwitchId id) const {
  return id % size_.switches_per_group() < size_.leaves ? "leaf" : "spine";
}

std::string DragonflyPlus::switch_name(SwitchId id) const {
  const std::uint32_t member = id % size_.switches_per_group();
  return fmt::format("g{}.{}{}", group_of(id), switch_class(id),
                     member < size_.leaves ? member : member - size_.leaves);
}

Bandwidth DragonflyPlus::narrowest_cut(std::span<const Bandwidth> by_class) const {
  return global_.narrowest_cut(wiring(), by_class, global_links);
}

}  // namespace fabrisim
