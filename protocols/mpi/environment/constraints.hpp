#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/settings/settings.hpp"

namespace fabrisim {

/// Sizes by the name of their variable.
using VariableSizes = std::map<std::string, std::int64_t>;

/// A rule of the real library that ties its variables together: times * sum + spare <= within.
struct Constraint {
  /// What the library does if the rule is broken. It checks its rules in this order.
  enum class Otherwise : std::uint8_t {
    /// The first of `sum` is cut to fit, goes back to its default, or becomes 0.
    lower,
    reset,
    zero,
    /// `within` grows to fit.
    raise,
    /// Messages go in pieces of `within`.
    split,
    /// MPI_Init fails.
    fail,
  };

  std::vector<std::string> sum;
  std::int64_t times = 1;
  std::int64_t spare = 0;
  /// Advice leaves so much more room than the library insists on.
  std::int64_t margin = 0;
  std::string within;
  Otherwise otherwise = Otherwise::fail;

  /// The least that `within` may be.
  [[nodiscard]] std::int64_t needed(const VariableSizes& sizes) const;
  /// If the rule is broken, changes `sizes` as the library would and says what happened, or throws InputError, to
  /// which the caller adds the file and line. Empty if the rule holds.
  std::string enforce(VariableSizes& sizes, const VariableSizes& defaults) const;
};

/// Takes the section `constraints` out of a profile. They may name only the variables in `known`.
std::vector<Constraint> read_constraints(Settings& profile, const std::vector<std::string>& known);

}  // namespace fabrisim
