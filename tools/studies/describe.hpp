#pragma once

#include <optional>

#include "mpi_replay/system.hpp"

namespace fabrisim {

struct Description {
  /// By LinkClass.
  std::vector<std::int64_t> cables;
  std::int64_t switch_links = 0;
  Distances distances;
  /// One way.
  Bandwidth bisection;
  std::optional<double> cost;
  /// Keys that took a default.
  std::vector<std::string> defaulted;
};

Description describe(const System& system);

}  // namespace fabrisim
