#pragma once

#include "tools/calibration/prediction.hpp"

namespace fabrisim {

/// Fits costs, thresholds and collective algorithms to the curves. It goes on from the values of an `earlier` fit to
/// some of them, if there is one.
std::vector<FittedValue> fit_values(const MachineConfig& base, const std::vector<Curve>& curves, std::uint64_t seed,
                                    const Execution& execution, const std::vector<FittedValue>& earlier = {});

}  // namespace fabrisim
