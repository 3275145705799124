#include "tools/studies/trials.hpp"

#include "mpi_replay/scenario/fidelity.hpp"
#include "mpi_replay/scenario/idle_variables.hpp"
#include "mpi_replay/scenario/memory_need.hpp"
#include "sim/error.hpp"

namespace fabrisim {

std::string_view TrialResult::status_name() const {
  return std::array{"done", "deadlock", "failed"}.at(static_cast<std::size_t>(status));
}

const TrialResult& TrialResult::required() const {
  if (status == Status::deadlock) throw Deadlock(why, Bytes());
  if (status == Status::failed) throw InputError("{}", why);
  return *this;
}

TrialResult TrialRunner::run(const Trial& trial, const Memory& is_known) const {
  TrialResult outcome;
  try {
    Setup setup(trial.choice, catalog);
    const Scenario scenario = setup.arrange(*trial.workload);
    outcome.machine = scenario.machine.name;
    outcome.nodes = static_cast<std::uint32_t>(setup.job().nodes.size());
    outcome.ranks_per_node = setup.job().ranks_per_node;
    outcome.warnings = setup.warnings();
    const auto& neighbours = scenario.surroundings.neighbours;
    if (trial.choice.copies > 0 && !neighbours.empty())
      outcome.copies = static_cast<std::uint32_t>(neighbours.back().placement.size() / scenario.placement.size());
    if (is_known && is_known(setup, scenario, outcome)) return outcome;
    const Result result = simulate(scenario, execution);
    outcome.time = result.time;
    outcome.computing = result.time.zero() ? 0 : result.last.path.spent(Cause::compute).real() / result.time.real();
    for (const RankLoad& load : result.loads)
      outcome.unexpected = std::max(outcome.unexpected, load.queues.unexpected_bytes);
    outcome.approximations = result.approximations;
    for (const std::string& warning : warnings_of(scenario, result)) outcome.warnings.push_back(warning);
    IdleVariables idle;
    idle.observe(scenario, result);
    outcome.idle_variables = idle.warnings(setup.system());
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

std::size_t TrialRunner::room_for(const Trial& trial) const {
  try {
    Setup setup(trial.choice, catalog);
    // Messages in flight come on top of the estimate.
    return static_cast<std::size_t>(usable_memory().count() /
                                    memory_need(setup.arrange(*trial.workload), execution.alone()).count() / 3);
  } catch (const InputError&) {
    return execution.threads;  // the trial will say it again
  }
}

std::vector<TrialResult> TrialRunner::run(const std::vector<Trial>& trials) const {
  if (trials.empty()) return {};
  return hand_out(
      trials.size(), execution,
      [&](std::size_t index, const Execution& own) {
        return TrialRunner{catalog, own}.run(trials[index]);
      },
      room_for(trials.front()));
}

}  // namespace fabrisim
