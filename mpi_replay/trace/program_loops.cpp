#include "mpi_replay/trace/program_loops.hpp"

#include <limits>

namespace fabrisim {

LoopItem loop_item_of(const Operation& operation, RankId rank, const WorkloadInfo& workload) {
  Operation plain = operation;
  plain.request = operation.request == blocking ? blocking : 1;
  LoopItem item{plain.fingerprint(), 0, operation.request == blocking ? 0 : 1, operation.request};
  const auto balance = [&](RankId from, RankId to) {
    const std::uint32_t context_id = (operation.internal ? collective_context : user_context)(operation.communicator);
    return balance_of(workload.has_wildcards ? MatchKey{to, 0, context_id}
                                             : MatchKey{to, from, context_id, operation.tag});
  };
  switch (operation.kind) {
    case OpKind::send: item.balance = balance(rank, operation.peer); break;
    case OpKind::receive: item.balance = -balance(operation.peer, rank); break;
    case OpKind::collective: {
      // As if each member sent to the next.
      const std::uint32_t size = workload.communicators[operation.communicator].size();
      item.balance = hash_of(operation.communicator, operation.position) -
                     hash_of(operation.communicator, (operation.position + 1) % size);
      break;
    }
    case OpKind::wait: item.opens = -1; break;
    case OpKind::one_sided:
      if (moves_data(operation.rma)) item.opens = 1;
      if (operation.rma == RmaCall::flush) item.opens = LoopItem::waits_for_all;
      break;
    // Each mark is a result, so no loop may hold one.
    case OpKind::mark: item.opens = std::numeric_limits<std::int32_t>::max(); break;
    default: break;
  }
  return item;
}

void OperationStream::skip(RankId rank, const LoopBody& body, std::int64_t iterations) {
  Operation operation;
  for (std::int64_t left = iterations * body.length; left > 0; --left) next(rank, operation);
}

std::vector<RankLoop> Workload::loops_of(RankId rank, OperationStream& stream) const {
  Operation operation;
  std::vector<RankLoop> found = find_rank_loops([&](LoopItem& item) {
    if (!stream.next(rank, operation) || operation.kind == OpKind::wait_for_any) return false;
    item = loop_item_of(operation, rank, info_);
    return true;
  });
  // Only a dependency graph waits for any request, and the order of its operations depends on the run.
  if (operation.kind == OpKind::wait_for_any) found.clear();
  return found;
}

const std::vector<JobLoop>& Workload::loops() const {
  std::call_once(loops_searched_, [&] {
    const std::unique_ptr<OperationStream> stream = open();
    loops_ = std::make_shared<const std::vector<JobLoop>>(find_job_loops(info_.ranks, [&](RankId rank) {
      std::vector<RankLoop> own = loops_of(rank, *stream);
      stream->rewind(rank);
      return own;
    }));
  });
  return *loops_;
}

}  // namespace fabrisim
