#pragma once

#include "mpi_replay/scenario/system.hpp"

namespace fabrisim {

struct Design {
  std::string name;
  /// The machine file's `topology` section, in YAML.
  std::string topology;
  /// Of each switch.
  std::uint32_t ports = 0;
  /// Why it cannot be built; then it has only a name.
  std::string obstacle{};
};

/// Tori, fat-trees, a dragonfly and a dragonfly+ of that many nodes, from switches of that radix.
std::vector<Design> proposed_designs(std::uint32_t nodes, std::uint32_t radix);

/// A design's machine file, with its cables' latencies and its prices from the model in `prices`, and then
/// `overrides`.
std::string machine_file_of(const Design& design, const std::filesystem::path& prices,
                            const std::vector<Settings::Values>& overrides);

}  // namespace fabrisim
