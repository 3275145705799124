#pragma once

#include "tools/studies/trials.hpp"

namespace fabrisim {

inline constexpr std::string_view options_to_vary =
    "seed, ppn, placement, allocation, background, compute-scale, model, mpi, on";

struct SweepAxis {
  /// A machine key, a library's variable, or one of `options_to_vary`.
  std::string key;
  std::vector<std::string> values;
};

/// `KEY=A,B,C`, where each may be a range: `A..B` doubles, `A..B*F` multiplies, and `A..B+STEP` adds.
SweepAxis parse_axis(const std::string& text);

struct SweepPoint {
  /// By axis.
  std::vector<std::string> values;
  ScenarioChoice choice;
};

/// The cross product, with the last axis fastest.
std::vector<SweepPoint> sweep_points(const ScenarioChoice& base, const std::vector<SweepAxis>& axes);

struct SweepResult {
  TrialResult result;
  bool cached = false;
  void fields(auto& pass) { pass(result, cached); }
};

/// Each finished point is kept in `folder` at once, under a hash of all that decides it. An empty folder keeps nothing.
std::vector<SweepResult> run_sweep(const std::vector<SweepPoint>& points, const Workload& workload,
                                   const std::filesystem::path& folder, const TrialRunner& runner);

/// In seconds, bytes or their rates, if it is a quantity.
std::optional<double> quantity_in(const std::string& value);

/// A library's variable, as against a machine key.
bool is_variable(const std::string& key);

}  // namespace fabrisim
