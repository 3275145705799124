#include "mpi_replay/trace/program_loops.hpp"
#include "protocols/repeats/varied_loops.hpp"
#include "sim/containers/hash_map.hpp"

#include <limits>

namespace fabrisim {
namespace {

/// Only a dependency graph waits for any request. The order of its operations depends on the run, so it has no loops.
ItemReader items_in(OperationStream& stream, RankId rank, const WorkloadInfo& workload, bool by_receiver,
                    bool& is_graph) {
  return [&, rank, by_receiver, operation = Operation()](LoopItem& item) mutable {
    if (is_graph || !stream.next(rank, operation)) return false;
    is_graph = operation.kind == OpKind::wait_for_any;
    item = loop_item_of(operation, rank, workload, by_receiver);
    return true;
  };
}

}  // namespace

bool joins_all(const Operation& operation, const WorkloadInfo& workload) {
  return operation.kind == OpKind::collective && operation.request == blocking &&
         (operation.collective == Collective::barrier || operation.collective == Collective::allreduce) &&
         workload.communicators[operation.communicator].size() == workload.ranks;
}

LoopItem loop_item_of(const Operation& operation, RankId rank, const WorkloadInfo& workload, bool by_receiver) {
  Operation plain = operation;
  plain.request = operation.request == blocking ? blocking : 1;
  const bool is_message = operation.kind == OpKind::send || operation.kind == OpKind::receive;
  const std::uint64_t partner =
      is_message ? pack(std::exchange(plain.peer, 0), static_cast<std::uint32_t>(std::exchange(plain.tag, 0))) : 0;
  const std::uint64_t shape = plain.fingerprint();
  LoopItem item{hash_of(shape, partner), 0, operation.request == blocking ? 0 : 1, operation.request, shape};
  const auto balance = [&](RankId from, RankId to) {
    const std::uint32_t context_id = operation.context_id();
    return balance_of(by_receiver ? MatchKey{to, 0, context_id} : MatchKey{to, from, context_id, operation.tag});
  };
  switch (operation.kind) {
    case OpKind::send: item.balance = balance(rank, operation.peer); break;
    case OpKind::receive: item.balance = -balance(operation.peer, rank); break;
    case OpKind::collective: {
      // As if each member sent to the next.
      const std::uint32_t size = workload.communicators[operation.communicator].size();
      item.balance = hash_of(operation.communicator, operation.position) -
                     hash_of(operation.communicator, (operation.position + 1) % size);
      item.joins_all = joins_all(operation, workload);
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
  bool is_graph = false;
  std::vector<RankLoop> found = find_rank_loops(items_in(stream, rank, info_, info_.has_wildcards, is_graph));
  if (is_graph) found.clear();
  return found;
}

const std::vector<JobLoop>& Workload::loops() const {
  std::call_once(loops_searched_, [&] {
    const std::unique_ptr<OperationStream> stream = open();
    std::vector<JobLoop> found = find_job_loops(info_.ranks, [&](RankId rank) {
      std::vector<RankLoop> own = loops_of(rank, *stream);
      stream->rewind(rank);
      return own;
    });
    bool is_graph = false;
    RankId last = 0;
    const auto items_of = [&](RankId rank) {
      stream->rewind(std::exchange(last, rank));
      return items_in(*stream, rank, info_, false, is_graph);
    };
    if (found.empty()) found = find_varied_loops(info_.ranks, items_of);
    if (is_graph) found.clear();
    loops_ = std::make_shared<const std::vector<JobLoop>>(std::move(found));
  });
  return *loops_;
}

}  // namespace fabrisim
