// Threads beside one, the cost of a stored result's detail, and the time for a crossing as the work grows tenfold.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

void count_crossings(benchmark::State& state, const Workload& workload, const System& system,
                     const Execution& execution) {
  double crossings = 0;
  while (state.KeepRunning()) {
    const Result result = run_on(system, workload, execution);
    crossings += static_cast<double>(result.network.switch_crossings);
    state.counters["serial_share"] = result.serial_share;
  }
  state.counters["per_crossing"] = {crossings, benchmark::Counter::kIsRate | benchmark::Counter::kInvert};
}

void cube(benchmark::State& state, int side, int iterations, const Execution& execution) {
  const System system =
      load_system({"example-torus", {fmt::format("topology.dims=[{0}, {0}, {0}]", side), "node.cores=1"}});
  const auto halo = load_workload(fmt::format("halo3d:ranks={},iterations={}", side * side * side, iterations));
  count_crossings(state, *halo, system, execution);
}

/// The messages come in the reverse order of their receives.
void posted_receives(benchmark::State& state) {
  const auto count = static_cast<std::int32_t>(state.range(0));
  Script script(2);
  for (std::int32_t tag = 1; tag <= count; ++tag) {
    script[0].push_back(receive_from(1, tag, static_cast<RequestId>(tag)));
    script[1].push_back(send_to(0, count + 1 - tag, Bytes(8)));
  }
  for (std::int32_t tag = 1; tag <= count; ++tag) script[0].push_back(wait_for(static_cast<RequestId>(tag)));
  count_crossings(state, *scripted(script), plain_system(one_switch), {});
}

BENCHMARK_CAPTURE(cube, one_thread, 16, 2, Execution{})->UseRealTime();
BENCHMARK_CAPTURE(cube, two_threads, 16, 2, Execution{.threads = 2})->UseRealTime();
BENCHMARK_CAPTURE(cube, detailed, 16, 2, Execution{.detailed = true})->UseRealTime();
BENCHMARK_CAPTURE(cube, ten_times_as_long, 16, 20, Execution{})->UseRealTime();
BENCHMARK_CAPTURE(cube, ten_times_as_large, 35, 2, Execution{})->UseRealTime();
BENCHMARK(posted_receives)->Arg(10'000)->Arg(100'000)->UseRealTime();

}  // namespace
}  // namespace fabrisim
