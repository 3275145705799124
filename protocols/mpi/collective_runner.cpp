#include "protocols/mpi/collective_runner.hpp"

namespace fabrisim {

CollectiveRunner::Geography& CollectiveRunner::geography_of(const Communicator& communicator, CommunicatorId id) {
  if (const auto known = geographies_.find(id); known != geographies_.end()) return known->second;
  std::vector<NodeId> nodes(communicator.size());
  for (std::uint32_t i = 0; i < nodes.size(); ++i) nodes[i] = job_.placement[communicator.member(i)].node;
  return geographies_.emplace(id, Geography{NodeMap(nodes)}).first->second;
}

void CollectiveRunner::start(const Communicator& communicator, CommunicatorId id, CollectiveCall call, Callback done) {
  const RankId rank = communicator.member(call.me);
  // The tag keeps overlapping collectives apart, and ranks that disagree on the call from matching.
  std::uint32_t& started = id == world_communicator ? started_in_world_[rank] : started_elsewhere_[pack(rank, id)];
  const std::uint32_t number = started++ % (1U << 26U);
  const auto tag = static_cast<std::int32_t>(number * 32 + static_cast<std::uint32_t>(call.kind));
  call.selection = &selection_;
  call.nodes = &geography_of(communicator, id).nodes;
  call.may_offload = selection_.may_offload(id);
  const Slot slot = running_.emplace(communicator, std::move(call), done, rank, collective_context(id), tag);
  Running& running = running_[slot];
  if (selection_.passes_over_forced(running.call)) not_as_forced_.insert(running.call.kind);
  running.schedule = selection_.schedule(running.call);
  if (const auto& packing = job_.library.pack_bandwidth; packing && !running.call.buffer.contiguous) {
    job_.cores.run(rank, {{}, running.call.block(running.call.me) / *packing});
  }
  advance(slot);
}

void CollectiveRunner::fork(Slot slot, std::uint8_t lane) {
  static_assert(collective_names.size() + Fork::most_lanes < 31, "a lane's tag is no collective's, and not internal");
  Running& run = running_[slot];
  ++run.outstanding;
  const std::int32_t tag = run.tag / 32 * 32 + static_cast<std::int32_t>(collective_names.size() + lane);
  const Slot forked =
      running_.emplace(run.communicator, run.call, Callback::to<&CollectiveRunner::on_transfer>(this, slot), run.rank,
                       run.context_id, tag, run.schedule.take_fork());
  running_[forked].is_fork = true;
  advance(forked);
}

void CollectiveRunner::post_to_switches(Slot slot, const Step& step) {
  Running& run = running_[slot];
  ++run.outstanding;
  const bool is_staged = run.call.buffer.on_gpu && !job_.library.gpu.rdma && !run.call.bytes.zero();
  const Time staging = is_staged ? job_.machine.gpu.host_copy(run.call.bytes) : Time();
  if (step.receive.happens()) run.work += staging;
  job_.cores.run(run.rank, {Callback::to<&CollectiveRunner::join_in_switches>(this, slot),
                            job_.library.remote.send_overhead + job_.lock + (step.send.happens() ? staging : Time())});
}

void CollectiveRunner::join_in_switches(Slot slot) {
  const Running& run = running_[slot];
  Geography& geography = geography_of(run.communicator, run.context_id / 2);
  if (!geography.in_switches) {
    std::vector<NicId> nics(geography.nodes.nodes());
    for (std::uint32_t node = 0; node < nics.size(); ++node) {
      nics[node] =
          job_.placement[run.communicator.member(geography.nodes.position_at[geography.nodes.starts[node]])].nic;
    }
    geography.in_switches = offload_.group_of(nics);
  }
  offload_.join(*geography.in_switches, pack(run.context_id, static_cast<std::uint32_t>(run.tag)),
                job_.placement[run.rank].nic, run.call.bytes,
                Callback::to<&CollectiveRunner::after_switches>(this, slot));
}

void CollectiveRunner::after_switches(Slot slot) {
  job_.cores.run(running_[slot].rank,
                 {Callback::to<&CollectiveRunner::on_transfer>(this, slot), job_.library.remote.receive_overhead});
}

/// Data that passes through the host is reduced there.
Time CollectiveRunner::reduction_time(const Running& run, const Transfer& received) const {
  const Bytes bytes = received.part.bytes;
  const GpuPath path =
      gpu_path(job_, run.communicator.member(received.peer), run.rank, bytes, {.on_gpu = run.call.buffer.on_gpu});
  if (path == GpuPath::none || path == GpuPath::staged) return selection_.reduction_time(bytes, run.call.user_operator);
  return job_.machine.gpu.queued_launch + bytes / job_.machine.gpu.reduction_bandwidth;
}

void CollectiveRunner::post(Slot slot, const Step& step) {
  Running& run = running_[slot];
  if (step.send.peer == Transfer::switches || step.receive.peer == Transfer::switches) {
    post_to_switches(slot, step);
    return;
  }
  const Callback completed = Callback::to<&CollectiveRunner::on_transfer>(this, slot);
  const Library& library = job_.library;
  if (!step.reads.zero()) {
    ++run.outstanding;
    job_.cores.run(run.rank, {completed, {}, step.reads * (step.reads <= library.shared_buffer ? 2 : 1), true});
  }
  if (step.blocks > 1) {
    const Time packing = library.pack_block * step.blocks +
                         (library.pack_bandwidth ? step.send.part.bytes / *library.pack_bandwidth : Time());
    if (!packing.zero()) job_.cores.run(run.rank, {{}, packing});
    run.work += packing;
  }
  const bool compresses = !step.notices && is_reduction(run.call.kind);
  const Buffer buffer{.on_gpu = run.call.buffer.on_gpu};
  // Libraries make a lone exchange by a blocking send, but start a broadcast's sends side by side.
  const bool blocks = step.waits && run.outstanding == 0 && !run.call.non_blocking && !run.is_fork &&
                      run.call.kind != Collective::bcast;
  if (step.receive.happens()) {
    ++run.outstanding;
    const Bytes bytes = step.receive.part.bytes;
    if (step.combines) run.work += reduction_time(run, step.receive);
    if (compresses) run.work += selection_.compression_time(bytes);
    messenger_.receive({run.rank, run.communicator.member(step.receive.peer), run.context_id, run.tag}, completed,
                       buffer);
  }
  if (step.send.happens()) {
    ++run.outstanding;
    const Bytes bytes = step.notices ? Bytes() : step.send.part.bytes;
    if (const Time time = compresses ? selection_.compression_time(bytes) : Time(); !time.zero())
      job_.cores.run(run.rank, {{}, time});
    const MatchKey key{run.communicator.member(step.send.peer), run.rank, run.context_id, run.tag};
    messenger_.send({key, compresses ? selection_.on_wire(bytes) : bytes, SendMode::standard, buffer, false, blocks},
                    completed);
  }
}

void CollectiveRunner::advance(Slot slot) {
  Running& run = running_[slot];
  while (const Step* step = run.schedule.next()) {
    step->lane != 0 ? fork(slot, step->lane) : post(slot, *step);
    if (step->waits && run.outstanding > 0) return;
  }
  if (run.outstanding > 0) return;
  const Running finished = running_.take(slot);
  job_.cores.run(finished.rank, {finished.done});
}

double CollectiveRunner::share_done() const {
  const std::vector<Slot> slots = running_.slots();
  double completed = 0;
  double all = 0;
  for (std::size_t index = 0; index < slots.size(); index += slots.size() / 4 + 1) {
    const Running& run = running_[slots[index]];
    if (run.is_fork) continue;
    completed += run.completed;
    Schedule again = selection_.schedule(run.call);
    while (const Step* step = again.next()) {
      for (const bool counts : {step->send.happens(), step->receive.happens(), step->lane != 0, !step->reads.zero()})
        all += counts ? 1 : 0;
    }
  }
  return all > 0 ? completed / all : 0;
}

void CollectiveRunner::on_transfer(Slot slot) {
  Running& run = running_[slot];
  ++run.completed;
  if (--run.outstanding > 0) return;
  if (run.work.zero()) {
    advance(slot);
  } else {
    job_.cores.run(run.rank, {Callback::to<&CollectiveRunner::advance>(this, slot), std::exchange(run.work, {})});
  }
}

}  // namespace fabrisim
