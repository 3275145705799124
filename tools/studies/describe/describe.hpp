#pragma once

#include <optional>

#include "mpi_replay/scenario/system.hpp"

namespace fabrisim {

/// What a machine is made of.
struct Inventory {
  /// By LinkClass.
  std::vector<std::int64_t> cables;
  std::int64_t switch_links = 0;
  /// The most that one switch has cabled.
  std::uint32_t switch_ports = 0;
  /// Missing unless every part has its figure.
  std::optional<double> cost;
  std::optional<double> power;
  std::map<std::string, std::int64_t> switches_by_class;
  /// Keys, by what their values rest on. An inherited or library value is also one of the first three.
  std::vector<std::string> sourced, assumed, unmarked, defaulted, inherited;
};

/// With the figures that need a search of the wiring, which takes long on a large machine.
struct Description : Inventory {
  Distances distances;
  /// One way.
  Bandwidth bisection;
  /// The pieces with nodes that no working cable joins.
  std::uint32_t parts = 1;
};

Inventory inventory_of(const System& system);
Description describe(const System& system);

}  // namespace fabrisim
