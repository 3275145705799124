#include "tools/cli/run.hpp"

#include "mpi_replay/formats/formats.hpp"
#include "mpi_replay/scenario/fidelity.hpp"
#include "sim/io/files.hpp"
#include "sim/settings/settings_yaml.hpp"
#include "tools/report/perfetto.hpp"
#include "tools/report/run_report.hpp"
#include "tools/report/run_sheets.hpp"
#include "tools/report/sketch.hpp"

namespace fabrisim {
namespace {

std::string absolute_if_file(const std::string& text) {
  std::error_code ignored;
  // A neighbour's hosts may follow its trace.
  const std::string file = std::filesystem::exists(text, ignored) ? text : text.substr(0, text.rfind('@'));
  if (!std::filesystem::exists(file, ignored)) return text;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(file)).string() + text.substr(file.size());
}

/// All that `rerun` needs but the trace. The resolved machine has taken in the options that change it.
std::map<std::string, std::string> scenario_texts(const Arguments& arguments, const Setup& setup) {
  Json options = Json::object();
  const std::string& placement = setup.choice().job.placement;
  for (const Option& option : with_workload_options({})) {
    constexpr std::array resolved{"--on", "--set", "--mpi", "--env", "--env-file", "--threads"};
    std::vector<std::string> values =
        option.name == "--placement" ? std::vector{placement} : arguments.all(option.name);
    if (values.empty() || std::find(resolved.begin(), resolved.end(), option.name) != resolved.end()) continue;
    if (option.name == "WORKLOAD" || option.name == "--with")
      std::transform(values.begin(), values.end(), values.begin(), absolute_if_file);
    options[option.name] = values;
  }
  std::map<std::string, std::string> texts{{"machine", write_yaml(setup.system().settings)},
                                           {"options", dump_json(options)},
                                           {"sketch", sketch_of(*setup.system().machine.topology).legend}};
  if (std::filesystem::is_regular_file(placement)) texts["placement"] = read_bytes(placement);
  return texts;
}

void add_perfetto(Report& report, const Scenario& scenario, const Result& result, std::uint32_t traced,
                  const std::string& path) {
  report.files[path] = to_perfetto(scenario, result, traced);
  if (traced < result.ranks.size())
    warn(fmt::format("{} has the first {} of {} ranks; see --perfetto-ranks", path, traced, result.ranks.size()));
  const auto is_full = [&](const RankTimes& rank) { return rank.spans.size() == span_limit / traced; };
  if (std::any_of(result.ranks.begin(), result.ranks.begin() + traced, is_full))
    warn(fmt::format("{} has only a rank's first {} calls; lower --perfetto-ranks, or use --region", path,
                     span_limit / traced));
}

}  // namespace

std::vector<Option> with_workload_options(std::vector<Option> own) {
  own.insert(own.begin(), {
                              {"WORKLOAD", "", "A trace's anchor file or folder, or a generator as NAME:key=value,...",
                               Option::Kind::required},
                              region_option(),
                              {"--compute-scale", "F", "Multiplies compute times", Option::Kind::optional, "1"},
                              {"--allow-incomplete", "", "Replay calls that lack their traffic as their recorded time",
                               Option::Kind::flag},
                          });
  return with_job_options(std::move(own));
}

Option region_option() {
  return {"--region", "NAME", "Replay only this region of an OTF2 trace; our recorder calls its own `marked`"};
}

std::unique_ptr<Workload> workload_from(const Arguments& arguments, const std::string& text) {
  return arguments.has("--region") ? read_trace(text, arguments.text("--region")) : load_workload(text);
}

Report replay(const Arguments& arguments, Setup& setup, const Workload& workload, bool detailed) {
  const Session session(arguments);
  const Scenario scenario = setup.arrange(workload);
  print_warnings(setup);
  if (arguments.has("--perfetto-ranks") && !arguments.has("--perfetto"))
    throw InputError("--perfetto-ranks needs --perfetto FILE");
  Execution execution = session.execution();
  const bool stores = arguments.has("--out") || arguments.has("--csv");
  execution.detailed = detailed || stores || arguments.has("--perfetto");
  if (arguments.has("--perfetto"))
    execution.traced_ranks = std::min({arguments.has("--perfetto-ranks") ? arguments.count("--perfetto-ranks", 1) : 256,
                                       workload.info().ranks, 1U << 20U});
  const Result result = simulate(scenario, execution);
  for (const std::string& warning : warnings_of(scenario, result)) warn(warning);
  session.warn_of_idle_variables(setup.system());
  Report report = report_run(scenario, setup.job(), result);
  report.data["region"] = arguments.has("--region") ? Json(arguments.text("--region")) : Json();
  if (stores) {
    report.sheets = run_sheets(scenario, result);
    report.scenario = scenario_texts(arguments, setup);
  }
  if (arguments.has("--perfetto"))
    add_perfetto(report, scenario, result, execution.traced_ranks, arguments.text("--perfetto"));
  return report;
}

Command run_command() {
  const auto run = [](const Arguments& arguments) {
    Setup setup(scenario_from(arguments), arguments.catalog());
    return replay(arguments, setup, *workload_from(arguments));
  };
  return {"run",
          "Replay a trace or a generated workload on a machine",
          "run halo3d:ranks=512,size=64KiB,iterations=10 --on example-torus",
          with_workload_options({{"--perfetto", "FILE", "Write each rank's calls as a timeline for Perfetto"},
                                 {"--perfetto-ranks", "N", "How many ranks that has; by default the first 256"}}),
          run,
          Keeps::result,
          {R"({"displayTimeUnit":"ns","traceEvents":[)"}};
}

}  // namespace fabrisim
