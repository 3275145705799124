#pragma once

#include "tools/api/study.hpp"

/// One run, its causes, a model for other sizes, and a grid of runs.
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

/// As the POP centre of excellence defines them. Their product is the share of all ranks' time that is spent outside
/// the library.
struct Efficiency {
  /// The ranks' mean time outside it, over the most.
  double load_balance = 1;
  /// That most, over the run's time if communication took none.
  double serialisation = 1;
  /// That time, over the real one.
  double transfer = 1;
};

struct Explanation {
  /// A detailed one, with its critical path and its time by call.
  Result run;
  /// An ideal network first; then twice the bandwidth, half the latency and the other routing, and under ECMP spraying
  /// and more flows. Unless the job has them already, a compact allocation and perfect balance follow.
  std::vector<WhatIf> what_ifs{};
  /// Nothing if no rank computes.
  std::optional<Efficiency> efficiency{};
  /// The added latency between nodes at which the run is 5% slower; nothing if a second is not enough.
  std::optional<Time> latency_tolerance{};
};

/// Why a run takes its time.
Explanation explain(const Scenario& scenario, const Execution& execution = {});

/// What a workload does, summed over its ranks. A collective counts as one message of each member.
struct WorkTotals {
  double messages = 0;
  double bytes = 0;
  /// Operations that are given as a count are taken at 10 G/s.
  double compute_s = 0;
  /// Not a sum, but the time of a replay; 0 if there was none.
  double time_s = 0;
};

/// A model of a program at any rank count.
struct ScaledModel {
  struct Check {
    std::uint32_t ranks = 0;
    WorkTotals recorded;
    WorkTotals modelled;
  };

  /// The text of a model file, which `load_workload` reads.
  std::string file;
  /// Sentences: what was found, what had to be assumed, and the traffic that fits no pattern.
  std::vector<std::string> findings;
  std::vector<std::string> assumptions;
  std::vector<std::string> unexplained;
  /// Of the largest recording's bytes.
  double unexplained_share = 0;
  /// Each recording against this model, from the smallest on.
  std::vector<Check> fits{};
  /// From three recordings on: the largest against a model of the others.
  std::optional<Check> held_out{};
  /// Whether all `fits` are close; nothing if none is far off, but some recording could not be checked.
  std::optional<bool> reproduces{};
  /// Unless it does: sentences on what is off or not checked.
  std::vector<std::string> warnings{};
};

/// Fits a model to traces of one program with different rank counts, and checks it by replaying both on `machine`.
/// Without `is_strong`, the kind of scaling is a guess.
ScaledModel scale(const std::vector<std::shared_ptr<const Workload>>& traces, const MachineConfig& machine,
                  std::optional<bool> is_strong = {});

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
  /// Its name is an option of the generator or model file, and each label a value of that. Such values need no `apply`.
  bool is_of_workload = false;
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

/// `KEY=A,B,C` as a user types it. The key is a machine's, a library's variable, one of `options_to_vary`, or
/// an option of the workload, such as `ranks`. Each value may be a range: `A..B` doubles, `A..B*F` multiplies, and
/// `A..B+STEP` adds.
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

/// A point of the generator `train`.
struct TrainingPoint {
  /// What the fullest GPU needs. A point that does not fit has failed.
  Bytes memory;
  bool fits = true;
  /// These two are 0 unless the point is done.
  double mfu = 0;
  Time exposed{};
};

struct SweepPoint {
  /// By axis, the index of its value.
  std::vector<std::size_t> values;
  TrialResult result{};
  bool cached = false;
  /// Where the ranks vary: the work done for each rank's time, over that of the smallest job whose other values are the
  /// same. The work is fixed if the workload scales strongly, and else grows with the ranks.
  std::optional<double> efficiency{};
  std::optional<TrainingPoint> training{};
  void fields(auto& pass) { pass(values, result, cached, efficiency, training); }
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
