#pragma once

#include "models/machine/machine.hpp"

namespace fabrisim {

/// Links that are to fail or be slow in a run. They are given as a share of the cables between switches, such as "5%",
/// which `seed` picks, or as a list of names as reports print them.
struct Damage {
  std::string failed_links{};
  /// Each is `LINKS:FACTOR`. A factor of 0.25 and one of 4 both leave a quarter of the bandwidth.
  std::vector<std::string> slow_links{};
  std::uint64_t seed = 1;

  [[nodiscard]] bool any() const { return !failed_links.empty() || !slow_links.empty(); }
};

/// Damages both directions of each cable, and routes around those that fail.
void apply_damage(Machine& machine, const Damage& damage);

}  // namespace fabrisim
