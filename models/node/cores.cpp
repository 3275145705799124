#include "models/node/cores.hpp"

namespace fabrisim {
namespace {

// What a core's timer is for. It stands in the place of the port in the event's Tie.
enum TaskTimer : std::uint32_t { cost_ends, stall_ends };
enum ComputeTimer : std::uint32_t { compute_ends, poll_is_due, first_beside };

}  // namespace

Cores::Cores(Context& context, const Placement& placement, NodeResources& resources, const Observers& observers,
             bool asynchronous_progress, std::uint64_t seed)
    : context_(context),
      observers_(observers),
      wiring_(context.wiring),
      placement_(placement),
      resources_(resources),
      engine_(context.engine),
      asynchronous_progress_(asynchronous_progress),
      seed_(seed),
      compute_timer_(engine_.add_handler<&Cores::on_compute_timer>(this)),
      task_timer_(engine_.add_handler<&Cores::on_task_timer>(this)),
      cores_(by_rank<Core>()) {
  engine_.add_prefetcher<&Cores::prefetch_tasks>(task_timer_, this);
}

void Cores::run(RankId rank, const Task& task) {
  Core& core = cores_[rank];
  core.tasks.push(queued_, queued_.add({task}));
  // If the task has to wait, its critical path runs through what held the core, and not through the caller.
  if (core.working) return;
  if (!is_in_library(core)) {
    set_poll_timer(rank);
    return;
  }
  core.path = context_.path();
  work(rank);
}

void Cores::work(RankId rank) {
  Core& core = cores_[rank];
  const Context::PathScope because(context_, core.path);
  core.working = true;
  core.task_start = engine_.now();
  while (!core.tasks.empty() && is_in_library(core)) {
    Task& task = queued_[core.tasks.front()].task;
    if (!task.cost.zero()) {
      engine_.post(engine_.now() + std::exchange(task.cost, {}) + noise(rank), unit_of(rank),
                   Tie(task_timer_, cost_ends, rank));
      return;
    }
    MemoryCopy& copy = task.copy;
    if (copy.stall_ps > 0) {
      const Time stall = from_seconds(1e-12 * std::exchange(copy.stall_ps, 0));
      engine_.post(engine_.now() + stall, unit_of(rank), Tie(task_timer_, stall_ends, rank));
      return;
    }
    if (!copy.bytes.zero()) {
      resources_.start_copy(placement_[rank].node, std::exchange(copy, {}),
                            Callback::to<&Cores::after_copy, &Cores::prefetch_core>(this, rank));
      return;
    }
    queued_.take(core.tasks.pop(queued_)).task.then();
  }
  core.working = false;
  if (!core.after_compute) return;
  set_compute_timer(rank);
  if (core.polling == Polling::now) core.polling = Polling::later;
  if (!core.tasks.empty()) set_poll_timer(rank);
}

// Draws are counted, so that a slightly different machine gets the same delays, and two can be compared.
Time Cores::noise(RankId rank) {
  const Time mean = context_.machine.node.noise;
  if (mean.zero()) return {};
  return from_seconds(Random(seed_, for_noise, pack(rank, cores_[rank].draws++)).exponential(to_seconds(mean)));
}

/// A poll that finds nothing to do needs no event, so the timer is set only once a task waits.
void Cores::set_poll_timer(RankId rank) {
  Core& core = cores_[rank];
  if (core.polling != Polling::later) return;
  const Time left = core.compute_end - engine_.now();
  const Time wait(left.count() % programs_[core.program].poll_interval.count());
  if (wait == left) return;  // the next poll is the end
  core.polling = Polling::timer_set;
  engine_.post(engine_.now() + wait, unit_of(rank), Tie(compute_timer_, poll_is_due, rank));
}

void Cores::on_poll(RankId rank) {
  Core& core = cores_[rank];
  core.polling = Polling::now;
  core.path = programs_[core.program].path;
  core.path.compute_until(engine_.now());
  work(rank);
}

std::int64_t Cores::at_work() const {
  std::int64_t count = running_beside_;
  cores_.each([&](RankId rank) { count += cores_[rank].working || cores_[rank].after_compute ? 1 : 0; });
  return count;
}

void Cores::prefetch_tasks(Events timers) const {
  const auto task_of = [&](const Event* timer) -> auto& {
    return queued_[cores_[timer->tie.sequence()].tasks.front()];
  };
  for (const Event* const timer : timers) prefetch_core(timer->tie.sequence());
  for (const Event* const timer : timers) prefetch(task_of(timer));
  for (const Event* const timer : timers) {
    queued_.prefetch_item(task_of(timer).next);
    task_of(timer).task.then.prefetch();
  }
}

void Cores::on_task_timer(const Event& event) {
  resume_work(event.tie.sequence(), event.tie.port() == cost_ends ? Cause::software : Cause::copies);
}

void Cores::resume_work(RankId rank, Cause cause) {
  Core& core = cores_[rank];
  const Time spent = engine_.now() - core.task_start;
  core.busy += spent;
  core.path.extend_to(engine_.now(), cause);
  observers_.notify<&Observer::on_library_work>(rank, core.task_start);
  if (core.after_compute) {
    core.compute_end += spent;
    programs_[core.program].path.add(cause, spent);
    observers_.notify<&Observer::on_compute_delayed>(rank, core.task_start, core.compute_end);
  }
  work(rank);
}

void Cores::compute(RankId rank, Time duration, Callback then, Time recorded, std::uint32_t polls) {
  Core& core = cores_[rank];
  races_.on_compute(rank, engine_.now(), duration / std::max(polls, 1U));
  between_arrivals_.on_compute(rank, duration);
  core.after_compute = then;
  core.compute_end = engine_.now() + duration;
  const Time interval = polls > 1 && !asynchronous_progress_ ? Time((duration.count() + polls - 1) / polls) : Time();
  core.polling = interval.zero() ? Polling::never : Polling::later;
  core.program = programs_.add({context_.path(), interval});
  programs_[core.program].path.add(Cause::recorded, recorded);
  observers_.notify<&Observer::on_compute>(rank, core.compute_end);
  set_compute_timer(rank);
}

std::optional<Time> Cores::transfer_in_trains(Bytes bytes) const {
  // Shorter messages hardly ever go in trains.
  constexpr std::int64_t least_packets = 32;
  const Machine& machine = context_.machine;
  if (machine.model != NetworkModel::hybrid || bytes < machine.packet.payload * least_packets) return std::nullopt;
  return bytes / machine.links[host_links].bandwidth;
}

void Cores::note_handshake(RankId rank, Bytes bytes) {
  const std::optional<Time> transfer = transfer_in_trains(bytes);
  if (!transfer) return;
  if (is_in_library(cores_[rank])) {
    races_.on_answer(rank, engine_.now(), *transfer);
  } else {
    races_.on_deferral();
  }
}

void Cores::note_arrival(RankId rank, Bytes bytes, Time sent) {
  if (const auto transfer = transfer_in_trains(bytes))
    between_arrivals_.on_arrival(rank, sent, engine_.now(), *transfer);
}

void Cores::run_beside(RankId rank, Time duration, Cause cause, std::uint32_t number, Callback then) {
  between_arrivals_.on_compute(rank, duration);
  const Time end = engine_.now() + duration;
  const Slot slot = beside_.add({then, context_.path()});
  Path& path = beside_[slot].path;
  cause == Cause::compute ? path.compute_until(end) : path.extend_to(end, cause);
  ++running_beside_;
  const std::uint32_t port = first_beside + number % (Tie::port_limit - first_beside);
  engine_.post(end, unit_of(rank), Tie(compute_timer_, port, rank)).payload.put(slot);
}

void Cores::end_beside(RankId rank, Slot slot) {
  --running_beside_;
  const Beside work = beside_.take(slot);
  const Context::PathScope because(context_, work.path);
  run(rank, {work.then});
}

void Cores::set_compute_timer(RankId rank) {
  Core& core = cores_[rank];
  if (core.compute_timer_set) return;
  core.compute_timer_set = true;
  engine_.post(core.compute_end, unit_of(rank), Tie(compute_timer_, compute_ends, rank));
}

void Cores::on_compute_timer(const Event& event) {
  const RankId rank = event.tie.sequence();
  if (event.tie.port() >= first_beside) {
    end_beside(rank, event.payload.as<Slot>());
    return;
  }
  if (event.tie.port() == poll_is_due) {
    on_poll(rank);
    return;
  }
  Core& core = cores_[rank];
  core.compute_timer_set = false;
  if (core.working) return;  // `work` sets the timer again when it ends
  if (event.time < core.compute_end) {
    set_compute_timer(rank);
  } else {
    Path program = programs_.take(core.program).path;
    program.compute_until(event.time);
    const Context::PathScope because(context_, program);
    run(rank, {std::exchange(core.after_compute, {})});
  }
}

}  // namespace fabrisim
