#include "tools/studies/trials.hpp"

#include <mutex>

#include "mpi_replay/memory_need.hpp"
#include "sim/error.hpp"

namespace fabrisim {

void for_own_share(std::size_t count, const Execution& execution, std::size_t most_at_once,
                   const std::function<void(std::size_t, const Execution&)>& job) {
  const std::size_t stride = execution.peers != nullptr ? execution.peers->count() : 1;
  const std::size_t workers =
      std::max<std::size_t>(1, std::min({(count + stride - 1) / stride, std::size_t{execution.threads}, most_at_once}));
  std::mutex reporting;
  Execution own = execution.alone();
  own.threads = static_cast<std::uint32_t>(execution.threads / workers);
  own.progress = {};
  if (execution.observe) {
    own.observe = [&](const Scenario& scenario, const Result& result) {
      const std::lock_guard lock(reporting);
      execution.observe(scenario, result);
    };
  }
  std::atomic<std::size_t> next = execution.peers != nullptr ? execution.peers->self() : 0;
  std::size_t done = 0;
  Crew(workers).run([&](std::size_t /*worker*/) {
    for (std::size_t index = next.fetch_add(stride); index < count; index = next.fetch_add(stride)) {
      try {
        job(index, own);
      } catch (...) {
        next = count;
        throw;
      }
      const std::lock_guard lock(reporting);
      done = std::min(done + stride, count);
      if (execution.progress) execution.progress({{}, static_cast<double>(done) / static_cast<double>(count), done});
    }
  });
}

std::string_view TrialResult::status_name() const {
  return std::array{"done", "deadlock", "failed"}.at(static_cast<std::size_t>(status));
}

const TrialResult& TrialResult::required() const {
  if (status == Status::deadlock) throw Deadlock(why, Bytes());
  if (status == Status::failed) throw InputError("{}", why);
  return *this;
}

TrialResult Laboratory::run(const Trial& trial, const Memory& is_known) const {
  TrialResult outcome;
  try {
    Setup setup(trial.choice, catalog);
    const Scenario scenario = setup.arrange(*trial.workload);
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
  } catch (const Deadlock& deadlock) {
    outcome.status = TrialResult::Status::deadlock;
    outcome.why = deadlock.what();
  } catch (const InputError& error) {
    outcome.status = TrialResult::Status::failed;
    outcome.why = error.what();
  }
  return outcome;
}

std::size_t Laboratory::room_for(const Trial& trial) const {
  try {
    Setup setup(trial.choice, catalog);
    // Messages in flight come on top of the estimate.
    return static_cast<std::size_t>(usable_memory().count() /
                                    memory_need(setup.arrange(*trial.workload), execution.alone()).count() / 3);
  } catch (const InputError&) {
    return execution.threads;  // the trial will say it again
  }
}

std::vector<TrialResult> Laboratory::run(const std::vector<Trial>& trials) const {
  if (trials.empty()) return {};
  return hand_out(
      trials.size(), execution,
      [&](std::size_t index, const Execution& own) {
        return Laboratory{catalog, own}.run(trials[index]);
      },
      room_for(trials.front()));
}

}  // namespace fabrisim
