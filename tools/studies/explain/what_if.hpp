#pragma once

#include "tools/studies/trials.hpp"

namespace fabrisim {

struct WhatIf {
  std::string name;
  /// As in "with twice the bandwidth".
  std::string words;
  TrialResult result{};
};

/// Runs a workload again with an ideal network, twice the bandwidth, half the latency, the other routing and, unless it
/// has one, a compact allocation. `machine` is what the trial's choice resolves to.
std::vector<WhatIf> run_what_ifs(const Trial& trial, const Machine& machine, const TrialRunner& runner);

}  // namespace fabrisim
