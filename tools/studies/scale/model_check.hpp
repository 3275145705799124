#pragma once

#include "tools/api/run.hpp"

namespace fabrisim {

inline constexpr std::array compared_totals{
    std::pair("messages", &WorkTotals::messages), std::pair("bytes", &WorkTotals::bytes),
    std::pair("compute", &WorkTotals::compute_s), std::pair("time", &WorkTotals::time_s)};

/// The model's figure over the recording's, less one. Nothing for a time that one of them lacks.
std::optional<double> error_in(const ScaledModel::Check& check, double WorkTotals::*total);

/// Sets models against recordings. Totals agree even where a model has its steps in a wrong order or on the wrong
/// ranks, so both are also replayed.
class ModelChecker {
 public:
  explicit ModelChecker(const MachineConfig& machine) : machine_(machine), hardware_(machine.hardware()) {}

  ScaledModel::Check compare(const std::shared_ptr<const Workload>& trace,
                             const std::shared_ptr<const Workload>& model);
  WorkTotals totals_of(const std::shared_ptr<const Workload>& workload, bool with_time);
  /// Decides from its `fits` whether it reproduces the recordings, and if not, says so in it and in its file.
  void judge(ScaledModel& model) const;

 private:
  MachineConfig machine_;
  std::shared_ptr<const Machine> hardware_;
  /// Sentences on the replays that were not made.
  std::vector<std::string> unchecked_;
};

}  // namespace fabrisim
