#include "sim/units/quantity.hpp"
#include "tools/cli/run.hpp"
#include "tools/report/difference.hpp"
#include "tools/report/table.hpp"
#include "tools/report/verdict.hpp"
#include "tools/studies/explain/what_if.hpp"

namespace fabrisim {
namespace {

Stored stored_run(const std::string& path) {
  Stored stored = read_stored(path);
  if (!is_run(stored)) throw InputError("{} holds a result of `{}`, not a run", path, stored.command);
  return stored;
}

Json explanation_of(const Json& run, const std::vector<std::string>& sentences) {
  Json data{{"verdict", sentences}};
  for (const char* const key :
       {"workload", "machine", "ranks", "nodes", "ppn", "time_s", "critical_path_s", "contributors", "approximations"})
    data[key] = json_field(run, key);
  return data;
}

Report explain_stored(const Arguments& arguments) {
  const std::filesystem::path first = arguments.text("WORKLOAD");
  if (!arguments.has("OTHER") && first.extension() != ".h5" && !exists(first / "result.h5"))
    throw InputError("give --on MACHINE with a workload, or one or two stored results");
  refuse_given(arguments, with_workload_options({}), "a workload, not for stored results");
  const Stored run = stored_run(first);
  if (arguments.has("OTHER")) return difference(run, stored_run(arguments.text("OTHER")));
  const std::vector<std::string> sentences = verdict_on(run.summary);
  return {explanation_of(run.summary, sentences), paragraphs(sentences) + critical_path_text(run.summary)};
}

Report explain(const Arguments& arguments) {
  if (!arguments.has("--on")) return explain_stored(arguments);
  if (arguments.has("OTHER")) throw InputError("give a workload and --on, or two stored results");
  const ScenarioChoice choice = scenario_from(arguments);
  Setup setup(choice, arguments.catalog());
  const auto workload = workload_from(arguments);
  const Json run = replay(arguments, setup, *workload, true).data;
  const double time_s = json_number(run, "time_s");

  const Session session(arguments);
  Json::array_t rows;
  Table table("lrr");
  std::vector<std::string> sentences = verdict_on(run);
  const WhatIf* best = nullptr;
  const std::vector<WhatIf> what_ifs =
      run_what_ifs({choice, workload.get()}, setup.system().machine, {arguments.catalog(), session.execution()});
  const auto change_of = [&](const WhatIf& what_if) {
    return time_s > 0 ? to_seconds(what_if.result.time) / time_s - 1 : 0;
  };
  for (const WhatIf& what_if : what_ifs) {
    const TrialResult& result = what_if.result;
    rows.push_back({{"name", what_if.name},
                    {"time_s", result.is_done() ? Json(result.time) : Json()},
                    {"change", result.is_done() ? Json(change_of(what_if)) : Json()},
                    {"error", result.is_done() ? Json() : Json(result.why)}});
    table.row({what_if.words, result.is_done() ? show(result.time) : std::string(result.status_name()),
               result.is_done() ? fmt::format("{:+.1f}%", 100 * change_of(what_if)) : ""});
    if (!result.is_done()) warn(fmt::format("with {}: {}", what_if.words, result.why));
    if (result.is_done() && &what_if != what_ifs.data() && (best == nullptr || result.time < best->result.time))
      best = &what_if;
  }
  if (what_ifs[0].result.is_done() && best != nullptr) {
    sentences.push_back(
        fmt::format("An ideal network would save {}. ", percent(std::max(0.0, -change_of(what_ifs[0])))) +
        (change_of(*best) < -0.005 ? fmt::format("Of the changes tried, {} helps most, and saves {}.", best->words,
                                                 percent(-change_of(*best)))
                                   : "None of the changes tried saves 0.5%."));
  }
  Json data = explanation_of(run, sentences);
  data["what_if"] = rows;
  const std::vector<std::string> approximations = json_texts(run, "approximations");
  return {data, fmt::format("{} on {}\n\n", workload->info().name, json_text(run, "machine")) + paragraphs(sentences) +
                    critical_path_text(run) + table.section("Run again with") +
                    (choice.job.allocation == "first" ? "  The allocation is compact already.\n" : "") +
                    bullets("Approximations", approximations)};
}

}  // namespace

Command explain_command() {
  const std::vector<Option> options =
      with_workload_options({{"OTHER", "", "With a stored result in place of the workload: a second one"}});

  return {"explain", "Say why a run takes its time, or why two stored runs differ",
          "explain halo3d:ranks=512 --on example-dragonfly --ppn 1", with_optional(options, "--on"), explain};
}

}  // namespace fabrisim
