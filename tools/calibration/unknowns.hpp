#pragma once

#include "mpi_replay/system.hpp"
#include "tools/calibration/measurements.hpp"

/// What calibration may change.
namespace fabrisim {

/// A time or a rate. The fit works on its cost: a multiple of the typical time, or of the typical rate's inverse.
struct Unknown {
  std::string key;
  /// "ns" for a time.
  std::string_view unit;
  double typical;
  /// Whether a curve can depend on it.
  bool (*matters)(const Curve&);
  /// The base's, and where the search starts.
  double base = 0;
  double start = 0;
  double least = 0;

  [[nodiscard]] std::string text(double cost) const;
};

/// A threshold, or another choice among a few values.
struct Switch {
  std::string key;
  bool (*matters)(const Curve&);
  /// Empty if the base has none.
  std::string base;
  /// The likeliest first: for a threshold, the size before the largest step in the curves.
  std::vector<std::string> values;
};

/// Those that some curve can depend on, and that the user has not fixed with --set or a variable.
std::vector<Unknown> unknowns_for(const System& base, const std::vector<Curve>& curves);
std::vector<Switch> switches_for(const System& base, const std::vector<Curve>& curves);

}  // namespace fabrisim
