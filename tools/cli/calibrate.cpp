#include "tools/cli/scenario_options.hpp"
#include "tools/report/reports.hpp"

namespace fabrisim {
namespace {

Report fit_machine(const Arguments& arguments) {
  const CalibrationPlan plan{arguments.all("MEASUREMENTS"), arguments.text("-o"), seed_from(arguments),
                             arguments.all("--check")};
  const Calibration calibration = calibrate(machine_from(arguments), plan, execution_from(arguments));
  Report report = storable_report(calibration);
  report.files[plan.file] = calibration.file;
  report.text += fmt::format("\nWrote {}\n", plan.file.string());
  return report;
}

}  // namespace

Command calibrate_command() {
  using enum Option::Kind;
  return {"calibrate",
          "Fit a machine file to benchmark outputs",
          "calibrate osu_latency.out osu_bw.out --on base.yaml -o fitted.yaml",
          without(with_simulation_options(
                      {{"MEASUREMENTS", "", "A manifest, or outputs of two-node benchmarks", repeated},
                       {"-o", "FILE", "The fitted machine file", required},
                       {"--check", "FILE", "Measurements that are only predicted, for the accuracy", repeated}}),
                  {"--fail-links", "--slow-links", "--model"}),
          fit_machine,
          Keeps::result,
          {"  loose: fitted too, but the measurements could not"}};
}

}  // namespace fabrisim
