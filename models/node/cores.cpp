#include "models/node/cores.hpp"

namespace fabrisim {

Cores::Cores(Context& context, const Placement& placement, bool interrupts, bool foreign)
    : context_(context),
      timeline_(context.timeline && !foreign ? &*context.timeline : nullptr),
      wiring_(context.wiring),
      placement_(placement),
      engine_(context.engine),
      interrupts_(interrupts),
      memory_(context, context.machine.node.memory_bandwidth),
      domain_(context, context.machine.node.domain_bandwidth),
      compute_timer_(engine_.add_handler<&Cores::on_compute_timer>(this)),
      task_timer_(engine_.add_handler<&Cores::on_task_timer>(this)),
      cores_(by_rank<Core>()) {}

void Cores::run(RankId rank, const Task& task) {
  Core& core = cores_[rank];
  core.tasks.push(queued_, queued_.add({task}));
  // A task that has to wait for the core is explained by what held the core, and not by what asked for it.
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
      engine_.post(engine_.now() + std::exchange(task.cost, {}), unit_of(rank), Tie(task_timer_, 0, rank));
      return;
    }
    if (task.stall_ps_a_byte > 0 && !task.copy.zero()) {
      const Time stall = from_seconds(1e-12 * std::exchange(task.stall_ps_a_byte, 0) * task.copy.real());
      engine_.post(engine_.now() + stall, unit_of(rank), Tie(task_timer_, 1, rank));
      return;
    }
    if (!task.copy.zero()) {
      (task.from_one_domain ? domain_ : memory_)
          .copy(placement_[rank].node, std::exchange(task.copy, {}), Callback::to<&Cores::after_copy>(this, rank));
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

/// Only polls that find work are events.
void Cores::set_poll_timer(RankId rank) {
  Core& core = cores_[rank];
  if (core.polling != Polling::later) return;
  const Time left = core.compute_end - engine_.now();
  const Time wait(left.count() % programs_[core.program].poll_interval.count());
  if (wait == left) return;  // the next poll is the end
  core.polling = Polling::timer_set;
  engine_.post(engine_.now() + wait, unit_of(rank), Tie(compute_timer_, 1, rank));
}

void Cores::on_poll(RankId rank) {
  Core& core = cores_[rank];
  core.polling = Polling::now;
  core.path = programs_[core.program].path;
  core.path.compute_until(engine_.now());
  work(rank);
}

std::int64_t Cores::at_work() const {
  std::int64_t count = 0;
  cores_.each([&](RankId rank) { count += cores_[rank].working || cores_[rank].after_compute ? 1 : 0; });
  return count;
}

void Cores::on_task_timer(const Event& event) {
  resume_work(event.tie.sequence(), event.tie.port() == 0 ? Cause::software : Cause::copies);
}

void Cores::resume_work(RankId rank, Cause cause) {
  Core& core = cores_[rank];
  const Time spent = engine_.now() - core.task_start;
  core.busy += spent;
  core.path.extend_to(engine_.now(), cause);
  if (timeline_ != nullptr) timeline_->cover(library_series, core.task_start, engine_.now());
  if (core.after_compute) {
    core.compute_end += spent;
    programs_[core.program].path.add(cause, spent);
    // The computing moves by as much as was taken from it.
    if (timeline_ != nullptr) {
      timeline_->cover(computing_series, core.task_start, engine_.now(), -1);
      timeline_->cover(computing_series, core.compute_end - spent, core.compute_end);
    }
  }
  work(rank);
}

void Cores::compute(RankId rank, Time duration, Callback then, Time recorded, std::uint32_t polls) {
  Core& core = cores_[rank];
  core.after_compute = then;
  core.compute_end = engine_.now() + duration;
  const Time interval = polls > 1 && !interrupts_ ? Time((duration.count() + polls - 1) / polls) : Time();
  core.polling = interval.zero() ? Polling::never : Polling::later;
  core.program = programs_.add({context_.path(), interval});
  programs_[core.program].path.add(Cause::recorded, recorded);
  if (timeline_ != nullptr) timeline_->cover(computing_series, engine_.now(), core.compute_end);
  set_compute_timer(rank);
}

void Cores::set_compute_timer(RankId rank) {
  Core& core = cores_[rank];
  if (std::exchange(core.compute_timer_set, true)) return;
  engine_.post(core.compute_end, unit_of(rank), Tie(compute_timer_, 0, rank));
}

void Cores::on_compute_timer(const Event& event) {
  const RankId rank = event.tie.sequence();
  if (event.tie.port() == 1) {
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
