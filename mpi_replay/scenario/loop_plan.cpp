#include "mpi_replay/scenario/loop_plan.hpp"

#include <cmath>

#include "protocols/repeats/varied_loops.hpp"

namespace fabrisim {
namespace {

/// Of a loop's pace, before it is skipped.
constexpr double most_uncertainty = 0.015;
/// In iterations: what the first rank may gain on the last in the part that is skipped.
constexpr double most_hidden_lead = 64;

/// A few iterations may agree by chance, and ranks may hold a pace for a while and then fall into another. So a sample
/// costs at least the first of these, and is short only if it has cost the second.
constexpr double least_sample = 100'000;
constexpr double costly_sample = 5'000'000;
/// Ranks that join in each iteration cannot drift into another pace.
constexpr double costly_joined_sample = 2'000'000;
constexpr std::int64_t long_sample = 24;

/// Whether the second half of the sample had longer unexpected queues than the first.
bool queues_grow(const std::map<std::int64_t, std::uint32_t>& queues, const Pace& pace) {
  std::array<std::uint32_t, 2> longest{};
  for (const auto& [iteration, messages] : queues) {
    std::uint32_t& half = longest.at(2 * iteration > pace.from.iteration + pace.to.iteration ? 1 : 0);
    half = std::max(half, messages);
  }
  return longest[1] > longest[0] + longest[0] / 8 + 1;
}

std::optional<LoopPlan> plan_identical(const LoopSample& sample, std::int64_t first, std::int64_t left) {
  const auto pace = pace_of(sample.progress, sample.ranks);
  if (!pace) return std::nullopt;
  const double each = sample.work;
  // Halving a short run is no reason to give up the exact result.
  if (left < 2 * first && each * static_cast<double>(left) < 4 * costly_sample) return LoopPlan();
  if (each * static_cast<double>(left) < sample.jump_work) return LoopPlan();

  const auto sampled = static_cast<double>(pace->iterations());
  const double skipped_share = static_cast<double>(left) / static_cast<double>(sample.progress.iterations);
  const double costly = sample.progress.is_joined ? costly_joined_sample : costly_sample;
  const bool is_long_enough = each * sampled >= least_sample &&
                              (pace->iterations() >= long_sample || each * sampled >= costly) &&
                              sampled >= std::max(3.0, std::sqrt(static_cast<double>(left)) / 5);
  if (!is_long_enough || pace->uncertainty * skipped_share > most_uncertainty) return std::nullopt;
  // Senders that run ahead will fill their receivers' queues in the end.
  if (queues_grow(sample.queues, *pace) || pace->spreading * static_cast<double>(left) > most_hidden_lead)
    return std::nullopt;

  const std::int64_t counted = std::clamp<std::int64_t>(
      std::min(pace->iterations() / 2, static_cast<std::int64_t>(costly / 5 / each)), 1, left / 3);
  const std::int64_t skipped = (left - counted) / counted * counted;
  // Each jump must outlast the draining of the machine.
  const std::int64_t first_skipped = skipped / 2;
  if (pace->period_s * static_cast<double>(first_skipped) < 2 * to_seconds(pace->to.last.end() - pace->to.first))
    return std::nullopt;
  return LoopPlan{
      {{first, first_skipped}, {first + first_skipped + counted, skipped - first_skipped}}, counted, skipped, *pace};
}

/// Near peers are often quicker than far ones, so no stretch of the loop can stand for the rest. The last iteration is
/// simulated, so that the ranks can wait before it.
std::optional<LoopPlan> plan_spread(const LoopSample& sample, std::int64_t first, std::int64_t left) {
  constexpr std::size_t warm_up = 4;
  constexpr double usual_runs = least_varied_iterations / 4.0;
  constexpr double least_runs = 0.75 * usual_runs;
  const std::vector<Milestone>& milestones = sample.progress.milestones;
  if (milestones.size() <= warm_up || milestones[warm_up].ranks < sample.ranks) return std::nullopt;
  const double enough = std::max(usual_runs, 3 * std::sqrt(static_cast<double>(left)));
  // Ranks that are out of step meet as they really would only within a run of iterations, and more ranks spread
  // further.
  const auto run = static_cast<std::int64_t>(std::ceil(enough / usual_runs));
  const double wanted = std::max(enough, least_runs * static_cast<double>(run));
  const auto stride = static_cast<std::int64_t>(std::round(static_cast<double>(left) / wanted));
  if (stride < 4) return LoopPlan();
  // Later iterations may cost more, as they leave the node.
  if (sample.work * static_cast<double>(left) < std::max(costly_sample, sample.jump_work)) return std::nullopt;
  const std::int64_t counted = (left - 1) / (stride * run) * run;
  const std::int64_t last = first + left - 1;
  const Pace so_far{milestones[0], milestones[warm_up],
                    to_seconds(milestones[warm_up].mean() - milestones[0].mean()) / warm_up};
  return LoopPlan{{{last - counted * stride, 0, stride * run, run}, {last}}, counted, counted * (stride - 1), so_far};
}

/// Each iteration of a joined loop starts on a nearly empty machine, so it needs no long sample to show that ranks keep
/// together. And where it is this costly, it has so many flows that it takes about as long each time.
std::optional<LoopPlan> plan_pauses(const LoopSample& sample) {
  constexpr double least_work = 250'000;
  constexpr std::int64_t most_iterations = 100;
  constexpr std::int64_t latest_start = 3;
  const LoopProgress& loop = sample.progress;
  if (!sample.may_pause || !loop.is_joined || loop.furthest > latest_start || loop.iterations > most_iterations ||
      sample.work < std::max(least_work, sample.jump_work) || loop.milestones.back().ranks < sample.ranks)
    return std::nullopt;
  LoopPlan plan{.counted = 1, .pace = {loop.milestones.end()[-2], loop.milestones.back()}, .pauses = true};
  // Pauses hide that early ranks slow the end of the iteration before, which sets the ranks further apart each time.
  const Milestone& latest = plan.pace.to;
  if ((latest.last.end() - latest.first) * 10 > latest.mean() - plan.pace.from.mean()) return std::nullopt;
  for (std::size_t i = 2; i < loop.milestones.size(); ++i)
    plan.timed.push_back(loop.milestones[i].mean() - loop.milestones[i - 1].mean());
  for (std::int64_t at = loop.furthest + 1; at < loop.iterations; ++at) plan.jumps.push_back({at});
  return plan;
}

}  // namespace

std::optional<LoopPlan> plan_loop(const LoopSample& sample) {
  const std::int64_t first = sample.progress.furthest + 1;
  const std::int64_t left = sample.progress.iterations - first;
  if (left < 3) return LoopPlan();
  if (auto plan = plan_pauses(sample)) return plan;
  return sample.progress.varies_peers ? plan_spread(sample, first, left) : plan_identical(sample, first, left);
}

}  // namespace fabrisim
