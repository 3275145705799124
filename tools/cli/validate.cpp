#include "mpi_replay/formats/formats.hpp"
#include "tools/cli/scenario_options.hpp"
#include "tools/report/reports.hpp"

namespace fabrisim {
namespace {

std::vector<Option> options_of_traces() {
  std::vector<Option> options = without(with_workload_options({}), {"WORKLOAD"});
  for (const Option& common : with_simulation_options({})) options = without(options, {common.name});
  return options;
}

Report run_validate(const Arguments& arguments) {
  const std::vector<std::string> paths = arguments.all("MEASUREMENTS");
  if (paths.empty()) throw InputError("give a manifest, outputs of two-node benchmarks, or a trace");
  const auto is_anchor = [&](const TraceFormat& format) {
    return std::filesystem::is_regular_file(paths[0]) && format.is_anchor(paths[0]);
  };
  if (paths.size() == 1 && (std::filesystem::is_directory(paths[0]) ||
                            std::any_of(trace_formats().begin(), trace_formats().end(), is_anchor)))
    return storable_report(validate(GivenScenario(arguments, paths[0]).scenario, execution_from(arguments)));
  refuse_given(arguments, options_of_traces(), "a trace; a manifest says where benchmarks ran");
  return storable_report(validate(machine_from(arguments), paths, seed_from(arguments), execution_from(arguments)));
}

}  // namespace

Command validate_command() {
  std::vector<Option> options = with_simulation_options(options_of_traces());
  options.insert(options.begin(), {"MEASUREMENTS", "", "A manifest, outputs of two-node benchmarks, or a trace",
                                   Option::Kind::repeated});
  return {"validate",
          "Set predictions beside measurements, or beside a trace's recorded time",
          "validate predict.yaml --on fitted.yaml",
          options,
          run_validate,
          Keeps::result};
}

}  // namespace fabrisim
