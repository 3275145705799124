#pragma once

#include "tools/calibration/prediction.hpp"

namespace fabrisim {

struct FittedValue {
  enum class Support : std::uint8_t {
    determined,
    /// The fit needs some value, but others could make up for a very different one.
    loose,
    /// It followed a value that was fitted, and is now set to what it was.
    kept,
    /// The measurements ask for no other value than the base's.
    none,
    /// It keeps the base's value, because a path that was not measured uses it too.
    shared,
  };

  std::string key;
  /// In YAML. Either may be empty, for not set.
  std::string base;
  std::string value;
  Support support = Support::determined;

  [[nodiscard]] bool is_written() const {
    return support < Support::none && (value != base || support == Support::kept);
  }
};

/// Fits costs, thresholds and collective algorithms to the curves. The search uses the analytic model where that is
/// close, which is up to two nodes.
std::vector<FittedValue> calibrate(const SystemChoice& base, const std::vector<Curve>& curves, std::uint64_t seed,
                                   const TrialRunner& runner);

}  // namespace fabrisim
