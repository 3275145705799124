// Switch crossings a second on the window engine, beside the heap engine in the same run.
#include <benchmark/benchmark.h>

#include "support/engines.hpp"
#include "support/fixtures.hpp"
#include "tools/api/benchmarks.hpp"

namespace fabrisim {
namespace {

void uniform_traffic(benchmark::State& state, const char* machine, const EngineFactory& engine) {
  const auto system = config_of({machine}).resolve();
  double crossings = 0;
  while (state.KeepRunning()) {
    const SaturationPlan plan{"uniform", {0.5}, microseconds(200)};
    crossings += static_cast<double>(saturate(system->config, plan, {engine}).switch_crossings);
  }
  state.counters["crossings"] = {crossings, benchmark::Counter::kIsRate};
}

BENCHMARK_CAPTURE(uniform_traffic, dragonfly_windows, "example-dragonfly", make_window_engine);
BENCHMARK_CAPTURE(uniform_traffic, dragonfly_heap, "example-dragonfly", make_heap_engine);
BENCHMARK_CAPTURE(uniform_traffic, torus_windows, "example-torus", make_window_engine);
BENCHMARK_CAPTURE(uniform_traffic, torus_heap, "example-torus", make_heap_engine);

}  // namespace
}  // namespace fabrisim
