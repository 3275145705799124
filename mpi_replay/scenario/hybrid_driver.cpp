#include "mpi_replay/scenario/hybrid_driver.hpp"

#include "models/fabric/fabric.hpp"
#include "mpi_replay/scenario/train_check.hpp"

namespace fabrisim {
namespace {

struct CheckpointState {
  TrainDemand demand{};
  std::int64_t work = 0;
  Time next_look = time_limit;
  Time reached;

  void merge(const CheckpointState& other) {
    demand.merge(other.demand);
    work += other.work;
    next_look = std::min(next_look, other.next_look);
    reached = std::max(reached, other.reached);
  }
};

CheckpointState state_of(const Partition& partition) {
  CheckpointState state{.work = partition.jobs[0]->messages_sent(), .reached = partition.context.engine.reached()};
  if (const Repeats* const repeats = partition.jobs[0]->repeats()) state.next_look = repeats->next_look();
  if (const Fabric* const fabric = partition.network.fabric) {
    state.demand = fabric->trains().demand();
    state.work += fabric->nics().transmissions();
  }
  return state;
}

TrainUse train_use_of(const Partition& partition) {
  const Fabric* const fabric = partition.network.fabric;
  return fabric != nullptr ? fabric->trains().use() : TrainUse();
}

struct LongestQueue {
  std::uint32_t messages = 0;
  void merge(const LongestQueue& other) { messages = std::max(messages, other.messages); }
};

struct LongestTrain {
  std::int64_t packets = 1;
  void merge(const LongestTrain& other) { packets = std::max(packets, other.packets); }
};

struct LoopsUnderWay {
  std::vector<LoopProgress> loops;

