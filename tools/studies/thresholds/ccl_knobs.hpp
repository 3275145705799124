#pragma once

#include "mpi_replay/scenario/system.hpp"
#include "tools/api/tuning.hpp"

/// NCCL has no thresholds to set. These variables stand in their place.
namespace fabrisim {

struct CclKnob {
  std::string_view variable;
  std::string_view key;
  /// What is safe to try on a system, from the smallest change to the largest.
  std::vector<std::string> (*values)(const System&);
  /// The share of the run's time that it must gain.
  double least_gain;
};

/// In the order in which they are searched. A job that stays within its nodes has fewer.
std::vector<CclKnob> ccl_knobs(bool leaves_nodes);

/// The present value, and then those to try. None if the knob cannot be moved.
std::vector<ThresholdPoint> points_of(const CclKnob& knob, const System& system);

}  // namespace fabrisim
