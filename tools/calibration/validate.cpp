#include "tools/api/run.hpp"
#include "tools/calibration/prediction.hpp"
#include "tools/studies/run_log.hpp"

namespace fabrisim {

Validation validate(const MachineConfig& machine, const std::vector<std::string>& measurements, std::uint64_t seed,
                    const Execution& execution) {
  if (measurements.empty()) throw InputError("give a manifest, outputs of two-node benchmarks, or a trace");
  const std::vector<Curve> curves = read_measurements(measurements, *machine.resolve(), execution.warn);
  Validation result{begin_study(machine, execution), check_curves(machine, curves, seed, execution)};
  result.scenario.seed = seed;
  return result;
}

TraceValidation validate(const Scenario& scenario, const Execution& execution) {
  if (!scenario.workload) throw InputError("give a manifest, outputs of two-node benchmarks, or a trace");
  const WorkloadInfo& info = scenario.workload->info();
  if (info.recorded.total_s <= 0)
    throw InputError("{}: a {} trace holds no run time to compare with", info.name, info.format);
  const Result result = run(scenario, execution);
  const Time in_mpi = result.mean_over_ranks([](const RankTimes& rank) { return rank.in_mpi(); });
  const Time as_recorded = result.mean_over_ranks([](const RankTimes& rank) { return rank.recorded; });
  return {{scenario, result.placed->system, result.approximations},
          info.recorded.longest,
          result.time,
          info.recorded.in_mpi_s / info.ranks,
          to_seconds(in_mpi) + to_seconds(as_recorded)};
}

}  // namespace fabrisim
