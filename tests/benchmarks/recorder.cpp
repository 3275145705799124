// LAMMPS's own loop time on two ranks with the recorder, over that without it. Each is the best of ten runs.
#include <benchmark/benchmark.h>

#include <cmath>

#include "support/shell.hpp"

namespace fabrisim {
namespace {

double loop_seconds(const std::string& prefix) {
  const std::string label = "Loop time of ";
  const std::string out =
      shell(Folder(), std::string(open_mpi_anywhere) + prefix + "mpirun.openmpi -n 2 " + lammps_melt).out;
  return std::stod(out.substr(out.find(label) + label.size()));
}

void recorder_overhead(benchmark::State& state) {
  double plain_s = HUGE_VAL;
  double recorded_s = HUGE_VAL;
  while (state.KeepRunning()) {
    plain_s = std::min(plain_s, loop_seconds(""));
    recorded_s = std::min(recorded_s, loop_seconds("fabrisim record -o trace -- "));
  }
  state.counters["ratio"] = recorded_s / plain_s;
}

BENCHMARK(recorder_overhead)->Iterations(10);

}  // namespace
}  // namespace fabrisim
