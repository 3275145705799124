// Messages a second under the analytic model, beside the packet model in the same run.
#include <benchmark/benchmark.h>

#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

void halo(benchmark::State& state, NetworkModel model) {
  const System system = load_system({.machine = "example-torus",
                                     .assignments = {"topology.dims=[16, 16, 16]", "node.cores=1"},
                                     .library = "ideal",
                                     .model = model});
  double messages = 0;
  while (state.KeepRunning()) messages += static_cast<double>(run_on(system, "halo3d:ranks=4096").total_messages());
  state.counters["messages"] = {messages, benchmark::Counter::kIsRate};
}

BENCHMARK_CAPTURE(halo, analytic, NetworkModel::analytic);
BENCHMARK_CAPTURE(halo, packet, NetworkModel::packet);

}  // namespace
}  // namespace fabrisim
