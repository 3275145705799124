#pragma once

#include "tools/api/benchmarks.hpp"
#include "tools/api/procurement.hpp"
#include "tools/api/run.hpp"
#include "tools/api/tuning.hpp"
#include "tools/api/validation.hpp"

/// Results as text, JSON, tables and files.
namespace fabrisim {

struct Report;
struct Stored;

/// A result as the command line shows it. docs/results.md has the fields and the tables.
class View {
 public:
  /// Only a detailed run has tables of ranks and links, and can be stored.
  explicit View(const Result& result);
  explicit View(const Explanation& result);
  explicit View(const ScaledModel& result);
  explicit View(const Sweep& result);
  explicit View(const LatencyCurve& result);
  explicit View(const BandwidthCurve& result);
  explicit View(const MessageRates& result);
  explicit View(const CollectiveCurve& result);
  explicit View(const Congestion& result);
  explicit View(const Saturation& result);
  explicit View(const ThresholdAdvice& result);
  explicit View(const CollectiveAdvice& result);
  explicit View(const PlacementAdvice& result);
  explicit View(const Description& result);
  explicit View(const Comparison& result);
  explicit View(const Designs& result);
  explicit View(const Validation& result);
  explicit View(const TraceValidation& result);
  explicit View(const Calibration& result);
  explicit View(const RuleCheck& result);

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string json() const;
  /// `summary`, or a table such as `rows` or `ranks`.
  [[nodiscard]] std::string csv(const std::string& table) const;

  enum class Existing : std::uint8_t { refuse, replace };
  /// Writes result.h5 and report.html into the folder, which is made if need be. An explanation, a model, a description
  /// and a check of rules have no stored form.
  void store(const std::filesystem::path& folder, Existing existing = Existing::refuse) const;

 private:
  View(std::string command, Report report, const Scenario& scenario);

  /// Empty if it cannot be stored.
  std::string command_;
  std::shared_ptr<const Report> report_;
  std::filesystem::path data_;
};

/// A result.h5 of this or of any earlier release.
class StoredResult {
 public:
  /// `data` is the folder of presets.
  StoredResult(const std::filesystem::path& path, std::filesystem::path data);

  /// As in "run" or "tune placement".
  [[nodiscard]] const std::string& command() const;
  /// Of the fabrisim that stored it.
  [[nodiscard]] const std::string& version() const;
  /// What the command printed with --json.
  [[nodiscard]] std::string json() const;
  [[nodiscard]] std::string csv(const std::string& table) const;
  // A column of a table. These throw InputError if there is none of that name and type.
  [[nodiscard]] std::vector<double> numbers(const std::string& table, const std::string& column) const;
  [[nodiscard]] std::vector<std::string> texts(const std::string& table, const std::string& column) const;

  // These throw InputError unless it is the result of a run.
  [[nodiscard]] Time time() const;
  [[nodiscard]] std::uint64_t digest() const;
  /// What was run, with its traces read again. `moved_trace` is where the main job's is now, if it has moved. A
  /// workload that did not come from `load_workload` is left null.
  [[nodiscard]] Scenario scenario(const std::string& moved_trace = "") const;

 private:
  void require_run() const;

  std::filesystem::path path_;
  std::filesystem::path data_;
  std::shared_ptr<const Stored> stored_;
};

}  // namespace fabrisim
