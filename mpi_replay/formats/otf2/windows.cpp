#include "mpi_replay/formats/otf2/windows.hpp"

#include "mpi_replay/formats/otf2/collective_sizes.hpp"
#include "sim/error.hpp"

namespace fabrisim::otf2 {

Window& Windows::window_of(const Record& record) {
  const CommunicatorId id = context_.communicator(context_.definitions().windows.at(record.subject), log_.rank());
  return windows_.try_emplace(record.subject, log_, id, record.subject).first->second;
}

RankId Windows::target_of(const Record& record) {
  Record on_communicator = record;
  on_communicator.subject = context_.definitions().windows.at(record.subject);
  const std::int64_t position = context_.peer_of(on_communicator, log_.rank());
  return position < 0 ? all_targets : window_of(record).target(position);
}

void Windows::transfer(RmaCall call, const Record& record) {
  const RankId target = target_of(record);
  if (target == all_targets) return;  // MPI_PROC_NULL
  targets_[{record.subject, record.request}] = target;
  window_of(record).call(call, target,
                         message_size(static_cast<std::int64_t>(std::max(record.sent, record.received)), Bytes(1)));
}

void Windows::synchronise_group(const std::string& function, const Record& record, recorder::Overlap overlap) {
  Window& window = window_of(record);
  if (function == "MPI_Win_complete") {
    if (overlap != recorder::Overlap::none) window.start_without_waiting();
    if (overlap != recorder::Overlap::call) window.await_posts();
    window.complete();
  } else if (function == "MPI_Wait" && context_.by_us()) {
    window.await_posts();
  } else if (function == "MPI_Win_wait" || function == "MPI_Win_test") {
    window.wait();
  } else if (const auto group = context_.definitions().groups.find(record.peer);
             group == context_.definitions().groups.end()) {
    throw InputError("group {} is not defined", record.peer);
  } else if (function == "MPI_Win_post" || function == "MPI_Win_start") {
    std::vector<RankId> members = group->second->is_self ? std::vector{log_.rank()} : group->second->members;
    for (RankId& member : members) member = log_.peer_rank(world_communicator, member);
    function == "MPI_Win_post" ? window.post(std::move(members)) : window.start(std::move(members));
  } else {
    log_.lose("the trace does not say which call synchronised the window", {});
  }
}

void Windows::translate(const std::string& function, const Record& record, recorder::Overlap overlap) {
  Window& window = window_of(record);
  switch (record.kind) {
    case Kind::put: transfer(RmaCall::put, record); break;
    case Kind::get: transfer(RmaCall::get, record); break;
    case Kind::accumulate: transfer(record.received > 0 ? RmaCall::atomic : RmaCall::accumulate, record); break;
    case Kind::window_collective: {
      constexpr std::uint8_t create_and_allocate = 21;
      creates_handle(record.operation) || record.operation == create_and_allocate ? window.create() : window.fence();
      break;
    }
    case Kind::group_sync: synchronise_group(function, record, overlap); break;
    case Kind::lock:
      // MPI_Win_lock_all sends nothing: libraries take each lock with the first transfer.
      if (const RankId target = target_of(record); target != all_targets) {
        window.lock(target, record.operation == 1);
      }
      break;
    case Kind::unlock: {
      const RankId target = target_of(record);
      if (overlap != recorder::Overlap::none) window.take_lock_late(target);
      target == all_targets ? window.call(RmaCall::flush, target) : window.unlock(target);
      break;
    }
    default:
      if (const auto open = targets_.find({record.subject, record.request}); open != targets_.end()) {
        const bool remote = record.kind == Kind::remotely_complete;
        const bool flushes = function == "MPI_Win_flush" || function == "MPI_Win_flush_all";
        window.call(remote || flushes ? RmaCall::flush : RmaCall::flush_local, open->second);
        if (remote) targets_.erase(open);
      }
  }
}

}  // namespace fabrisim::otf2
