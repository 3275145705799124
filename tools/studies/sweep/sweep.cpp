#include "tools/studies/sweep/sweep.hpp"
#include "sim/text.hpp"
#include "tools/studies/sweep/point_cache.hpp"

namespace fabrisim {
namespace {

std::size_t count_points(const Scenario& scenario, const SweepPlan& plan) {
  if (plan.axes.empty()) throw InputError("say what to vary, as in --vary links.latency=50ns,100ns");
  if (plan.first >= plan.stride) throw InputError("a sweep's first point must be below its stride");
  if (!scenario.workload) throw InputError("a sweep needs a workload; give the scenario one from load_workload");
  std::size_t count = 1;
  for (const SweepAxis& axis : plan.axes) {
    if (axis.values.empty()) throw InputError("--vary: {} has no values", axis.name);
    count *= axis.values.size();
    if (count > most_points) throw InputError("--vary: past the limit of {} points", with_commas(most_points));
    const auto is_same = [&](const SweepAxis& other) { return lower(other.name) == lower(axis.name); };
    if (std::count_if(plan.axes.begin(), plan.axes.end(), is_same) > 1)
      throw InputError("--vary: {} is varied twice", axis.name);
  }
  return count;
}

/// By axis, the index of a point's value.
std::vector<std::size_t> values_at(std::size_t point, const std::vector<SweepAxis>& axes) {
  std::vector<std::size_t> values(axes.size());
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    values[axis] = point % axes[axis].values.size();
    point /= axes[axis].values.size();
  }
  return values;
}

Scenario scenario_at(Scenario scenario, const std::vector<SweepAxis>& axes, const std::vector<std::size_t>& values) {
  for (std::size_t axis = 0; axis < axes.size(); ++axis) axes[axis].values[values[axis]].apply(scenario);
  return scenario;
}

}  // namespace

std::optional<std::string> unfinished_points(const Sweep& sweep) {
  const auto left = std::count_if(sweep.points.begin(), sweep.points.end(),
                                  [](const SweepPoint& point) { return !point.result.is_done(); });
  if (left == 0) return std::nullopt;
  return fmt::format("{} of {} failed or deadlocked; see the table.", left, counted(std::ssize(sweep.points), "point"));
}

std::size_t check_sweep(const Scenario& scenario, const SweepPlan& plan) {
  const std::size_t count = count_points(scenario, plan);
  place(scenario_at(scenario, plan.axes, values_at(0, plan.axes)));
  return count;
}

Sweep sweep(const Scenario& scenario, const SweepPlan& plan, const Execution& execution) {
  const std::size_t count = (count_points(scenario, plan) + plan.stride - 1 - plan.first) / plan.stride;
  Sweep result{{scenario}, plan.axes};
  if (count == 0) return result;
  try {
    result.system = scenario.machine.resolve();
  } catch (const InputError&) {
    // The axes may give the machine, or a key that it lacks. If they do not, the points will say so.
  }
  std::optional<PointCache> cache;
  if (!plan.cache.empty()) cache.emplace(plan.cache, *scenario.workload);
  const auto run_point = [&](std::size_t index, const Execution& own) {
    SweepPoint point{values_at(plan.first + index * plan.stride, plan.axes)};
    std::filesystem::path path;
    const auto is_known = [&](const PlacedScenario& placed, TrialResult& known) {
      if (cache) path = cache->path_of(placed);
      return point.cached = cache && PointCache::read(path, known);
    };
    point.result = run_trial([&] { return scenario_at(scenario, plan.axes, point.values); }, own, is_known);
    if (!path.empty() && !point.cached && point.result.status != TrialResult::Status::failed)
      PointCache::write(path, point.result);
    return point;
  };
  const auto first = [&] { return scenario_at(scenario, plan.axes, values_at(plan.first, plan.axes)); };
  result.points = hand_out(count, execution, run_point, room_for(first, execution));

  std::vector<TrialResult> trials;
  trials.reserve(count);
  for (const SweepPoint& point : result.points) trials.push_back(point.result);
  const auto has_failed = [](const TrialResult& trial) { return trial.status == TrialResult::Status::failed; };
  if (std::all_of(trials.begin(), trials.end(), has_failed)) trials.front().required();
  if (const auto sentence = unfinished_points(result)) execution.warn(*sentence);
  result.approximations = sum_up(trials, execution);
  return result;
}

}  // namespace fabrisim