  void merge(const LoopsUnderWay& other) {
    for (const LoopProgress& loop : other.loops) {
      auto place = std::ranges::lower_bound(loops, loop.id, {}, &LoopProgress::id);
      if (place == loops.end() || place->id != loop.id) place = loops.emplace(place);
      place->merge(loop);
    }
  }
  void fields(auto& pass) { pass(loops); }
};

}  // namespace

HybridDriver::HybridDriver(PartitionedRun& run, const Partitions& partitions, std::uint32_t ranks, Leeway leeway)
    : run_(run), partitions_(partitions), ranks_(ranks), leeway_(leeway) {}

bool HybridDriver::on_halt() {
  if (const auto now = run_.take_checkpoint()) {
    on_checkpoint(*now);
  } else if (loops_.empty() || !take_jump()) {
    return false;
  }
  run_.refresh();
  return true;
}

void HybridDriver::on_end() {
  if (shortcuts_.longest_train > 1) check_trains();
  // Reductions in switches choose their own trains, without a checkpoint.
  const LongestTrain longest = run_.merged(partitions_, [](const Partition& partition) {
    Fabric* const fabric = partition.network.fabric;
    const SwitchReductions* const reductions = fabric != nullptr ? fabric->reductions() : nullptr;
    return LongestTrain{reductions != nullptr ? reductions->longest_train_sent() : 1};
  });
  shortcuts_.longest_train = std::max(shortcuts_.longest_train, longest.packets);
}

void HybridDriver::check_trains() {
  const TrainEvidence evidence = run_.merged(partitions_, [](const Partition& partition) {
    const RunningJob& job = *partition.jobs[0];
    return TrainEvidence{train_use_of(partition), job.races(), job.has_worked_between_arrivals(), job.last()};
  });
  const TrainCheck check(evidence, skipped_.trains, partitions_[0]->network.fabric->trains().scale());
  if (check.passes()) return;
  if (!check.is_tolerable()) {
    Leeway instead = leeway_;
    instead.longest_train = check.shorter_length();
    throw UnsoundShortcut{instead};
  }
  shortcuts_.has_trains_in_queues = true;
}

void HybridDriver::on_checkpoint(Time now) {
  const CheckpointState state = run_.merged(partitions_, state_of);
  Time in_loops_since;
  for (const auto& [id, loop] : loops_) in_loops_since = std::max(in_loops_since, loop.entered);
  for (const auto& partition : partitions_) {
    if (Fabric* const fabric = partition->network.fabric) {
      fabric->trains().adjust(state.demand, in_loops_since);
      shortcuts_.longest_train = std::max(shortcuts_.longest_train, fabric->trains().length());
      shortcuts_.blur = fabric->trains().blur();
    }
    if (state.next_look >= now && state.next_look < time_limit)
      partition->context.engine.checkpoint_after(state.next_look);
  }
  if (state.next_look < now) look_at_loops(state.work);
}

std::vector<LoopProgress> HybridDriver::progress() {
  const auto own = [](const Partition& partition) { return LoopsUnderWay{partition.jobs[0]->repeats()->progress()}; };
  return run_.merged(partitions_, own).loops;
}

void HybridDriver::look_at_loops(std::int64_t work) {
  for (const auto& partition : partitions_) partition->jobs[0]->repeats()->note_look();
  const LongestQueue queue = run_.merged(
      partitions_, [](const Partition& partition) { return LongestQueue{partition.jobs[0]->take_longest_queue()}; });
  for (const LoopProgress& seen : progress()) {
    if (seen.ranks_gone == ranks_) {
      loops_.erase(seen.id);
      for (const auto& partition : partitions_) partition->jobs[0]->repeats()->forget(seen.id);
      continue;
    }
    Loop& loop = loops_.try_emplace(seen.id, Loop{work, seen.entered}).first->second;
    if (loop.plan) continue;
    loop.queues[seen.furthest] = std::max(loop.queues[seen.furthest], queue.messages);
    const std::int64_t watched = seen.furthest - loop.queues.begin()->first;
    if (watched == 0) continue;
    const double each =
        static_cast<double>(seen.items) + static_cast<double>(work - loop.work) / static_cast<double>(watched);
    // Taking the totals costs time for every port of the machine.
    loop.plan = seen.varies_peers && leeway_.skipping != Skipping::all
                    ? LoopPlan()
                    : plan_loop({seen, ranks_, each, partitions_[0]->context.wiring.ports() / 8.0, loop.queues,
                                 leeway_.has_pauses});
    if (loop.plan) announce(seen.id, *loop.plan);
  }
}

void HybridDriver::announce(std::uint64_t loop, const LoopPlan& plan) {
  for (const auto& partition : partitions_) partition->jobs[0]->repeats()->plan(loop, plan.jumps);
}

bool HybridDriver::take_jump() {
  std::vector<LoopProgress> waiting = progress();
  std::erase_if(waiting, [](const LoopProgress& seen) { return seen.held.ranks == 0; });
  if (waiting.empty()) return false;
  if (waiting.size() > 1) give_up();
  const Milestone& held = waiting[0].held;
  Loop& loop = loops_.at(waiting[0].id);
  LoopPlan& plan = loop.plan.value();
  const Time drained = run_.merged(partitions_, state_of).reached;
  has_spread_ = has_spread_ || plan.is_spread();
  has_paused_ = has_paused_ || plan.pauses;
  const Time length = plan.pauses ? length_of_pause(loop, held, drained) : length_of_jump(loop, held, drained);
  // Work that is left over has piled up during the sample, or is not the loop's own. Either way the pace was wrong.
  const Pace& pace = plan.pace;
  const Time slack =
      std::max(from_seconds(pace.period_s), (pace.to.mean() - pace.from.mean()) / 100) + microseconds(10);
  if (held.first + length < drained || drained - held.last.end() > slack) give_up();

  has_jumped_ = true;
  loop.gaps.push_back({held.mean(), within_limit(held.mean() + length)});
  const Path gap = Path::like(pace.from.last, pace.to.last, length);
  if (loop.gaps.size() < plan.jumps.size()) {
    loop.before = totals();
    loop.released = held.later_by(gap);
  } else {
    count_skipped(loop);
    // Only now is it known which pause is the last.
    if (plan.pauses) announce(waiting[0].id, plan);
  }
  for (const auto& partition : partitions_) partition->jobs[0]->repeats()->release(waiting[0].id, gap);
  return true;
}

// Where only the counted iterations tell the pace, the first jump is as short as it can be, and the second makes up.
Time HybridDriver::length_of_jump(Loop& loop, const Milestone& held, Time drained) const {
  LoopPlan& plan = loop.plan.value();
  const auto time_of = [&](std::int64_t iterations) {
    return from_seconds(plan.pace.period_s * static_cast<double>(iterations));
  };
  if (!plan.is_spread()) return time_of(plan.jumps.at(loop.gaps.size()).iterations);
  if (loop.gaps.empty()) return drained - held.first;
  const std::optional<Pace> pace = pace_of_spread(loop.released, held, plan.counted, plan.jumps[0].run);
  if (!pace) give_up();
  plan.pace = *pace;
  return time_of(plan.skipped) - loop.time_in_gaps();
}

// A pause is as short as it can be, and the jump to the loop's end makes up for all of them.
Time HybridDriver::length_of_pause(Loop& loop, const Milestone& held, Time drained) const {
  LoopPlan& plan = loop.plan.value();
  const Milestone& from = loop.gaps.empty() ? plan.pace.to : loop.released;
  const Time iteration = plan.timed.emplace_back(held.mean() - from.mean());
  plan.pace = {from, held, to_seconds(iteration)};
  // What is still under way would have slowed the next iteration.
  if (drained - held.last.end() > iteration / 50 + microseconds(10)) give_up();
  // The plan may have taken a slow first iteration for the usual.
  if ((held.last.end() - held.first) * 5 > iteration) give_up();
  const std::int64_t left = std::ssize(plan.jumps) - std::ssize(loop.gaps);
  // The counts of one iteration come from between two pauses.
  const std::optional<Time> rest = loop.gaps.empty() ? std::nullopt : time_of_rest(plan.timed, left);
  if (!rest) return drained - held.first;
  plan.jumps.resize(loop.gaps.size() + 1);
  plan.skipped = plan.jumps.back().iterations = left;
  return *rest - loop.time_in_gaps();
}

void HybridDriver::give_up() const {
  Leeway instead = leeway_;
  if (has_paused_) {
    instead.has_pauses = false;
  } else {
    instead.skipping = has_spread_ ? Skipping::identical : Skipping::none;
  }
  throw UnsoundShortcut{instead};
}

RunTotals HybridDriver::totals() {
  RunTotals all{run_.merged(partitions_, &Partition::counters),
                run_.merged(partitions_, [](const Partition& partition) { return partition.jobs[0]->outcome(); }),
                run_.merged(partitions_, train_use_of)};
  if (partitions_[0]->details)
    all.series =
        run_.merged(partitions_, [](const Partition& partition) { return partition.details->timeline(); }).totals();
  all.add(skipped_, 1);
  return all;
}

void HybridDriver::count_skipped(Loop& loop) {
  const auto& [jumps, counted, skipped, pace, pauses, timed] = loop.plan.value();
  const Time skipped_time = loop.time_in_gaps();
  RunTotals between = totals();
  between.add(std::exchange(loop.before, {}), -1);
  between.require_countable(skipped / counted);
  // No rank can have worked for longer than the iterations lasted. Jitter may make it seem so by a little.
  for (RankId rank = 0; rank < ranks_; ++rank) {
    const RankTimes& own = between.job.times[rank];
    const Time worked = own.compute + own.recorded + between.job.loads[rank].busy;
    if (to_seconds(worked) > pace.period_s * static_cast<double>(counted) * 1.02) give_up();
  }
  const double times = static_cast<double>(skipped) / static_cast<double>(counted);
  for (const auto& partition : partitions_) {
    if (!partition->details) continue;
    const auto series = std::span(between.series).first(partition->context.engine.owns(0) ? between.series.size() : 0);
    for (const Gap gap : loop.gaps) {
      partition->details->fill_in(gap.from, gap.to, between.network, series,
                                  times * gap.length().real() / skipped_time.real());
    }
  }
  // The observers have counted these.
  between.series.clear();
  between.network.stalled.clear();
  skipped_.add(between, skipped / counted);
  shortcuts_.skipped_iterations += skipped;
  shortcuts_.skipped_time += skipped_time;
}

}  // namespace fabrisim
