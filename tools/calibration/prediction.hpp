#pragma once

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
  Predictor(const SystemChoice& choice, const Catalog& catalog, std::uint64_t seed)
      : choice_(choice), catalog_(catalog), system_(load_system(choice, catalog)), seed_(seed) {}

  /// Places a curve's ranks. Each curve needs it once before it is predicted.
  void prepare(const Curve& curve);
  /// In the curve's seconds.
  [[nodiscard]] double predict(const Reading& reading, const Execution& execution) const;
  [[nodiscard]] const System& system() const { return system_; }

 private:
  struct Prepared {
    /// On a machine that gives each job a partition.
    std::optional<System> partition;
    Placement placement;
  };

  SystemChoice choice_;
  const Catalog& catalog_;
  System system_;
  std::uint64_t seed_;
  std::map<const Curve*, Prepared> prepared_;
};

/// All the readings, over all cores.
std::vector<double> predict_all(const SystemChoice& choice, const std::vector<Reading>& readings, std::uint64_t seed,
                                const TrialRunner& runner);

}  // namespace fabrisim
