#pragma once

#include "tools/api/validation.hpp"
#include "tools/calibration/measurements.hpp"
#include "tools/studies/trials.hpp"

namespace fabrisim {

/// One measured point.
struct Reading {
  const Curve* curve;
  Bytes bytes;
  double measured_s;
};

std::vector<Reading> readings_of(const std::vector<Curve>& curves);

struct Prediction {
  /// In the curve's seconds.
  double seconds = 0;
  /// That were simulated for it.
  std::int64_t messages = 0;
};

/// Simulates a benchmark as its tool measures it.
class Predictor {
 public:
  /// A `quick` one is for a search: it takes the analytic model, and no more calls than it must.
  enum class Effort : std::uint8_t { quick, full };

  Predictor(MachineConfig machine, std::uint64_t seed, Effort effort);

  /// Places a curve's ranks. Each curve needs it once before it is predicted.
  void prepare(const Curve& curve);
  [[nodiscard]] Prediction predict(const Reading& reading, const Execution& execution) const;
  /// Prepares and predicts them, over all cores.
  std::vector<Prediction> predict_all(const std::vector<Reading>& readings, const Execution& execution);

 private:
  struct Prepared {
    /// On a machine that gives each job a partition, that partition.
    std::shared_ptr<const System> system;
    Placement placement;
  };

  std::shared_ptr<const System> system_with(const std::vector<std::string>& settings);

  MachineConfig machine_;
  std::uint64_t seed_;
  Effort effort_;
  std::map<std::vector<std::string>, std::shared_ptr<const System>> systems_;
  std::map<const Curve*, Prepared> prepared_;
};

/// Each curve beside its predictions, over all cores.
std::vector<CheckedCurve> check_curves(const MachineConfig& machine, const std::vector<Curve>& curves,
                                       std::uint64_t seed, const Execution& execution);

}  // namespace fabrisim
