#pragma once

#include "models/fabric/trains.hpp"

namespace fabrisim {

/// Which loops may be cut short: none, those with identical iterations, or also those that vary their peers.
enum class Skipping : std::uint8_t { none, identical, all };

/// The shortcuts that a run may take.
struct Leeway {
  Skipping skipping = Skipping::none;
  /// In packets.
  std::int64_t longest_train = Trains::any_length;
  /// See LoopPlan.
  bool has_pauses = true;
};

}  // namespace fabrisim
