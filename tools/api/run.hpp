#pragma once

#include "tools/api/study.hpp"

/// One run, its causes, and a grid of runs.
namespace fabrisim {

/// Replays the scenario's workload. With `execution.detailed`, the result has all that a stored one holds.
Result run(const Scenario& scenario, const Execution& execution = {});

/// The run again, with one thing changed.
struct WhatIf {
  std::string name;
  /// As in "with twice the bandwidth".
  std::string words;
  TrialResult result{};
};

struct Explanation {
  /// A detailed one, with its critical path.
  Result run;
  /// An ideal network first; then twice the bandwidth, half the latency, the other routing and, unless the job has one,
  /// a compact allocation.
  std::vector<WhatIf> what_ifs;
};

/// Why a run takes its time.
Explanation explain(const Scenario& scenario, const Execution& execution = {});

/// One value that a sweep tries.
struct SweepValue {
  /// As tables show it.
  std::string label;
  /// In seconds, bytes or their rates, if it is a quantity.
  std::optional<double> quantity;
  /// Makes the change in a copy of the scenario. It may be called on any thread, and more than once.
  std::function<void(Scenario&)> apply;
};

struct SweepAxis {
  std::string name;
  std::vector<SweepValue> values;
};

// An axis over a key of the machine.
SweepAxis vary(const std::string& key, const std::vector<Time>& values);
SweepAxis vary(const std::string& key, const std::vector<Bytes>& values);
SweepAxis vary(const std::string& key, const std::vector<Bandwidth>& values);
SweepAxis vary(const std::string& key, const std::vector<double>& values);
/// Each seed also chooses the damaged links anew.
SweepAxis vary_seed(std::uint64_t first, std::uint32_t count);

inline constexpr std::string_view options_to_vary =
    "seed, ppn, placement, allocation, background, compute-scale, model, mpi, on";

/// `KEY=A,B,C` as a user types it. The key is a machine's, a library's variable, or one of `options_to_vary`. Each
/// value may be a range: `A..B` doubles, `A..B*F` multiplies, and `A..B+STEP` adds.
SweepAxis parse_axis(const std::string& text);

struct SweepPlan {
  /// Every combination of their values is a point. The last axis varies fastest.
  std::vector<SweepAxis> axes;
  /// If given, each finished point is kept in this folder at once, and is not run again.
  std::filesystem::path cache{};
  /// Only every `stride`th point from the `first` is run, so that several jobs can share a sweep through its cache.
  std::uint32_t first = 0;
  std::uint32_t stride = 1;
};

struct SweepPoint {
  /// By axis, the index of its value.
  std::vector<std::size_t> values;
  TrialResult result{};
  bool cached = false;
  void fields(auto& pass) { pass(values, result, cached); }
};

struct Sweep : StudyResult {
  std::vector<SweepAxis> axes{};
  std::vector<SweepPoint> points{};
};

/// Throws only if the plan is not valid, or if every point is refused.
Sweep sweep(const Scenario& scenario, const SweepPlan& plan, const Execution& execution = {});
/// Throws what the first point would, without running it. Returns the number of points.
std::size_t check_sweep(const Scenario& scenario, const SweepPlan& plan);

}  // namespace fabrisim
