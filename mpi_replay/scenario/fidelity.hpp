#pragma once

#include "mpi_replay/replay/running_job.hpp"
#include "mpi_replay/scenario/simulate.hpp"

/// What a run refuses, and what it owns up to.
namespace fabrisim {

/// Throws InputError if the result would be wrong, unless the scenario allows that.
void require_replayable(const PlacedScenario& placed);
/// In what a finished run differed from the real thing, as sentences. `job` is the main one.
std::vector<std::string> approximations_of(const PlacedScenario& placed, const JobOutcome& job,
                                           const Shortcuts& shortcuts);
/// What a user should hear of after a run, beside its result.
std::vector<std::string> warnings_of(const Result& result);
/// Throws InputError for a collective's message, which shows that ranks disagree, unless the scenario allows that.
Unreceived summarise_unreceived(std::vector<Unfinished> messages, const PlacedScenario& placed);

}  // namespace fabrisim
