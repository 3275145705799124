#pragma once

#include "tools/api/run.hpp"

/// Figures that take further runs of a scenario, on a changed machine.
namespace fabrisim {

/// The time that each rank spends outside the library.
inline Time useful_time(const RankTimes& rank) { return rank.compute + rank.recorded; }

/// From one run in which communication takes no time, and only its dependencies remain.
std::optional<Efficiency> efficiency_of(const Result& run, const Execution& execution);

/// As LLAMP defines it (Shen et al., 2024), from up to ten runs whose NICs take longer.
std::optional<Time> latency_tolerance_of(const Result& run, const Execution& execution);

}  // namespace fabrisim
