#include "tools/studies/trials.hpp"

#include "mpi_replay/scenario/accuracy.hpp"
#include "mpi_replay/scenario/fidelity.hpp"
#include "mpi_replay/scenario/idle_variables.hpp"
#include "mpi_replay/scenario/memory_need.hpp"
#include "sim/error.hpp"

namespace fabrisim {
namespace {

std::vector<std::string> each_once(std::span<const TrialResult> runs, std::vector<std::string> TrialResult::*which) {
  std::vector<std::string> sentences;
  for (const TrialResult& run : runs) {
    for (const std::string& sentence : run.*which) {
      if (std::find(sentences.begin(), sentences.end(), sentence) == sentences.end()) sentences.push_back(sentence);
    }
  }
  return sentences;
}

}  // namespace

std::string_view TrialResult::status_name() const {
  return std::array{"done", "deadlock", "failed"}.at(static_cast<std::size_t>(status));
}

const TrialResult& TrialResult::required() const {
  if (status == Status::deadlock) throw Deadlock(why, Bytes());
  if (status == Status::failed) throw InputError("{}", why);
  return *this;
}

TrialResult run_trial(const std::function<Scenario()>& make, const Execution& execution, const TrialCache& is_known) {
  TrialResult outcome;
  try {
    PlacedScenario placed = place(make());
    outcome.machine = placed.machine().name;
    outcome.ranks = placed.workload().info().ranks;
    outcome.nodes = static_cast<std::uint32_t>(placed.job.nodes.size());
    outcome.ranks_per_node = placed.job.ranks_per_node;
    outcome.warnings = unused_settings(placed.scenario, *placed.system);
    if (const auto& others = placed.others.neighbours;
        others.size() > placed.scenario.neighbours.size() && others.back().jobs.empty())
      outcome.copies = static_cast<std::uint32_t>(others.back().placement.size() / placed.placement().size());
    if (is_known && is_known(placed, outcome)) return outcome;
    const Result result = simulate(std::move(placed), execution);
    outcome.time = result.time;
    const Range<Time> range = range_of(result).value_or(Range<Time>{result.time, result.time});
    outcome.least_real = range.least;
    outcome.most_real = range.most;
    for (std::size_t cause = 0; cause < cause_names.size(); ++cause)
      outcome.causes.at(cause) = result.last.path.spent(static_cast<Cause>(cause));
    for (const RankLoad& load : result.loads)
      outcome.unexpected = std::max(outcome.unexpected, load.queues.unexpected_bytes);
    outcome.approximations = result.approximations;
    for (const std::string& warning : warnings_of(result)) outcome.warnings.push_back(warning);
    IdleVariables idle;
    idle.observe(result);
    outcome.idle_variables = idle.warnings(*result.placed->system);
    outcome.messages = result.total_messages();
    outcome.messages_between_nodes = result.messages_between_nodes();
    outcome.digest = result.digest;
  } catch (const Deadlock& deadlock) {
    outcome.status = TrialResult::Status::deadlock;
    outcome.why = deadlock.what();
  } catch (const InputError& error) {
    outcome.status = TrialResult::Status::failed;
    outcome.why = error.what();
  }
  return outcome;
}

TrialResult run_trial(const Scenario& scenario, const Execution& execution) {
  return run_trial([&] { return scenario; }, execution);
}

std::size_t room_for(const std::function<Scenario()>& make, const Execution& execution) {
  try {
    // Messages in flight come on top of the estimate.
    return static_cast<std::size_t>(usable_memory().count() / memory_need(place(make()), execution.alone()).count() /
                                    3);
  } catch (const InputError&) {
    return execution.threads;  // the trial will say it again
  }
}

std::vector<TrialResult> run_trials(const std::vector<Scenario>& scenarios, const Execution& execution) {
  if (scenarios.empty()) return {};
  return hand_out(
      scenarios.size(), execution,
      [&](std::size_t index, const Execution& own) { return run_trial(scenarios[index], own); },
      room_for([&] { return scenarios.front(); }, execution));
}

std::vector<std::string> sum_up(std::span<const TrialResult> trials, const Execution& execution) {
  for (const std::string& warning : each_once(trials, &TrialResult::warnings)) execution.warn(warning);
  for (const std::string& warning : each_once(trials, &TrialResult::idle_variables)) {
    const auto agrees = [&](const TrialResult& run) {
      return !run.is_done() || std::count(run.idle_variables.begin(), run.idle_variables.end(), warning) > 0;
    };
    if (std::all_of(trials.begin(), trials.end(), agrees)) execution.warn(warning);
  }
  return each_once(trials, &TrialResult::approximations);
}

}  // namespace fabrisim
