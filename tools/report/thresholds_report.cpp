#include "mpi_replay/scenario/system.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/conclusion.hpp"
#include "tools/report/reports.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

/// What the model leaves out of the cost of NCCL's variables.
void add_ccl_cautions(const ThresholdAdvice& advice, std::vector<std::string>& sentences) {
  for (const ThresholdPoint& point : advice.points) {
    if (point.knob.name != "NCCL_MIN_NCHANNELS" || !point.result.is_done() ||
        (point.remark != "chosen" && point.result.time.real() >= 0.99 * advice.best.time.real()))
      continue;
    sentences.emplace_back(
        "Each channel takes an SM from the GPU's computing, and memory for its buffers, which the model does not "
        "charge. So NCCL_MIN_NCHANNELS is advised only for a gain of 5%, and a job that computes while it communicates "
        "will gain less.");
    break;
  }
  if (std::ranges::any_of(advice.chosen, [](const ThresholdPoint& point) { return !point.knob.is_size; }))
    sentences.emplace_back(
        "NCCL's variables hold for every call of the job, also for those that this workload lacks. Time some steps of "
        "the real job with them and without.");
}

std::vector<std::string> thresholds_verdict(const ThresholdAdvice& advice) {
  const TrialResult& baseline = advice.baseline;
  const TrialResult& best = advice.best;
  std::vector<std::string> sentences;
  if (advice.points.empty()) {
    sentences.emplace_back(
        "Keep the defaults: no threshold of this library can move any of the workload's messages, or --set holds it "
        "fixed.");
  } else if (advice.chosen.empty()) {
    sentences.push_back(
        fmt::format("Keep the defaults, which take {}: no other value gains {}, and keeps a "
                    "gain under jitter, on other nodes, and with other assumed values.",
                    show(baseline.time), advice.uses_mpi ? "1% within the memory limit" : "enough"));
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
    sentences.push_back(fmt::format(
        "{}={} takes only {}, but not with 2% of compute jitter, on other nodes, or with other assumed values.",
        point.knob.name, point.text(), show(point.result.time)));
  }
  add_ccl_cautions(advice, sentences);
  if (!advice.uses_mpi) return sentences;
  const std::string buffers =
      advice.more_buffers.zero() ? "" : fmt::format(" and {} more in the library's buffers", show(advice.more_buffers));
  sentences.push_back(fmt::format(
      "A rank then holds up to {} of unexpected data{}, which is {} the limit of {}.", show(best.unexpected), buffers,
      best.unexpected + advice.more_buffers > advice.memory_limit ? "over" : "within", show(advice.memory_limit)));
  for (const ThresholdPoint& point : advice.chosen) {
    std::vector<std::string> names;
    names.reserve(point.companions.size());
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
std::vector<std::pair<Knob, std::string>> chosen_settings(const ThresholdAdvice& advice) {
  std::vector<std::pair<Knob, std::string>> all;
  const auto set = [&](const Knob& knob, const std::string& value) {
    std::erase_if(all, [&](const auto& earlier) { return earlier.first.name == knob.name; });
    all.emplace_back(knob, value);
  };
  for (const ThresholdPoint& point : advice.chosen) {
    set(point.knob, point.text());
    for (const auto& [name, value] : point.companions) set({name}, std::to_string(value));
  }
  return all;
}

Json trial_figures(const TrialResult& result) {
  return {{"time_s", result.is_done() ? Json(result.time) : Json()},
          {"unexpected_bytes", result.is_done() ? Json(result.unexpected) : Json()},
          {"status", result.status_name()}};
}

Json point_row(const ThresholdPoint& point, const Library& library) {
  Json row = json_joined({{"variable", point.knob.name},
                          {"value", point.word.empty() ? Json(point.value) : Json()},
                          {"limit_bytes", point.knob.is_size ? Json(point.limit) : Json()}},
                         trial_figures(point.result));
  if (library.ccl) row["setting"] = point.knob.name + "=" + point.text();
  Json with = Json::object();
  for (const auto& [name, size] : point.companions) with[name] = size;
  row.update({{"remark", point.remark}, {"with", with}, {"more_buffers_bytes", point.more_buffers}});
  return row;
}

/// Only MPI's messages have the columns for a limit and for memory.
std::string points_text(const ThresholdAdvice& advice) {
  Table table(advice.uses_mpi ? "lrrrrrl" : "lrrl");
  const auto add_row = [&](const std::vector<std::string>& cells) {
    table.row(advice.uses_mpi ? cells : std::vector{cells[0], cells[1], cells[3], cells[6]});
  };
  add_row({"", "value", "up to", "time", "unexpected", "more buffers", ""});
  for (const ThresholdPoint& point : advice.points) {
    const TrialResult& result = point.result;
    add_row({point.knob.name, point.text(), point.knob.is_size ? show(std::max(point.limit, Bytes())) : "",
             result.is_done() ? show(result.time) : std::string(result.status_name()),
             result.is_done() ? show(result.unexpected) : "", point.more_buffers.zero() ? "" : show(point.more_buffers),
             point.remark});
  }
  return table.text();
}

}  // namespace

Report report_of(const ThresholdAdvice& advice) {
  const System& system = *advice.system;
  Json::array_t rows;
  for (const ThresholdPoint& point : advice.points) rows.push_back(point_row(point, system.library));
  std::array<Json, 2> by_kind{Json::object(), Json::object()};
  std::vector<std::string> lines;
  std::vector<std::string> verdict = thresholds_verdict(advice);
  for (const auto& [knob, value] : chosen_settings(advice)) {
    by_kind.at(knob.is_variable ? 0 : 1)[knob.name] = value;
    lines.push_back(fmt::format("{} {}={}", knob.is_variable ? "export" : "--set", knob.name, shell_word(value)));
    // An option of the launcher would win over the line.
    for (const UsedVariable& used : system.variables) {
      if (used.name == knob.name && used.place != "--env")
        verdict.push_back(fmt::format("Take the old {} out of {}.", used.name, used.place));
    }
  }
  Json best = trial_figures(advice.best);
  best.update({{"env", by_kind[0]}, {"set", by_kind[1]}, {"more_buffers_bytes", advice.more_buffers}});
  Report report{{{"library", system.library.name},
                 {"nodes", advice.best.nodes},
                 {"ppn", advice.best.ranks_per_node},
                 {"baseline", trial_figures(advice.baseline)},
                 {"best", best},
                 {"memory_limit_bytes", advice.memory_limit},
                 {"rows", rows}},
                rows.empty() ? "" : points_text(advice)};
  name_subject(report, *advice.scenario.workload, system.machine.name, &advice.best);
  conclude(report, advice, verdict, lines);
  return report;
}

}  // namespace fabrisim
