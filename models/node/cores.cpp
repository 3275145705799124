#include "models/node/cores.hpp"

namespace fabrisim {

Cores::Cores(const Machine& machine, const Placement& placement, Engine& engine, bool interrupts)
    : wiring_(machine.wiring()),
      placement_(placement),
      engine_(engine),
      interrupts_(interrupts),
      memory_(machine, engine),
      compute_timer_(engine.add_handler<&Cores::on_compute_timer>(this)),
      task_timer_(engine.add_handler<&Cores::on_task_timer>(this)),
      cores_(placement.size()) {}

void Cores::run(RankId rank, const Task& task) {
  Core& core = cores_[rank];
  core.tasks.push(queued_, queued_.add({task}));
  if (!core.working && (interrupts_ || !core.after_compute)) work(rank);
}

void Cores::work(RankId rank) {
  Core& core = cores_[rank];
  core.working = true;
  core.task_start = engine_.now();
  while (!core.tasks.empty() && (interrupts_ || !core.after_compute)) {
    Task& task = queued_[core.tasks.front()].task;
    if (!task.cost.zero()) {
      engine_.post(engine_.now() + std::exchange(task.cost, {}), unit_of(rank), Tie(task_timer_, 0, rank));
      return;
    }
    if (!task.copy.zero()) {
      memory_.copy(placement_[rank].node, std::exchange(task.copy, {}), Callback::to<&Cores::resume_work>(this, rank));
      return;
    }
    queued_.take(core.tasks.pop(queued_)).task.then();
  }
  core.working = false;
  if (core.after_compute) set_compute_timer(rank);
}

bool Cores::all_idle() const {
  return std::none_of(cores_.begin(), cores_.end(),
                      [](const Core& core) { return core.working || core.after_compute; });
}

void Cores::on_task_timer(const Event& event) { resume_work(event.tie.sequence()); }

void Cores::resume_work(RankId rank) {
  Core& core = cores_[rank];
  core.busy += engine_.now() - core.task_start;
  if (core.after_compute) core.compute_end += engine_.now() - core.task_start;
  work(rank);
}

void Cores::compute(RankId rank, Time duration, Callback then) {
  Core& core = cores_[rank];
  core.after_compute = then;
  core.compute_end = engine_.now() + duration;
  set_compute_timer(rank);
}

void Cores::set_compute_timer(RankId rank) {
  Core& core = cores_[rank];
  if (std::exchange(core.compute_timer_set, true)) return;
  engine_.post(core.compute_end, unit_of(rank), Tie(compute_timer_, 0, rank));
}

void Cores::on_compute_timer(const Event& event) {
  const RankId rank = event.tie.sequence();
  Core& core = cores_[rank];
  core.compute_timer_set = false;
  if (core.working) return;  // `work` sets the timer again when it ends
  if (event.time < core.compute_end) {
    set_compute_timer(rank);
  } else {
    run(rank, {std::exchange(core.after_compute, {})});
  }
}

}  // namespace fabrisim
