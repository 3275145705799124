#include "mpi_replay/replay/running_job.hpp"

#include <numeric>

#include "protocols/ccl/ccl_library.hpp"
#include "protocols/mpi/mpi_library.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

std::unique_ptr<CommunicationLibrary> library_for(const RunningJob::Plan& plan, Context& context, Nodes& nodes,
                                                  MessageCounter& counter, Repeats* repeats) {
  const WorkloadInfo& workload = plan.workload.info();
  auto mpi =
      make_mpi_library(context, nodes, counter, plan.library, {workload.has_wildcards, workload.has_threads, repeats});
  if (!plan.library.ccl) return mpi;
  const bool probes = std::ranges::any_of(workload.call_names, [&](const std::string& name) {
    return lower(name).ends_with("probe") && workload.calls.contains(name);
  });
  return make_ccl_library(context, nodes, counter, *plan.library.ccl, std::move(mpi),
                          !workload.has_wildcards && !probes && !workload.lacks_receives);
}

}  // namespace

void JobOutcome::merge(const JobOutcome& partition) {
  times.resize(partition.job_size);
  loads.resize(partition.job_size);
  for (std::size_t i = 0; i < partition.ranks.size(); ++i) {
    times[partition.ranks[i]] = partition.times[i];
    loads[partition.ranks[i]] = partition.loads[i];
  }
  p2p = {p2p.messages + partition.p2p.messages, p2p.bytes + partition.p2p.bytes};
  messages.merge(partition.messages);
  unreceived.insert(unreceived.end(), partition.unreceived.begin(), partition.unreceived.end());
  add_call_times(calls, partition.calls);
  last.keep_later(partition.last.rank, partition.last.path);
  used_switches = used_switches || partition.used_switches;
  for (std::size_t kind = 0; kind < not_as_forced.size(); ++kind)
    not_as_forced[kind] = not_as_forced[kind] || partition.not_as_forced[kind];
  for (const std::string& sentence : partition.approximations) {
    const auto place = std::ranges::lower_bound(approximations, sentence);
    if (place == approximations.end() || *place != sentence) approximations.insert(place, sentence);
  }
}

RunningJob::RunningJob(Context& context, Transport& transport, Storage* storage, const Plan& plan)
    : workload_(plan.workload.info()),
      nodes_(context, transport, plan.placement,
             {.asynchronous_progress = plan.library.asynchronous,
              .main_job = plan.is_main_job(),
              .seed = plan.variation.seed,
              .storage = storage}),
      counter_(nodes_.observers()),
      repeats_(plan.skips_repeats ? std::make_unique<Repeats>(context, nodes_.cores()) : nullptr),
      library_(library_for(plan, context, nodes_, counter_, repeats_.get())),
      profile_(plan.profiles_calls || plan.traced_ranks > 0
                   ? std::make_unique<CallProfile>(context.engine, nodes_.cores(), plan.traced_ranks)
                   : nullptr),
      interpreter_(context, plan.workload, nodes_, *library_, plan.variation, plan.at_end, repeats_.get(),
                   profile_.get()) {
  if (!plan.is_main_job() || !context.detailed()) return;
  traffic_ = std::make_unique<TrafficObserver>(context.engine);
  context.observers.add(*traffic_);
}

Activity RunningJob::activity() const {
  return {interpreter_.ranks_left(), nodes_.transfers_in_flight() + library_->events_in_flight(),
          nodes_.cores().at_work()};
}

std::int64_t RunningJob::messages_sent() const {
  const auto& counts = counter_.statistics().by_protocol;
  return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
}

JobOutcome RunningJob::outcome() const {
  JobOutcome outcome;
  outcome.job_size = workload_.ranks;
  interpreter_.times().each([&](RankId rank) { outcome.ranks.push_back(rank); });
  outcome.times.reserve(outcome.ranks.size());
  outcome.loads.reserve(outcome.ranks.size());
  for (const RankId rank : outcome.ranks) {
    outcome.times.push_back(interpreter_.times()[rank]);
    if (profile_) outcome.times.back().spans = profile_->spans_of(rank);
    outcome.loads.push_back({library_->queue_peaks(rank), nodes_.cores().busy(rank)});
  }
  outcome.p2p = interpreter_.p2p();
  outcome.messages = counter_.statistics();
  if (traffic_) traffic_->copy_into(outcome.messages);
  outcome.unreceived = library_->unreceived();
  if (profile_) outcome.calls = profile_->times();
  outcome.last = interpreter_.last();
  outcome.used_switches = nodes_.used_switches();
  for (std::size_t kind = 0; kind < collective_names.size(); ++kind)
    outcome.not_as_forced[kind] = library_->passed_over_forced_algorithm(static_cast<Collective>(kind));
  outcome.approximations = library_->approximations();
  return outcome;
}

}  // namespace fabrisim
