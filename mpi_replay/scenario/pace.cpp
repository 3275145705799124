#include "mpi_replay/scenario/pace.hpp"

#include <bit>
#include <cmath>
#include <numeric>

namespace fabrisim {
namespace {

/// As shares of the mean pace: within the first, ranks count as keeping together. Within the second, the slowest set
/// the pace, and the others end that much too late at worst.
constexpr double most_drift = 0.005;
constexpr double most_lag = 0.03;
/// In iterations: by how much the first rank may gain on the last within a sample.
constexpr double most_spreading = 0.2;

/// Of a loop's time, where only a few iterations tell it.
constexpr double most_standard_error = 0.0125;

/// Of Student's distribution, for a two-sided interval of 95%.
double t_value(std::size_t degrees_of_freedom) {
  constexpr std::array values{12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31};
  return values.at(std::min(degrees_of_freedom, values.size()) - 1);
}

/// Of the ranks' mean time at each milestone, or of the first's or the last's.
Pace measure(std::span<const Milestone> sample, Time (*time_at)(const Milestone&)) {
  const auto period_s = [&](const Milestone& from, const Milestone& to) {
    return to_seconds(time_at(to) - time_at(from)) / static_cast<double>(to.iteration - from.iteration);
  };
  Pace pace{sample.front(), sample.back(), period_s(sample.front(), sample.back())};
  double squares = 0;
  for (std::size_t i = 1; i < sample.size(); ++i) {
    squares += static_cast<double>(sample[i].iteration - sample[i - 1].iteration) *
               std::pow(period_s(sample[i - 1], sample[i]) / pace.period_s - 1, 2);
  }
  const std::size_t freedom = sample.size() - 2;
  const double scatter = std::sqrt(squares / static_cast<double>(freedom) / static_cast<double>(pace.iterations()));
  // A pace that is still changing may go on doing so.
  const double trend = std::abs(period_s(sample[sample.size() / 2], sample.back()) / pace.period_s - 1);
  pace.uncertainty = std::max(t_value(freedom) * scatter, 3 * trend);
  return pace;
}

/// A rank with a pace of its own may be neither the first nor the last yet.
bool has_stray_rank(std::span<const Milestone> sample, double period_s) {
  const auto doubled = std::find_if(sample.rbegin(), sample.rend(), [](const Milestone& at) {
    return std::has_single_bit(static_cast<std::uint64_t>(at.iteration));
  });
  const double iterations = static_cast<double>(doubled->iteration) / 2;
  // Ranks jostle by part of an iteration.
  return to_seconds(doubled->slowest_half) / period_s > iterations * (1 + most_lag / 2) + 0.5 ||
         to_seconds(doubled->quickest_half) / period_s < iterations * (1 - 3 * most_lag) - 0.5;
}

}  // namespace

std::optional<Pace> pace_of(const LoopProgress& loop, std::uint32_t ranks) {
  const auto end = std::ranges::find_if(loop.milestones, [&](const Milestone& passed) { return passed.ranks < ranks; });
  if (end - loop.milestones.begin() < 4) return std::nullopt;
  const std::int64_t warm_up = std::max<std::int64_t>(1, (end - 1)->iteration / 4);
  const std::span<const Milestone> sample(
      std::ranges::lower_bound(loop.milestones.begin(), end, warm_up, {}, &Milestone::iteration), end);
  if (sample.back().first == sample.front().first || sample.back().last.end() == sample.front().last.end())
    return std::nullopt;
  const Pace mean = measure(sample, [](const Milestone& at) { return at.mean(); });
  const Pace first = measure(sample, [](const Milestone& at) { return at.first; });
  const Pace last = measure(sample, [](const Milestone& at) { return at.last.end(); });
  const double lag = last.period_s / mean.period_s - 1;
  const double lead = 1 - first.period_s / mean.period_s;
  const bool keep_together = std::max(std::abs(lag), std::abs(lead)) <= most_drift;
  Pace pace = keep_together ? mean : last;
  pace.spreading = lag + lead;
  // Ranks that are coming out of step may soon meet each other's messages, and then slow down by half.
  if (keep_together && pace.spreading * static_cast<double>(pace.iterations()) > most_spreading) return std::nullopt;
  // A lag that is only noise would make the run too long.
  if (!keep_together && (lag <= 2 * last.uncertainty || lag > most_lag || std::abs(lead) > 2 * most_lag))
    return std::nullopt;
  return has_stray_rank(sample, pace.period_s) ? std::nullopt : std::optional(pace);
}

std::optional<Pace> pace_of_spread(const Milestone& from, const Milestone& to, std::int64_t iterations,
                                   std::int64_t run) {
  // A rank that came late holds up the others only once.
  const Time length = std::min(to.mean() - from.mean(), to.last.end() - from.last.end());
  const Time queued = to.last.spent(Cause::fabric) - from.last.spent(Cause::fabric);
  const Pace pace{from, to, to_seconds(length) / static_cast<double>(iterations)};
  const double iterations_apart = to_seconds(to.last.end() - to.first) / pace.period_s;
  if (iterations_apart > 2 + static_cast<double>(run) / 2 || queued > length / 2) return std::nullopt;
  return pace;
}

std::optional<Time> time_of_rest(std::span<const Time> timed, std::int64_t left) {
  if (timed.size() < 2) return std::nullopt;
  const auto known = static_cast<double>(timed.size());
  const auto rest = static_cast<double>(left);
  const double mean_s = to_seconds(std::reduce(timed.begin(), timed.end())) / known;
  double squares = 0;
  for (const Time time : timed) squares += std::pow(to_seconds(time) / mean_s - 1, 2);
  // Both the mean's error and the scatter of the rest count, as a share of the whole loop.
  const double error = std::sqrt(squares / (known - 1) * (rest * rest / known + rest)) / (1 + known + rest);
  if (error > most_standard_error && left > 1) return std::nullopt;
  return from_seconds(mean_s * rest);
}

}  // namespace fabrisim
