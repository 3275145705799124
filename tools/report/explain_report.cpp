#include "sim/units/quantity.hpp"
#include "tools/report/reports.hpp"
#include "tools/report/table.hpp"
#include "tools/report/training_report.hpp"
#include "tools/report/verdict.hpp"
#include "tools/report/waiting_report.hpp"

namespace fabrisim {
namespace {

Json explanation_data(const Json& run, const std::vector<std::string>& sentences) {
  Json data{{"verdict", sentences}};
  for (const char* const key :
       {"workload", "machine", "ranks", "nodes", "ppn", "time_s", "critical_path_s", "contributors", "approximations"})
    data[key] = json_field(run, key);
  for (const char* const key : {"mfu", "exposed_s", "training"}) {
    if (run.contains(key)) data[key] = run[key];
  }
  return data;
}

}  // namespace

Report explanation_of(const Stored& run) {
  const std::vector<std::string> sentences = verdict_on(run.summary);
  return {explanation_data(run.summary, sentences),
          paragraphs(sentences) + training_text(run.summary) + critical_path_text(run.summary)};
}

Report report_of(const Explanation& result) {
  const Scenario& scenario = result.run.scenario();
  const std::vector<WhatIf>& what_ifs = result.what_ifs;
  const Json run = report_of(result.run).data;
  const double time_s = to_seconds(result.run.time);
  Json::array_t rows;
  Table table("lrr");
  std::vector<std::string> sentences = verdict_on(run);
  const Report waiting = waiting_report(result, sentences);
  const WhatIf* best = nullptr;
  const auto change_of = [&](const WhatIf& what_if) {
    return time_s > 0 ? to_seconds(what_if.result.time) / time_s - 1 : 0;
  };
  for (const WhatIf& what_if : what_ifs) {
    const TrialResult& trial = what_if.result;
    rows.push_back({{"name", what_if.name},
                    {"time_s", trial.is_done() ? Json(trial.time) : Json()},
                    {"change", trial.is_done() ? Json(change_of(what_if)) : Json()},
                    {"error", trial.is_done() ? Json() : Json(trial.why)}});
    table.row({what_if.words, trial.is_done() ? show(trial.time) : std::string(trial.status_name()),
               trial.is_done() ? fmt::format("{:+.1f}%", 100 * change_of(what_if)) : ""});
    if (trial.is_done() && &what_if != what_ifs.data() && (best == nullptr || trial.time < best->result.time))
      best = &what_if;
  }
  if (what_ifs[0].result.is_done() && best != nullptr) {
    sentences.push_back(
        fmt::format("An ideal network would save {}. ", percent(std::max(0.0, -change_of(what_ifs[0])))) +
        (change_of(*best) < -0.005 ? fmt::format("Of the changes tried, {} helps most, and saves {}.", best->words,
                                                 percent(-change_of(*best)))
                                   : "None of the changes tried saves 0.5%."));
  }
  Json data = json_joined(explanation_data(run, sentences), waiting.data);
  data["what_if"] = rows;
  const std::vector<std::string> approximations = json_texts(run, "approximations");
  return {data, fmt::format("{} on {}\n\n", scenario.workload->info().name, json_text(run, "machine")) +
                    paragraphs(sentences) + training_text(run) + critical_path_text(run) + waiting.text +
                    table.section("Run again with") +
                    (scenario.layout.allocation == "first" ? "  The allocation is compact already.\n" : "") +
                    bullets("Approximations", approximations)};
}

}  // namespace fabrisim
