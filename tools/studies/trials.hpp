#pragma once

#include <span>

#include "mpi_replay/scenario/simulate.hpp"
#include "tools/api/study.hpp"
#include "tools/studies/hand_out.hpp"

/// Trials are the runs of a study. Only their short results are kept.
namespace fabrisim {

/// May fill in a result that it has, and returns whether it did.
using TrialCache = std::function<bool(const PlacedScenario&, TrialResult&)>;

/// `make` gives the scenario. What it throws is the trial's result too.
TrialResult run_trial(const std::function<Scenario()>& make, const Execution& execution,
                      const TrialCache& is_known = {});
TrialResult run_trial(const Scenario& scenario, const Execution& execution);
/// Over all threads and processes.
std::vector<TrialResult> run_trials(const std::vector<Scenario>& scenarios, const Execution& execution);

/// How many runs like this one fit in memory at once.
std::size_t room_for(const std::function<Scenario()>& make, const Execution& execution);

/// Gives each of the trials' warnings once, and returns their approximations, each once. A variable is called idle only
/// if it was so in every trial.
std::vector<std::string> sum_up(std::span<const TrialResult> trials, const Execution& execution);

}  // namespace fabrisim
