#pragma once

#include <cstdint>

namespace fabrisim {

/// Which loops may be cut short: none, those with identical iterations, or also those that vary their peers.
enum class Skipping : std::uint8_t { none, identical, all };

/// The shortcuts that a run may take.
struct Leeway {
  Skipping skipping = Skipping::none;
  bool has_trains = true;
  /// See LoopPlan.
  bool has_pauses = true;
};

}  // namespace fabrisim
