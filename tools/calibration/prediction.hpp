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

/// Simulates a benchmark as its tool measures it.
class Predictor {
 public:
  Predictor(const MachineConfig& machine, std::uint64_t seed) : system_(machine.resolve()), seed_(seed) {}

  /// Places a curve's ranks. Each curve needs it once before it is predicted.
  void prepare(const Curve& curve);
  /// In the curve's seconds.
  [[nodiscard]] double predict(const Reading& reading, const Execution& execution) const;

 private:
  struct Prepared {
    /// On a machine that gives each job a partition, that partition.
    std::shared_ptr<const System> system;
    Placement placement;
  };

  std::shared_ptr<const System> system_;
  std::uint64_t seed_;
  std::map<const Curve*, Prepared> prepared_;
};

/// Each curve beside its predictions, over all cores.
std::vector<CheckedCurve> check_curves(const MachineConfig& machine, const std::vector<Curve>& curves,
                                       std::uint64_t seed, const Execution& execution);

}  // namespace fabrisim
