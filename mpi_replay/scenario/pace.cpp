#include "mpi_replay/scenario/pace.hpp"

#include <cmath>

namespace fabrisim {
namespace {

/// Of Student's distribution, for a two-sided interval of 95%.
double t_value(std::size_t degrees_of_freedom) {
  constexpr std::array values{12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31};
  return values.at(std::min(degrees_of_freedom, values.size()) - 1);
}

}  // namespace

std::optional<Pace> pace_of(const LoopProgress& loop, std::uint32_t ranks) {
  const auto end = std::ranges::find_if(loop.milestones, [&](const Milestone& passed) { return passed.ranks < ranks; });
  if (end - loop.milestones.begin() < 4) return std::nullopt;
  const std::int64_t warm_up = std::max<std::int64_t>(1, (end - 1)->iteration / 4);
  const std::span<const Milestone> sample(
      std::ranges::lower_bound(loop.milestones.begin(), end, warm_up, {}, &Milestone::iteration), end);
  Pace pace{sample.front(), sample.back()};
  const Time span = pace.to.mean() - pace.from.mean();
  if (span.zero()) return std::nullopt;

  double squares = 0;
  for (std::size_t i = 1; i < sample.size(); ++i) {
    const Pace batch{sample[i - 1], sample[i]};
    squares += static_cast<double>(batch.iterations()) * std::pow(batch.period_s() / pace.period_s() - 1, 2);
  }
  const std::size_t freedom = sample.size() - 2;
  pace.uncertainty =
      t_value(freedom) * std::sqrt(squares / static_cast<double>(freedom) / static_cast<double>(pace.iterations()));
  // A pace that is still changing may go on doing so.
  const Pace lately{sample[sample.size() / 2], sample.back()};
  pace.uncertainty = std::max(pace.uncertainty, 3 * std::abs(lately.period_s() / pace.period_s() - 1));
  for (const Time own : {pace.to.first - pace.from.first, pace.to.last.end() - pace.from.last.end()})
    pace.drift = std::max(pace.drift, std::abs(own.real() / span.real() - 1));
  return pace;
}

}  // namespace fabrisim
