#include "mpi_replay/scaling/recorded_job.hpp"

namespace fabrisim::scaling {

CallerId Callers::number(const std::string& function, const std::string& site) {
  const auto [entry, is_new] = ids_.try_emplace({function, site}, names_.size());
  if (is_new) names_.push_back(entry->first);
  return entry->second;
}

RecordedJob::RecordedJob(const Workload& its_trace, Callers& its_callers)
    : trace(&its_trace), callers(&its_callers), calls(ranks()) {
  for (RankId rank = 0; rank < ranks(); ++rank) {
    read(rank, [&](const Operation& operation, OperationStream& /*stream*/) {
      if (is_message(operation, rank)) {
        MessageCount& pair = messages[caller_of(operation)][{rank, operation.peer}];
        pair = {pair.messages + 1, pair.bytes + operation.bytes};
      }
      if (operation.kind == OpKind::receive) receivers.insert(caller_of(operation));
      const bool is_of_some =
          operation.kind == OpKind::collective && trace->info().communicators[operation.communicator].size() < ranks();
      if (is_of_some || is_message(operation, rank) || operation.kind == OpKind::receive)
        ++calls[rank][caller_of(operation)];
    });
  }
  for (const auto& [caller, pairs] : messages) receivers.erase(caller);
}

CallerId RecordedJob::caller_of(const Operation& operation) const {
  const auto [entry, is_new] = known_.try_emplace({operation.call, operation.site});
  const WorkloadInfo& info = trace->info();
  // Computing at a rank's very start may come before any call.
  if (is_new)
    entry->second =
        callers->number(info.call_names.empty() ? "" : info.call_names[operation.call], info.sites[operation.site]);
  return entry->second;
}

void RecordedJob::read(RankId rank, const std::function<void(const Operation&, OperationStream&)>& see) const {
  const std::unique_ptr<OperationStream> stream = trace->open();
  for (Operation operation; stream->next(rank, operation);) see(operation, *stream);
}

}  // namespace fabrisim::scaling
