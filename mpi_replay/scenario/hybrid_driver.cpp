#include "mpi_replay/scenario/hybrid_driver.hpp"

#include <cmath>

#include "models/fabric/fabric.hpp"

namespace fabrisim {
namespace {

/// Of a loop's pace, before it is skipped.
constexpr double most_uncertainty = 0.015;
/// In iterations: what the first rank may gain on the last in the part that is skipped.
constexpr double most_hidden_lead = 64;

// Work is counted in calls, steps, messages and transmissions by a NIC. Each takes the simulator under a microsecond.

/// A few iterations may agree by chance, and ranks may hold a pace for a while and then fall into another. So a sample
/// costs at least the first of these, and is short only if it has cost the second.
constexpr double least_sample = 100'000;
constexpr double costly_sample = 5'000'000;
constexpr std::int64_t long_sample = 24;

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

struct LongestQueue {
  std::uint32_t messages = 0;
  void merge(const LongestQueue& other) { messages = std::max(messages, other.messages); }
};

/// Whether the second half of the sample had longer unexpected queues than the first.
bool queues_grow(const std::map<std::int64_t, std::uint32_t>& queues, const Pace& pace) {
  std::array<std::uint32_t, 2> longest{};
  for (const auto& [iteration, messages] : queues) {
    std::uint32_t& half = longest.at(2 * iteration > pace.from.iteration + pace.to.iteration ? 1 : 0);
    half = std::max(half, messages);
  }
  return longest[1] > longest[0] + longest[0] / 8 + 1;
}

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

HybridDriver::HybridDriver(PartitionedRun& run, const Partitions& partitions, std::uint32_t ranks)
    : run_(run), partitions_(partitions), ranks_(ranks) {}

bool HybridDriver::on_halt() {
  if (const auto now = run_.take_checkpoint()) {
    on_checkpoint(*now);
  } else if (loops_.empty() || !take_jump()) {
    return false;
  }
  run_.refresh();
  return true;
}

void HybridDriver::on_checkpoint(Time now) {
  const CheckpointState state = run_.merged(partitions_, state_of);
  for (const auto& partition : partitions_) {
    if (Fabric* const fabric = partition->network.fabric) {
      fabric->trains().adjust(state.demand);
      shortcuts_.longest_train = std::max(shortcuts_.longest_train, fabric->trains().length());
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
    Loop& loop = loops_.try_emplace(seen.id, Loop{work, seen.furthest}).first->second;
    if (loop.is_sampled) loop.queues[seen.furthest] = std::max(loop.queues[seen.furthest], queue.messages);
    const auto jumps = loop.is_sampled ? plan(loop, seen, work) : std::nullopt;
    if (!jumps) continue;
    loop.is_sampled = false;
    loop.jumps = *jumps;
    for (const auto& partition : partitions_) partition->jobs[0]->repeats()->plan(seen.id, *jumps);
  }
}

std::optional<std::vector<Jump>> HybridDriver::plan(Loop& loop, const LoopProgress& seen, std::int64_t work) const {
  const std::int64_t first = seen.furthest + 1;
  const std::int64_t left = seen.iterations - first;
  if (left < 3) return std::vector<Jump>();
  const auto pace = pace_of(seen, ranks_);
  if (!pace || seen.furthest == loop.furthest) return std::nullopt;
  const double each = static_cast<double>(seen.items) +
                      static_cast<double>(work - loop.work) / static_cast<double>(seen.furthest - loop.furthest);
  // Halving a short run is no reason to give up the exact result.
  if (left < 2 * first && each * static_cast<double>(left) < 4 * costly_sample) return std::vector<Jump>();
  // Taking the totals costs time for every port of the machine.
  if (each * static_cast<double>(left) < partitions_[0]->context.wiring.ports() / 8.0) return std::vector<Jump>();

  const auto sampled = static_cast<double>(pace->iterations());
  const double skipped_share = static_cast<double>(left) / static_cast<double>(seen.iterations);
  const bool is_long_enough = each * sampled >= least_sample &&
                              (pace->iterations() >= long_sample || each * sampled >= costly_sample) &&
                              sampled >= std::max(3.0, std::sqrt(static_cast<double>(left)) / 5);
  if (!is_long_enough || pace->uncertainty * skipped_share > most_uncertainty) return std::nullopt;
  // Senders that run ahead will fill their receivers' queues in the end.
  if (queues_grow(loop.queues, *pace) || pace->spreading * static_cast<double>(left) > most_hidden_lead)
    return std::nullopt;

  const std::int64_t counted = std::clamp<std::int64_t>(
      std::min(pace->iterations() / 2, static_cast<std::int64_t>(costly_sample / 5 / each)), 1, left / 3);
  const std::int64_t skipped = (left - counted) / counted * counted;
  // Each jump must outlast the draining of the machine.
  const std::int64_t first_skipped = skipped / 2;
  if (pace->period_s * static_cast<double>(first_skipped) < 2 * to_seconds(pace->to.last.end() - pace->to.first))
    return std::nullopt;
  loop.pace = *pace;
  return std::vector<Jump>{{first, first_skipped}, {first + first_skipped + counted, skipped - first_skipped}};
}

bool HybridDriver::take_jump() {
  std::vector<LoopProgress> waiting = progress();
  std::erase_if(waiting, [](const LoopProgress& seen) { return seen.held.ranks == 0; });
  if (waiting.empty()) return false;
  if (waiting.size() > 1) throw CannotSkip();
  const auto& held = waiting[0].held;
  Loop& loop = loops_.at(waiting[0].id);
  const Pace& pace = loop.pace;
  const Time length = from_seconds(pace.period_s * static_cast<double>(loop.jumps.at(loop.gaps.size()).iterations));
  const Time drained = run_.merged(partitions_, state_of).reached;
  // Work that is left over has piled up during the sample, or is not the loop's own. Either way the pace was wrong.
  const Time slack =
      std::max(from_seconds(pace.period_s), (pace.to.mean() - pace.from.mean()) / 100) + microseconds(10);
  if (held.first + length < drained || drained - held.last.end() > slack) throw CannotSkip();

  has_jumped_ = true;
  loop.gaps.push_back({held.mean(), within_limit(held.mean() + length)});
  if (loop.gaps.size() == 1) {
    loop.before = totals();
  } else {
    count_skipped(loop);
  }
  const Path gap = Path::like(pace.from.last, pace.to.last, length);
  for (const auto& partition : partitions_) partition->jobs[0]->repeats()->release(waiting[0].id, gap);
  return true;
}

RunTotals HybridDriver::totals() {
  RunTotals all{run_.merged(partitions_, &Partition::counters),
                run_.merged(partitions_, [](const Partition& partition) { return partition.jobs[0]->outcome(); })};
  if (partitions_[0]->details)
    all.series =
        run_.merged(partitions_, [](const Partition& partition) { return partition.details->timeline(); }).totals();
  all.add(skipped_, 1);
  return all;
}

void HybridDriver::count_skipped(Loop& loop) {
  const Jump first = loop.jumps[0];
  const Jump second = loop.jumps[1];
  const std::int64_t counted = second.at - first.at - first.iterations;
  const std::int64_t skipped = first.iterations + second.iterations;
  RunTotals between = totals();
  between.add(std::exchange(loop.before, {}), -1);
  between.require_countable(skipped / counted);
  // No rank can have worked for longer than the iterations lasted. Jitter may make it seem so by a little.
  for (RankId rank = 0; rank < ranks_; ++rank) {
    const RankTimes& times = between.job.times[rank];
    const Time worked = times.compute + times.recorded + between.job.loads[rank].busy;
    if (to_seconds(worked) > loop.pace.period_s * static_cast<double>(counted) * 1.02) throw CannotSkip();
  }
  for (const auto& partition : partitions_) {
    if (!partition->details) continue;
    const auto series = std::span(between.series).first(partition->context.engine.owns(0) ? between.series.size() : 0);
    for (std::size_t i = 0; i < loop.gaps.size(); ++i) {
      partition->details->fill_in(loop.gaps[i].from, loop.gaps[i].to, between.network, series,
                                  static_cast<double>(loop.jumps[i].iterations) / static_cast<double>(counted));
    }
  }
  // The observers have counted these.
  between.series.clear();
  between.network.stalled.clear();
  skipped_.add(between, skipped / counted);
  shortcuts_.skipped_iterations += skipped;
  shortcuts_.skipped_time += (loop.gaps[0].to - loop.gaps[0].from) + (loop.gaps[1].to - loop.gaps[1].from);
}

}  // namespace fabrisim
