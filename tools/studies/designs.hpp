#pragma once

#include "mpi_replay/system.hpp"

namespace fabrisim {

struct Design {
  std::string name;
  /// The machine file's `topology` section, in YAML.
  std::string topology;
  /// Of each switch.
  std::uint32_t ports = 0;
};

/// The tori, fat-trees, dragonfly and dragonfly+ of that many nodes that switches of that radix can build.
std::vector<Design> feasible_designs(std::uint32_t nodes, std::uint32_t radix);

/// A design's machine file, with its cables' latencies and its prices from the model in `prices`, and then
/// `assignments`.
std::string machine_file_of(const Design& design, const std::filesystem::path& prices,
                            const std::vector<std::string>& assignments);

}  // namespace fabrisim
