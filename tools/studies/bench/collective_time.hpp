#pragma once

#include "mpi_replay/scenario/placed_scenario.hpp"
#include "tools/api/benchmarks.hpp"
#include "tools/studies/bench/benchmark_loops.hpp"

namespace fabrisim {

/// The scenario with a loop over one collective for its workload, placed on so many nodes.
PlacedScenario place_collective(Scenario scenario, const TimedCollective& call, std::uint32_t nodes);

/// Runs what `place_collective` gave: calls that barriers keep apart, after one to warm up.
CollectiveTime time_collective(PlacedScenario placed, Bytes bytes, const Execution& execution = {});

}  // namespace fabrisim
