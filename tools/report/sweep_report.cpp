#include <set>

#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/conclusion.hpp"
#include "tools/report/reports.hpp"
#include "tools/report/table.hpp"
#include "tools/studies/sweep/sweep.hpp"

namespace fabrisim {
namespace {

std::string why_no_change(const std::string& key, const std::vector<const TrialResult*>& runs, bool same_digests) {
  const auto in_all = [&](auto holds) { return std::all_of(runs.begin(), runs.end(), holds); };
  if (in_all([](const TrialResult* run) { return run->messages == 0; })) return "the workload sends no message";
  const bool is_within_nodes =
      key.starts_with("node.") || key.starts_with("gpu.") || key.starts_with("mpi.") || is_variable(key);
  const std::string idle = " " + key + " had no effect, because ";
  for (const std::string& warning : runs.front()->idle_variables) {
    if (const std::size_t at = warning.find(idle); at != std::string::npos) return warning.substr(at + idle.size());
  }
  if (!is_within_nodes && in_all([](const TrialResult* run) { return run->messages_between_nodes == 0; }))
    return in_all([](const TrialResult* run) { return run->nodes == 1; })
               ? "all ranks share one node, so the network is idle; lower --ppn"
               : "no message leaves its node, so the network is idle; lower --ppn";
  if (!same_digests) return "it moves some messages or ranks, but none on the critical path";
  if (key == "seed") return "nothing in these runs is left to chance";
  return "every message arrives at the same time, so none of them depends on it within this range";
}

/// Nothing if two points that differ only in this axis take different times, or no two do.
std::optional<std::string> idle_axis(std::size_t axis, const std::string& key, const std::vector<SweepPoint>& points) {
  std::map<std::vector<std::size_t>, const TrialResult*> first_by_others;
  std::vector<const TrialResult*> runs;
  bool same_digests = true;
  for (const SweepPoint& point : points) {
    const TrialResult& run = point.result;
    std::vector<std::size_t> others = point.values;
    others[axis] = 0;
    const TrialResult& first = *first_by_others.try_emplace(others, &run).first->second;
    if (first.status != run.status || first.time != run.time) return std::nullopt;
    same_digests = same_digests && first.digest == run.digest;
    if (run.is_done()) runs.push_back(&run);
  }
  if (runs.empty() || first_by_others.size() == points.size()) return std::nullopt;
  return fmt::format("Varying {} changes no time: {}.", key, why_no_change(key, runs, same_digests));
}

/// The two largest of the critical path.
std::string main_causes(const TrialResult& run) {
  std::multimap<Time, std::string_view, std::greater<>> by_time;
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause)
    by_time.emplace(run.causes.at(cause), cause_names[cause]);
  std::vector<std::string> words;
  for (const auto& [time, name] : by_time) {
    if (words.size() < 2 && !time.zero())
      words.push_back(fmt::format("{} {}", name, percent(time.real() / run.time.real())));
  }
  return join(words);
}

/// Marks each curve's knee in its row: the largest job before the efficiency first falls below this.
constexpr double knee_efficiency = 0.7;

std::vector<std::string> mark_knees(const Sweep& sweep, Json& rows) {
  std::vector<std::string> sentences;
  for (const std::vector<std::size_t>& curve : scaling_curves(sweep)) {
    const auto past = std::ranges::find_if(
        curve, [&](std::size_t point) { return sweep.points[point].efficiency < knee_efficiency; });
    for (const std::size_t point : curve) rows[point]["knee"] = past != curve.end() && point == past[-1];
    if (curve.size() < 2 || sentences.size() == 6) continue;
    const SweepPoint& last = sweep.points[past == curve.end() ? curve.back() : *past];
    std::vector<std::string> others;
    for (std::size_t axis = 0; axis < sweep.axes.size(); ++axis) {
      const SweepAxis& own = sweep.axes[axis];
      if (lower(own.name) != "ranks") others.push_back(own.name + "=" + own.values[last.values[axis]].label);
    }
    sentences.push_back(fmt::format("{} {}: on {} its {} efficiency is {}, and the critical path is {}.",
                                    others.empty() ? "It" : "With " + join(others) + " it",
                                    past == curve.end()
                                        ? "scales over the whole range"
                                        : "scales up to " + counted(sweep.points[past[-1]].result.ranks, "rank"),
                                    with_commas(last.result.ranks),
                                    sweep.scenario.workload->info().scales_strongly ? "strong-scaling" : "weak-scaling",
                                    percent(last.efficiency.value_or(0)), main_causes(last.result)));
  }
  return sentences;
}

Json time_by_cause(const TrialResult& result) {
  Json causes;
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause)
    causes[std::string(cause_names[cause])] = result.is_done() ? Json(result.causes.at(cause)) : Json();
  return causes;
}

/// The columns that only some sweeps have.
struct SweepColumns {
  bool scales = false;
  bool trains = false;
};

