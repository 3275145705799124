#include "sim/units/quantity.hpp"
#include "tools/cli/run.hpp"
#include "tools/cli/study_report.hpp"
#include "tools/report/table.hpp"
#include "tools/studies/thresholds/thresholds.hpp"

namespace fabrisim {
namespace {

std::vector<std::string> verdict_of(const ThresholdAdvice& advice) {
  const TrialResult& baseline = advice.baseline;
  const TrialResult& best = advice.best;
  std::vector<std::string> sentences;
  if (advice.points.empty()) {
    sentences.emplace_back(
        "Keep the defaults: no threshold of this library can move any of the workload's messages, or --set holds it "
        "fixed.");
  } else if (advice.chosen.empty()) {
    sentences.push_back(
        fmt::format("Keep the defaults, which take {}: no other value gains 1% within the memory limit, and keeps a "
                    "gain under jitter and on other nodes.",
                    show(baseline.time)));
  } else if (!baseline.is_done()) {
    sentences.push_back(
        fmt::format("With the defaults the program deadlocks. With the values below it takes {}, but it still relies "
                    "on buffering that MPI does not promise.",
                    show(best.time)));
  } else {
    sentences.push_back(fmt::format("With the values below the run takes {}, against {} with the defaults ({:+.1f}%).",
                                    show(best.time), show(baseline.time),
                                    100 * (best.time.real() / baseline.time.real() - 1)));
  }
  for (const ThresholdPoint& point : advice.points) {
    if (point.remark != "not robust" || !best.is_done() || point.result.time >= best.time) continue;
    sentences.push_back(fmt::format("{}={} takes only {}, but not with 2% of compute jitter, or not on other nodes.",
                                    point.knob.name, point.value, show(point.result.time)));
  }
  const std::string buffers =
      advice.more_buffers.zero() ? "" : fmt::format(" and {} more in the library's buffers", show(advice.more_buffers));
  sentences.push_back(fmt::format(
      "A rank then holds up to {} of unexpected data{}, which is {} the limit of {}.", show(best.unexpected), buffers,
      best.unexpected + advice.more_buffers > advice.memory_limit ? "over" : "within", show(advice.memory_limit)));
  for (const ThresholdPoint& point : advice.chosen) {
    std::vector<std::string> names;
    for (const auto& [name, value] : point.companions) names.push_back(name);
    if (!names.empty())
      sentences.push_back(fmt::format("{} must not be set without {}.", point.knob.name, join(names, " and ")));
  }
  if (std::any_of(advice.points.begin(), advice.points.end(),
                  [](const ThresholdPoint& point) { return point.result.status == TrialResult::Status::deadlock; }) &&
      baseline.is_done())
    sentences.emplace_back("The program deadlocks at some values, so it relies on eager sends.");
  return sentences;
}

/// A chosen knob comes before the variables that go with it.
std::vector<std::pair<Knob, std::int64_t>> settings_of(const ThresholdAdvice& advice) {
  std::vector<std::pair<Knob, std::int64_t>> all;
  const auto set = [&](const Knob& knob, std::int64_t value) {
    std::erase_if(all, [&](const auto& earlier) { return earlier.first.name == knob.name; });
    all.emplace_back(knob, value);
  };
  for (const ThresholdPoint& point : advice.chosen) {
    set(point.knob, point.value);
    for (const auto& [name, value] : point.companions) set({name}, value);
  }
  return all;
}

Json figures_of(const TrialResult& result) {
  return {{"time_s", result.is_done() ? Json(result.time) : Json()},
          {"unexpected_bytes", result.is_done() ? Json(result.unexpected) : Json()},
          {"status", result.status_name()}};
}

Report advise_on_thresholds(const Arguments& arguments) {
  const ScenarioChoice choice = scenario_from(arguments);
  const System system = load_system(choice.system, arguments.catalog());
  const auto workload = workload_from(arguments);
  const Session session(arguments);
  const auto memory_limit =
      arguments.has("--memory-limit") ? std::optional(arguments.value("--memory-limit", parse_bytes)) : std::nullopt;
  const ThresholdAdvice advice =
      tune_thresholds({choice, workload.get()}, memory_limit, {arguments.catalog(), session.execution()});
  advice.best.required();

  Json::array_t rows;
  Table table("lrrrrrl");
  table.row({"", "value", "up to", "time", "unexpected", "more buffers"});
  for (const auto& [knob, value, limit, result, remark, companions, more_buffers] : advice.points) {
    Json row = json_joined({{"variable", knob.name}, {"value", value}, {"limit_bytes", limit}}, figures_of(result));
    Json with = Json::object();
    for (const auto& [name, size] : companions) with[name] = size;
    row.update({{"remark", remark}, {"with", with}, {"more_buffers_bytes", more_buffers}});
    rows.emplace_back(row);
    table.row({knob.name, std::to_string(value), show(std::max(limit, Bytes())),
               result.is_done() ? show(result.time) : std::string(result.status_name()),
               result.is_done() ? show(result.unexpected) : "", more_buffers.zero() ? "" : show(more_buffers), remark});
  }
  std::array<Json, 2> by_kind{Json::object(), Json::object()};
  std::vector<std::string> lines;
  std::vector<std::string> verdict = verdict_of(advice);
  for (const auto& [knob, value] : settings_of(advice)) {
    by_kind.at(knob.is_variable ? 0 : 1)[knob.name] = std::to_string(value);
    lines.push_back(fmt::format("{} {}={}", knob.is_variable ? "export" : "--set", knob.name, value));
    // An option of the launcher would win over the line.
    for (const UsedVariable& used : system.variables) {
      if (used.name == knob.name && used.place != "--env")
        verdict.push_back(fmt::format("Take the old {} out of {}.", used.name, used.place));
    }
  }
  Json best = figures_of(advice.best);
  best.update({{"env", by_kind[0]}, {"set", by_kind[1]}, {"more_buffers_bytes", advice.more_buffers}});
  Report report{{{"library", system.library.name},
                 {"nodes", advice.best.nodes},
                 {"ppn", advice.best.ranks_per_node},
                 {"baseline", figures_of(advice.baseline)},
                 {"best", best},
                 {"memory_limit_bytes", advice.memory_limit},
                 {"rows", rows}},
                rows.empty() ? "" : table.text()};
  name_subject(report, *workload, system.machine.name, &advice.best);
  conclude(report, verdict, std::array{advice.baseline, advice.best}, lines);
  return report;
}

}  // namespace

Command tune_thresholds_command() {
  return {
      "tune thresholds",
      "Find the library's best protocol thresholds for a workload",
      "tune thresholds halo3d:ranks=64,size=32KiB --on frontier --ppn 8",
      with_workload_options(
          {{"--memory-limit", "SIZE",
            "The most unexpected data and added buffers for a rank; by default its share of a tenth of node.memory"}}),
      advise_on_thresholds,
      Keeps::result};
}

}  // namespace fabrisim
