#include "mpi_replay/replay/running_job.hpp"

namespace fabrisim {

void JobOutcome::merge(const JobOutcome& part) {
  times.resize(part.job_size);
  loads.resize(part.job_size);
  for (std::size_t i = 0; i < part.ranks.size(); ++i) {
    times[part.ranks[i]] = part.times[i];
    loads[part.ranks[i]] = part.loads[i];
  }
  p2p = {p2p.messages + part.p2p.messages, p2p.bytes + part.p2p.bytes};
  messages.merge(part.messages);
  unreceived.insert(unreceived.end(), part.unreceived.begin(), part.unreceived.end());
  last.keep_later(part.last.rank, part.last.path);
  used_switches = used_switches || part.used_switches;
  for (std::size_t kind = 0; kind < not_as_forced.size(); ++kind)
    not_as_forced[kind] = not_as_forced[kind] || part.not_as_forced[kind];
}

RunningJob::RunningJob(Context& context, Transport& transport, const Plan& plan)
    : workload_(plan.workload.info()),
      cores_(context, plan.placement, plan.library.asynchronous, plan.at_end == Interpreter::AtEnd::repeat),
      counter_(context.detailed() && plan.at_end != Interpreter::AtEnd::repeat),
      parts_{context,
             context.machine,
             plan.library,
             plan.placement,
             context.engine,
             transport,
             cores_,
             counter_,
             plan.library.thread_multiple || workload_.has_threads ? plan.library.lock_overhead : Time(),
             plan.at_end == Interpreter::AtEnd::repeat},
      messenger_(parts_, workload_.has_wildcards),
      collectives_(parts_, messenger_),
      one_sided_(parts_),
      interpreter_({plan.workload, context, cores_, messenger_, collectives_, one_sided_}, plan.variation,
                   plan.at_end) {}

Activity RunningJob::activity() const {
  return {
      interpreter_.ranks_left(),
      messenger_.messages_in_flight() + one_sided_.messages_in_flight() + collectives_.offload().messages_in_flight(),
      cores_.at_work()};
}

JobOutcome RunningJob::outcome() const {
  JobOutcome outcome;
  outcome.job_size = workload_.ranks;
  interpreter_.times().each([&](RankId rank) { outcome.ranks.push_back(rank); });
  outcome.times.reserve(outcome.ranks.size());
  outcome.loads.reserve(outcome.ranks.size());
  for (const RankId rank : outcome.ranks) {
    outcome.times.push_back(interpreter_.times()[rank]);
    outcome.loads.push_back({messenger_.peaks(rank), cores_.busy(rank)});
  }
  outcome.p2p = interpreter_.p2p();
  outcome.messages = counter_.statistics();
  outcome.unreceived = messenger_.unreceived();
  outcome.last = interpreter_.last();
  outcome.used_switches = collectives_.offload().was_used();
  for (const Collective kind : collectives_.not_as_forced())
    outcome.not_as_forced[static_cast<std::size_t>(kind)] = true;
  return outcome;
}

}  // namespace fabrisim
