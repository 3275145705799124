#include "mpi_replay/formats/formats.hpp"
#include "sim/units/quantity.hpp"
#include "tools/cli/run.hpp"
#include "tools/cli/study_report.hpp"
#include "tools/report/accuracy_report.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

std::vector<Option> options_of_traces() {
  std::vector<Option> options = without(with_workload_options({}), {"WORKLOAD"});
  for (const Option& common : with_simulation_options({})) options = without(options, {common.name});
  return options;
}

Report validate_trace(const Arguments& arguments, const std::string& path) {
  Setup setup(scenario_from(arguments), arguments.catalog());
  const auto trace = read_trace(path, arguments.text("--region"));
  const WorkloadInfo& info = trace->info();
  if (info.recorded.total_s <= 0)
    throw InputError("{}: a {} trace holds no run time to compare with", path, info.format);
  Arguments quiet = arguments;
  for (const char* const output : {"--out", "--csv"}) quiet.set(output, {});
  const Json run = replay(quiet, setup, *trace).data;

  Json::array_t rows;
  Table table("lrrr");
  table.row({"", "recorded", "predicted", "error"});
  const auto add = [&](const std::string& quantity, double measured, double predicted) {
    rows.push_back({{"file", info.name},
                    {"quantity", quantity},
                    {"unit", "s"},
                    {"measured", measured},
                    {"predicted", predicted},
                    {"error", predicted / measured - 1}});
    table.row({quantity, show_seconds(measured), show_seconds(predicted),
               fmt::format("{:+.1f}%", 100 * (predicted / measured - 1))});
  };
  add("run time", to_seconds(info.recorded.longest), json_number(run, "time_s"));
  if (info.recorded.in_mpi_s > 0)
    add("in MPI, mean of ranks", info.recorded.in_mpi_s / info.ranks,
        json_number(run, "mpi_s", "mean") + json_number(run, "recorded_s", "mean"));
  const double error = std::abs(json_number(rows.front(), "error"));
  Report report{{{"error", Json{{"median", error}, {"p90", error}}}, {"rows", rows}}, table.text()};
  name_subject(report, *trace, setup.system().machine.name);
  TrialResult notes;
  notes.approximations = json_texts(run, "approximations");
  std::vector<std::string> sentences{fmt::format(
      "The run time is off by {}. Compute times come from the trace, so the time in MPI is the harder test.",
      percent(error))};
  if (info.recorded.share_between_polls() >= 0.05) {
    sentences.emplace_back(
        "The program polls often, and the recorded times include the tracer's cost for each poll. Compare the "
        "prediction with a run that is not traced.");
  }
  conclude(report, sentences, {&notes, 1});
  return report;
}

Report validate(const Arguments& arguments) {
  const std::vector<std::string> paths = arguments.all("MEASUREMENTS");
  if (paths.empty()) throw InputError("give a manifest, outputs of two-node benchmarks, or a trace");
  const auto is_anchor = [&](const TraceFormat& format) {
    return std::filesystem::is_regular_file(paths[0]) && format.is_anchor(paths[0]);
  };
  if (paths.size() == 1 && (std::filesystem::is_directory(paths[0]) ||
                            std::any_of(trace_formats().begin(), trace_formats().end(), is_anchor)))
    return validate_trace(arguments, paths[0]);

  refuse_given(arguments, options_of_traces(), "a trace; a manifest says where benchmarks ran");
  const std::vector<Curve> curves = read_measurements(paths, warn);
  const std::vector<Reading> readings = readings_of(curves);
  const std::string machine = system_from(arguments).machine.name;
  const Session session(arguments);
  Report report = report_accuracy(machine, readings,
                                  predict_all(scenario_from(arguments).system, readings, seed_from(arguments),
                                              {arguments.catalog(), session.execution()}),
                                  true);
  report.text.erase(0, 1);
  return report;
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
          validate,
          Keeps::result};
}

}  // namespace fabrisim