Json sweep_row(const std::vector<SweepAxis>& axes, const SweepPoint& point, SweepColumns has) {
  const auto& [indices, result, cached, efficiency, training] = point;
  Json settings = Json::object();
  Json values = Json::object();
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const auto& [text, number, apply] = axes[axis].values[indices[axis]];
    settings[axes[axis].name] = text;
    values[axes[axis].name] = number ? Json(*number) : Json(text);
  }
  const bool done = result.is_done();
  const auto if_done = [&](const Json& value) { return done ? value : Json(); };
  Json row{{"settings", settings},
           {"time_s", if_done(result.time)},
           {"unexpected_bytes", if_done(result.unexpected)},
           {"compute_share", if_done(result.computing())},
           {"status", result.status_name()},
           {"cached", cached},
           {"why", result.why.substr(0, result.why.find('\n'))},
           {"values", values}};
  if (has.scales) row.update({{"efficiency", efficiency}, {"knee", false}, {"critical_path_s", time_by_cause(result)}});
  if (!has.trains) return row;
  const TrainingPoint figures = training.value_or(TrainingPoint());
  row.update({{"mfu", if_done(figures.mfu)},
              {"exposed_s", if_done(figures.exposed)},
              {"memory_bytes", training ? Json(figures.memory) : Json()},
              {"fits", training ? Json(figures.fits) : Json()}});
  return row;
}

/// Those that follow the axes' values, with a remark at the end.
std::vector<std::string> sweep_cells(const SweepPoint& point, SweepColumns has) {
  const auto& [indices, result, cached, efficiency, training] = point;
  if (lacks_memory(point)) return {"does not fit", "", "", show(training->memory)};
  if (!result.is_done()) {
    std::vector<std::string> cells{std::string(result.status_name())};
    cells.resize(1 + (has.trains ? 3 : 0) + (has.scales || !has.trains ? 1 : 0));
    cells.push_back(result.why.substr(0, result.why.find('\n')));
    return cells;
  }
  std::vector<std::string> cells{show(result.time)};
  if (training) cells.insert(cells.end(), {percent(training->mfu), show(training->exposed), show(training->memory)});
  if (has.scales) {
    cells.insert(cells.end(), {percent(efficiency.value_or(0)), main_causes(result) + (cached ? "; stored" : "")});
    return cells;
  }
  if (!has.trains) cells.push_back(show(result.unexpected));
  cells.emplace_back(cached ? "stored" : "");
  return cells;
}

Report sweep_table(const std::vector<SweepAxis>& axes, const std::vector<SweepPoint>& points) {
  const SweepColumns has{
      std::ranges::any_of(points, [](const SweepPoint& point) { return point.efficiency.has_value(); }),
      std::ranges::any_of(points, [](const SweepPoint& point) { return point.training.has_value(); })};
  std::vector<std::string> cells;
  std::transform(axes.begin(), axes.end(), std::back_inserter(cells), [](const SweepAxis& axis) { return axis.name; });
  cells.emplace_back("time");
  if (has.trains) cells.insert(cells.end(), {"MFU", "exposed", "memory"});
  if (has.scales || !has.trains) cells.emplace_back(has.scales ? "efficiency" : "unexpected");
  Table table(std::string(axes.size(), 'l') + std::string(cells.size() - axes.size(), 'r') + "l");
  table.row(cells);
  Json::array_t rows;
  for (const SweepPoint& point : points) {
    rows.push_back(sweep_row(axes, point, has));
    cells.clear();
    for (std::size_t axis = 0; axis < axes.size(); ++axis) cells.push_back(axes[axis].values[point.values[axis]].label);
    std::ranges::move(sweep_cells(point, has), std::back_inserter(cells));
    table.row(cells);
  }
  return {{{"rows", rows}}, table.text()};
}

std::vector<std::string> sweep_verdict(const std::vector<SweepAxis>& axes, const std::vector<SweepPoint>& points) {
  std::map<Time, std::string> by_time;
  std::map<double, std::string, std::greater<>> by_mfu;
  for (const SweepPoint& point : points) {
    std::vector<std::string> named;
    for (std::size_t axis = 0; axis < axes.size(); ++axis)
      named.push_back(axes[axis].name + "=" + axes[axis].values[point.values[axis]].label);
    if (point.result.is_done()) by_time.emplace(point.result.time, join(named));
    if (point.result.is_done() && point.training) by_mfu.emplace(point.training->mfu, join(named));
  }
  if (by_time.empty()) return {};
  const auto& [quickest, settings] = *by_time.begin();
  std::vector<std::string> verdict{by_time.size() == 1 && points.size() > 1
                                       ? fmt::format("Every point that finishes takes {}.", show(quickest))
                                       : fmt::format("The quickest point takes {}: {}.", show(quickest), settings)};
  // Where the batch or the GPUs vary, the quickest point need not use them best.
  if (!by_mfu.empty() && by_mfu.begin()->second != settings)
    verdict.push_back(
        fmt::format("The highest MFU is {}: {}.", percent(by_mfu.begin()->first), by_mfu.begin()->second));
  if (by_time.size() > 1)
    verdict.push_back(
        fmt::format("The slowest takes {}: {}.", show(by_time.rbegin()->first), by_time.rbegin()->second));
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (const auto sentence = idle_axis(axis, axes[axis].name, points)) verdict.push_back(*sentence);
  }
  return verdict;
}

}  // namespace

Report report_of(const Sweep& result) {
  std::vector<std::string> verdict = sweep_verdict(result.axes, result.points);
  if (const auto sentence = unfinished_points(result)) verdict.push_back(*sentence);
  Report report = sweep_table(result.axes, result.points);
  const std::vector<std::string> knees = mark_knees(result, report.data["rows"]);
  verdict.insert(verdict.begin(), knees.begin(), knees.end());
  conclude(report, result, verdict);
  std::set<std::string> machines;
  for (const SweepPoint& point : result.points) machines.insert(point.result.machine);
  machines.erase("");
  name_subject(report, *result.scenario.workload, join({machines.begin(), machines.end()}));
  return report;
}

}  // namespace fabrisim
