#pragma once

#include <string_view>

#include "models/topology/topology.hpp"

namespace fabrisim {

/// An entry in the registry of topologies. `name` is what users give as `topology.kind`, and `read` builds one from its
/// own keys.
struct TopologyKind {
  std::string_view name;
  std::string_view help;
  std::unique_ptr<Topology> (*read)(Settings&);
};

std::span<const TopologyKind> topology_kinds();
/// Registers another. A program that links the library calls it before it loads a machine.
void add_topology_kind(const TopologyKind& kind);

}  // namespace fabrisim
