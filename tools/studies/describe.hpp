#pragma once

#include <optional>

#include "mpi_replay/system.hpp"

namespace fabrisim {

struct Description {
  /// By LinkClass.
  std::vector<std::int64_t> cables;
  std::int64_t switch_links = 0;
  /// The most that one switch has cabled.
  std::uint32_t switch_ports = 0;
  Distances distances;
  /// One way.
  Bandwidth bisection;
  std::optional<double> cost;
  std::optional<double> power;
  std::map<std::string, std::int64_t> switches_by_class;
  /// Keys, by what their values rest on. An inherited or library value is also one of the first three.
  std::vector<std::string> sourced, assumed, unmarked, defaulted, inherited;
};

/// Of prices or watts; missing unless every part has its figure.
std::optional<double> total_of(const PerPart& each, const Machine& machine);

Description describe(const System& system);

}  // namespace fabrisim
