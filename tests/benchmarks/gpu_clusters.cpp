// The time to an answer on large GPU jobs, under the default model.
#include <benchmark/benchmark.h>

#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

void gpu_job(benchmark::State& state, const char* machine, const char* workload) {
  const Scenario scenario{.machine = config_of({.machine = machine, .model = NetworkModel::hybrid}),
                          .workload = load_workload(workload)};
  while (state.KeepRunning()) state.counters["simulated_s"] = to_seconds(simulate(scenario).time);
}

BENCHMARK_CAPTURE(gpu_job, allreduce, "dgx-h100", "allreduce:ranks=8192,size=1GiB")->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(gpu_job, sharded_step, "dgx-h100",
                  "train:layers=32,hidden=4096,data=4096,sharding=full,recompute=selective")
    ->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(
    gpu_job, pipelined_step, "dgx-a100",
    "train:layers=96,hidden=12288,tensor=8,pipeline=8,interleave=3,batch=1536,data=64,recompute=selective,"
    "sequence_parallel=true")
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace fabrisim
