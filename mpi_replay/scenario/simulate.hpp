#pragma once

#include "mpi_replay/scenario/execution.hpp"
#include "mpi_replay/scenario/placed_scenario.hpp"
#include "mpi_replay/scenario/result.hpp"

namespace fabrisim {

/// Runs a scenario to its end, without a word of warning; `run` in tools/api adds those. Throws Deadlock if the program
/// cannot finish, and InputError if the workload cannot be replayed faithfully.
Result simulate(PlacedScenario placed, const Execution& execution = {});

inline Result simulate(const Scenario& scenario, const Execution& execution = {}) {
  return simulate(place(scenario), execution);
}

}  // namespace fabrisim
