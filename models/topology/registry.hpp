#pragma once

#include <string_view>

#include "models/topology/topology.hpp"

namespace fabrisim {

struct TopologyKind {
  std::string_view name;
  std::string_view help;
  std::unique_ptr<Topology> (*read)(Settings&);
};

std::span<const TopologyKind> topology_kinds();
/// For a program that links the library, before it loads a machine.
void add_topology_kind(const TopologyKind& kind);

}  // namespace fabrisim
