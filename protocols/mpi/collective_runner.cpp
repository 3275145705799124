#include "protocols/mpi/collective_runner.hpp"

namespace fabrisim {

CollectiveRunner::Locality& CollectiveRunner::locality_of(const Communicator& communicator, CommunicatorId id) {
  if (const auto known = localities_.find(id); known != localities_.end()) return known->second;
  const Topology& topology = *job_.context.machine.topology;
  return localities_.emplace(id, Locality{NodeMap::of(communicator, job_.placement, topology)}).first->second;
}

void CollectiveRunner::start(const Communicator& communicator, CommunicatorId id, CollectiveCall&& call,
                             Callback done) {
  const RankId rank = communicator.member(call.me);
  // The tag keeps overlapping collectives apart, and ranks that disagree on the call from matching.
  std::uint32_t& started = id == world_communicator ? started_in_world_[rank] : started_elsewhere_[pack(rank, id)];
  const std::uint32_t number = started++ % (1U << 26U);
  const auto tag = static_cast<std::int32_t>(number * 32 + static_cast<std::uint32_t>(call.kind));
  call.selection = &selection_;
  call.nodes = &locality_of(communicator, id).nodes;
  call.may_offload = selection_.may_offload(id, call.bytes);
  const bool is_staged = costs_.is_staged(call);
  if (is_staged) call.buffer.on_gpu = false;
  const Slot slot = running_.emplace(communicator, std::move(call), done, rank, collective_context(id), tag);
  Running& running = running_[slot];
  running.is_staged = is_staged;
  if (selection_.passes_over_forced(running.call)) passed_over_forced_.insert(running.call.kind);
  running.schedule = selection_.schedule(running.call);
  if (job_.repeats != nullptr && communicator.size() == job_.placement.size()) {
    if (const auto loops = loops_.of(running.call, id); !loops.empty())
      running.cursor = std::make_unique<Repeats::Cursor>(loops, running.call.me, hash_of(id, tag));
  }
  if (const Task task = costs_.at_start(running.call, is_staged); task.takes_time()) job_.cores.run(rank, task);
  advance(slot);
}

void CollectiveRunner::fork(Slot slot, std::uint8_t lane) {
  static_assert(collective_names.size() + Fork::most_lanes < 31, "a lane's tag is no collective's, and not internal");
  Running& run = running_[slot];
  ++run.outstanding;
  const std::int32_t tag = run.tag / 32 * 32 + static_cast<std::int32_t>(collective_names.size() + lane);
  const Slot forked =
      running_.emplace(run.communicator, run.call, Callback::to<&CollectiveRunner::on_completion>(this, slot), run.rank,
                       run.context_id, tag, run.schedule.take_fork());
  running_[forked].is_fork = true;
  advance(forked);
}

void CollectiveRunner::post_to_switches(Slot slot, const Step& step) {
  Running& run = running_[slot];
  ++run.outstanding;
  const bool is_staged = run.call.buffer.on_gpu && !job_.library.gpu.rdma && !run.call.bytes.zero();
  const Time staging = is_staged ? job_.nodes.resources().staging_time(run.call.bytes) : Time();
  if (step.receive.happens()) run.work += staging;
  job_.cores.run(run.rank,
                 {Callback::to<&CollectiveRunner::join_in_switches>(this, slot),
                  job_.library.remote.send_overhead + job_.lock_overhead + (step.send.happens() ? staging : Time())});
}

void CollectiveRunner::join_in_switches(Slot slot) {
  const Running& run = running_[slot];
  Locality& locality = locality_of(run.communicator, run.context_id / 2);
  if (!locality.switch_tree) {
    std::vector<RankId> leaders(locality.nodes.nodes());
    for (std::uint32_t node = 0; node < leaders.size(); ++node)
      leaders[node] = run.communicator.member(locality.nodes.position_at[locality.nodes.starts[node]]);
    locality.switch_tree = job_.nodes.switch_tree(leaders);
  }
  const Offload::Group& tree = *locality.switch_tree;
  const Endpoint at = job_.nodes.endpoint(run.rank, run.call.buffer.on_gpu ? Device::gpu : Device::core);
  Callback done = Callback::to<&CollectiveRunner::after_switches>(this, slot);
  if (run.call.kind == Collective::allreduce) done = job_.nodes.beside_dma(tree, at, false, run.call.bytes, done);
  done = job_.nodes.beside_dma(tree, at, true, run.call.bytes, done);
  job_.nodes.send_to_switches(tree, pack(run.context_id, static_cast<std::uint32_t>(run.tag)), run.rank, run.call.bytes,
                              done);
}

void CollectiveRunner::after_switches(Slot slot) {
  job_.cores.run(running_[slot].rank,
                 {Callback::to<&CollectiveRunner::on_completion>(this, slot), job_.library.remote.receive_overhead});
}

void CollectiveRunner::post(Slot slot, const Step& step) {
  Running& run = running_[slot];
  if (step.send.peer == StepMessage::switches || step.receive.peer == StepMessage::switches) {
    post_to_switches(slot, step);
    return;
  }
  const Callback completed =
      Callback::to<&CollectiveRunner::on_completion, &CollectiveRunner::prefetch_running>(this, slot);
  const Library& library = job_.library;
  if (!step.shared_read.zero()) {
    ++run.outstanding;
    job_.cores.run(run.rank, {completed,
                              {},
                              {.bytes = step.shared_read * (step.shared_read <= library.shared_buffer ? 2 : 1),
                               .from_one_domain = true}});
  }
  const Time packing = step.blocks > 1 ? costs_.of_packing(step) : Time();
  run.work += packing;
  const RankId target = step.send.happens() ? run.communicator.member(step.send.peer) : run.rank;
  const bool by_puts = step.by_puts && !run.call.buffer.on_gpu;
  if (const Time time = packing + (by_puts ? Time() : costs_.of_posting(run.call, step, run.rank, target));
      !time.zero())
    job_.cores.run(run.rank, {{}, time});
  const bool compresses = !step.notifies_only && is_reduction(run.call.kind);
  const Buffer buffer{.on_gpu = run.call.buffer.on_gpu,
                      .by_flag = step.by_flags,
                      .is_put = by_puts && !job_.share_a_node(run.rank, target)};
  // Libraries make a lone exchange by a blocking send, but start a broadcast's sends side by side.
  const bool blocks = step.waits && run.outstanding == 0 && !run.call.non_blocking && !run.is_fork &&
                      run.call.kind != Collective::bcast;
  if (step.receive.happens()) {
    ++run.outstanding;
    const Bytes bytes = step.receive.slice.bytes;
    const RankId peer = run.communicator.member(step.receive.peer);
    if (step.combines) {
      const Task reduction = costs_.of_reduction(run.call, step, run.rank, peer);
      run.work += reduction.cost;
      run.from_memory += reduction.copy.bytes;
    }
    run.work += costs_.of_reading(run.call, step, run.rank, peer);
    if (compresses) run.work += selection_.compression_time(bytes);
    point_to_point_.receive({run.rank, peer, run.context_id, run.tag}, buffer, completed);
  }
  if (step.send.happens()) {
    ++run.outstanding;
    const Bytes bytes = step.notifies_only ? Bytes() : step.send.slice.bytes;
    if (const Time time = compresses ? selection_.compression_time(bytes) : Time(); !time.zero())
      job_.cores.run(run.rank, {{}, time});
    const MatchKey key{target, run.rank, run.context_id, run.tag};
    point_to_point_.send(
        {key, compresses ? selection_.on_wire(bytes) : bytes, SendMode::standard, buffer, false, blocks}, completed);
  }
}

bool CollectiveRunner::may_go_on(Slot slot) {
  Running& run = running_[slot];
  while (true) {
    const Repeats::Passage passage =
        job_.repeats->pass(*run.cursor, run.rank, Callback::to<&CollectiveRunner::after_jump>(this, slot));
    run.is_held = passage.is_held;
    if (passage.skipped == 0) return !passage.is_held;
    for (std::int64_t steps = passage.skipped * passage.body.length; steps > 0; --steps) run.schedule.next();
  }
}

void CollectiveRunner::after_jump(Slot slot) {
  running_[slot].is_held = false;
  advance(slot);
}

void CollectiveRunner::advance(Slot slot) {
  Running& run = running_[slot];
  while (true) {
    if (run.cursor && (run.is_held || !may_go_on(slot))) return;
    const Step* const step = run.schedule.next();
    if (step == nullptr) break;
    step->lane != 0 ? fork(slot, step->lane) : post(slot, *step);
    if (step->waits && run.outstanding > 0) return;
  }
  if (run.outstanding > 0) return;
  const Running finished = running_.take(slot);
  job_.cores.run(finished.rank, {finished.done, costs_.at_end(finished.call, finished.is_staged)});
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
      for (const bool counts :
           {step->send.happens(), step->receive.happens(), step->lane != 0, !step->shared_read.zero()})
        all += counts ? 1 : 0;
    }
  }
  return all > 0 ? completed / all : 0;
}

void CollectiveRunner::prefetch_running(Slot slot) const {
  prefetch(running_[slot]);
  running_[slot].schedule.prefetch();
}

void CollectiveRunner::on_completion(Slot slot) {
  Running& run = running_[slot];
  ++run.completed;
  if (--run.outstanding > 0) return;
  if (run.work.zero() && run.from_memory.zero()) {
    advance(slot);
  } else {
    job_.cores.run(run.rank, {Callback::to<&CollectiveRunner::advance>(this, slot),
                              std::exchange(run.work, {}),
                              {std::exchange(run.from_memory, {})}});
  }
}

}  // namespace fabrisim
