#pragma once

#include <span>

#include "mpi_replay/scenario/catalog.hpp"
#include "sim/settings/settings.hpp"

namespace fabrisim {

/// What a design's switches and links are. Nodes, NICs and the library are the same on all, so only fabrics differ.
struct Technology {
  std::string_view name;
  /// Within the presets' folder; empty for the keys' defaults.
  std::string_view preset;
  /// The designs that vendors usually bid with it.
  std::vector<std::string> usual_designs;
  /// Hashing and per-flow routes do not work with a torus's escape channel.
  bool routes_tori = false;
};

std::span<const Technology> technologies();

/// The preset's link rate, packets, switches, routing, flow control and congestion control, each with its basis.
Settings::Values fabric_keys(const Technology& technology, std::string_view topology_kind, const Catalog& catalog);

}  // namespace fabrisim
