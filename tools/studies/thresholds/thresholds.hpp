#pragma once

#include "tools/studies/trials.hpp"

namespace fabrisim {

/// A library's variable that moves a threshold or, where it has none, the key itself.
struct Knob {
  std::string name;
  bool is_variable = true;
};

struct ThresholdPoint {
  Knob knob;
  std::int64_t value = 0;
  /// The largest message that is then below the threshold.
  Bytes limit;
  TrialResult result{};
  /// What became of it: "default", "chosen", "over the memory limit", "not robust", or nothing.
  std::string remark{};
  /// The variables that must be raised for the library to take the value.
  VariableSizes companions{};
  /// What a rank's buffers then take, beyond those of the baseline.
  Bytes more_buffers{};
};

struct ThresholdAdvice {
  TrialResult baseline;
  TrialResult best;
  /// Each knob's points are run with those chosen before it.
  std::vector<ThresholdPoint> points;
  std::vector<ThresholdPoint> chosen;
  /// For one rank's unexpected data and larger buffers together.
  Bytes memory_limit;
  /// Of the best.
  Bytes more_buffers;
};

/// A value is chosen only if its gain survives jitter in the compute times, and another allocation.
ThresholdAdvice tune_thresholds(const Trial& trial, std::optional<Bytes> memory_limit, const TrialRunner& runner);

}  // namespace fabrisim
