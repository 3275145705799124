#pragma once

#include "tools/calibration/prediction.hpp"

namespace fabrisim {

/// Fits costs, thresholds and collective algorithms to the curves. The search uses the analytic model where that is
/// close, which is up to two nodes.
std::vector<FittedValue> fit_values(const MachineConfig& base, const std::vector<Curve>& curves, std::uint64_t seed,
                                    const Execution& execution);

}  // namespace fabrisim
