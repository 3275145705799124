#pragma once

#include <tuple>

#include "models/machine/machine.hpp"
#include "tools/api/study.hpp"

/// The model beside measurements of a real machine.
namespace fabrisim {

/// A measurement beside its prediction.
struct CheckedPoint {
  Bytes bytes;
  /// In seconds or, for a curve of bandwidths, in bytes a second.
  double measured = 0;
  double predicted = 0;

  [[nodiscard]] double error() const { return predicted / measured - 1; }
};

/// One benchmark's curve in one file.
struct CheckedCurve {
  std::string file;
  std::string benchmark;
  std::uint32_t nodes = 0;
  std::uint32_t ranks_per_node = 0;
  bool is_bandwidth = false;
  std::vector<CheckedPoint> points{};
  bool on_gpus = false;
  bool is_collective = false;
};

struct Validation : StudyResult {
  std::vector<CheckedCurve> curves{};
};

/// Predicts measurements, which are the paths of manifests or of outputs of two-node benchmarks.
Validation validate(const MachineConfig& machine, const std::vector<std::string>& measurements, std::uint64_t seed = 1,
                    const Execution& execution = {});

struct TraceValidation : StudyResult {
  /// Until the last rank ends.
  Time recorded{};
  Time predicted{};
  /// The mean over the ranks, in seconds.
  double recorded_in_mpi_s = 0;
  double predicted_in_mpi_s = 0;
};

/// Sets a trace's replay beside the times that it recorded.
TraceValidation validate(const Scenario& scenario, const Execution& execution = {});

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

struct CalibrationPlan {
  /// As for `validate`.
  std::vector<std::string> measurements;
  /// Where the caller will keep the fitted file, whose paths are relative to it. Nothing is written there.
  std::filesystem::path file;
  std::uint64_t seed = 1;
  /// Measurements that are not fitted, and tell the accuracy. Without any, a first fit holds the largest jobs out for
  /// that.
  std::vector<std::string> checks{};
};

/// Its curves are those of the fitted machine, and its scenario is the base.
struct Calibration : Validation {
  CalibrationPlan plan{};
  std::vector<FittedValue> values{};
  MachineConfig fitted{};
  Accuracy accuracy{};
  /// The same as a machine file, which extends the base.
  std::string file{};
};

/// Fits costs, thresholds and collective algorithms to measurements. Keys that have been set in `base` are held.
Calibration calibrate(const MachineConfig& base, const CalibrationPlan& plan, const Execution& execution = {});

/// What times must share to be compared.
struct Circumstance {
  std::int64_t nodes = 0;
  std::int64_t ranks = 0;
  std::string communicator;

  bool operator<(const Circumstance& other) const {
    return std::tie(nodes, ranks, communicator) < std::tie(other.nodes, other.ranks, other.communicator);
  }
};

struct Violation {
  std::string rule;
  Circumstance circumstance;
  Bytes bytes;
  Time left;
  Time right;
};

struct Verdict {
  std::vector<Violation> violations;
  std::int64_t comparisons = 0;
  /// Rules that nothing could be compared for.
  std::vector<std::string> unchecked;
};

struct RuleCheck : StudyResult {
  /// The file that was checked; empty for the model.
  std::string file{};
  /// Of mpiBench's twelve rules, such as that a barrier is quicker than a broadcast.
  Verdict rules{};
  /// The operations whose times differ by more than the tolerance: from an older file's, or between block and cyclic
  /// placement on the model.
  std::optional<std::vector<Violation>> differences{};
};

/// Checks an output of mpiBench. If there is an `older` one, it is compared with that too.
RuleCheck check_rules(const std::string& file, const std::string& older = "", double tolerance = 0.1,
                      const Execution& execution = {});
/// Checks the model, with mpiBench's loops in place of the scenario's workload; by default at 4 ranks a node.
RuleCheck check_rules(const Scenario& scenario, std::uint32_t nodes, const std::vector<Bytes>& sizes,
                      double tolerance = 0.1, const Execution& execution = {});

}  // namespace fabrisim
