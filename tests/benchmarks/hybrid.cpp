#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/hybrid_trials.hpp"

namespace fabrisim {
namespace {

/// The hybrid model's errors over the random scenarios with seeds from the first argument up to the second, in percent.
/// Each scenario whose time is over 3% off is printed, as is one that does not name its shortcuts.
void hybrid_errors(benchmark::State& state, TrialKind kind) {
  std::vector<double> times;
  std::vector<double> links;
  std::vector<double> latencies;
  for ([[maybe_unused]] const auto pass : state) {
    for (std::int64_t seed = state.range(0); seed < state.range(1); ++seed) {
      const HybridTrial trial =
          hybrid_trial(static_cast<std::uint64_t>(seed), kind == TrialKind::small ? 3e6 : 1e7, kind);
      if (!trial.took_shortcuts()) continue;
      if (trial.hides_shortcuts()) fmt::print("unnamed: {}\n", trial.words);
      times.push_back(100 * std::abs(trial.error()));
      links.push_back(100 * std::abs(trial.busiest_link_error()));
      latencies.push_back(100 * std::abs(trial.median_latency_error()));
      if (times.back() > 3) fmt::print("{:+.1f}% {}\n", 100 * trial.error(), trial.words);
    }
  }
  state.counters["with_shortcuts"] = static_cast<double>(times.size());
  for (auto [name, errors] : {std::pair("time", times), {"link", links}, {"latency", latencies}}) {
    std::ranges::sort(errors);
    for (const std::size_t percent : {50U, 90U, 99U, 100U})
      state.counters[fmt::format("{}_p{}", name, percent)] = errors.at((errors.size() - 1) * percent / 100);
  }
}
BENCHMARK_CAPTURE(hybrid_errors, small, TrialKind::small)
    ->Args({0, 1000})
    ->Args({1000, 2000})
    ->Iterations(1)
    ->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(hybrid_errors, large, TrialKind::large)
    ->Args({0, 100})
    ->Args({100, 200})
    ->Iterations(1)
    ->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(hybrid_errors, crowded, TrialKind::crowded)
    ->Args({0, 200})
    ->Args({200, 400})
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace fabrisim
