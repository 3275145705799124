#include "tools/studies/sweep/sweep.hpp"
#include "mpi_replay/scenario/training_figures.hpp"
#include "mpi_replay/workloads/load.hpp"
#include "mpi_replay/workloads/training/gpu_memory.hpp"
#include "mpi_replay/workloads/training/training.hpp"
#include "sim/text.hpp"
#include "tools/studies/point_cache.hpp"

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
    const std::vector<std::string>& options = scenario.workload->info().options;
    if (axis.is_of_workload && std::ranges::count(options, lower(axis.name)) == 0) {
      throw InputError(
          "--vary {}: this is no machine key, no library's variable, and not one of: {}{}", axis.name, options_to_vary,
          options.empty() ? ". A trace has no options; `fabrisim scale` makes a model of it" : ", " + join(options));
    }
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

std::string workload_at(std::string workload, const std::vector<SweepAxis>& axes,
                        const std::vector<std::size_t>& values) {
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const SweepValue& value = axes[axis].values[values[axis]];
    if (axes[axis].is_of_workload) workload = with_option(workload, axes[axis].name, value.label);
  }
  return workload;
}

Scenario scenario_at(Scenario scenario, const std::vector<SweepAxis>& axes, const std::vector<std::size_t>& values) {
  const std::string workload = workload_at(scenario.workload->source.text, axes, values);
  if (workload != scenario.workload->source.text) scenario.workload = load_workload(workload);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (const auto& apply = axes[axis].values[values[axis]].apply) apply(scenario);
  }
  return scenario;
}

TrainingPoint training_point(const PlacedScenario& placed, const TrialResult& run) {
  const Bytes memory = gpu_memory_of(as_training(placed.workload())->job()).total();
  if (!run.is_done()) return {memory, memory <= placed.machine().gpu.memory};
  return {memory, true, mfu_of(placed, run.time), std::max(Time(), run.time - time_without_communication(placed))};
}

void add_efficiencies(Sweep& sweep) {
  const bool is_strong = sweep.scenario.workload->info().scales_strongly;
  const auto cost_of = [&](const TrialResult& run) { return run.time.real() * (is_strong ? run.ranks : 1); };
  for (const std::vector<std::size_t>& curve : scaling_curves(sweep)) {
    for (const std::size_t point : curve) {
      const double cost = cost_of(sweep.points[point].result);
      sweep.points[point].efficiency = cost == 0 ? 1 : cost_of(sweep.points[curve.front()].result) / cost;
    }
  }
}

}  // namespace

std::vector<std::vector<std::size_t>> scaling_curves(const Sweep& sweep) {
  const auto axis = std::ranges::find(sweep.axes, "ranks", [](const SweepAxis& own) { return lower(own.name); });
  if (axis == sweep.axes.end()) return {};
  std::map<std::vector<std::size_t>, std::vector<std::size_t>> by_others;
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    std::vector<std::size_t> others = sweep.points[point].values;
    others.erase(others.begin() + (axis - sweep.axes.begin()));
    if (sweep.points[point].result.is_done()) by_others[others].push_back(point);
  }
  std::vector<std::vector<std::size_t>> curves;
  for (auto& [others, curve] : by_others) {
    std::ranges::stable_sort(curve, {}, [&](std::size_t point) { return sweep.points[point].result.ranks; });
    curves.push_back(std::move(curve));
  }
  return curves;
}

std::optional<std::string> unfinished_points(const Sweep& sweep) {
  const auto left = std::count_if(sweep.points.begin(), sweep.points.end(),
                                  [](const SweepPoint& point) { return !point.result.is_done(); });
  if (left == 0) return std::nullopt;
  const std::string all = counted(std::ssize(sweep.points), "point");
  if (left == std::ranges::count_if(sweep.points, lacks_memory))
    return fmt::format("{} of {} did not fit the GPUs' memory; see the table.", left, all);
  return fmt::format("{} of {} failed or deadlocked; see the table.", left, all);
}

std::string first_valid_workload(const std::string& text, const std::vector<SweepAxis>& axes) {
  std::vector<SweepAxis> own;
  std::ranges::copy_if(axes, std::back_inserter(own), &SweepAxis::is_of_workload);
  std::size_t count = 1;
  for (const SweepAxis& axis : own) count = std::min(most_points, count * axis.values.size());
  for (std::size_t point = 0; !own.empty() && point < count; ++point) {
    try {
      std::string changed = workload_at(text, own, values_at(point, own));
      load_workload(changed);
      return changed;
    } catch (const InputError&) {
      // The sweep will report it in the point's row.
    }
  }
  return "";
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
  const PointCache cache(plan.cache, {scenario.workload.get()});
  const auto run_point = [&](std::size_t index, const Execution& own) {
    SweepPoint point{values_at(plan.first + index * plan.stride, plan.axes)};
    std::optional<PlacedScenario> training;
    CachedTrial trial = cache.run([&] { return scenario_at(scenario, plan.axes, point.values); }, own,
                                  [&](const PlacedScenario& placed) {
                                    if (as_training(placed.workload()) != nullptr) training = placed;
                                  });
    point.result = std::move(trial.result);
    point.cached = trial.was_stored;
    if (training) point.training = training_point(*training, point.result);
    return point;
  };
  // Where the job's size varies, the last point is usually the largest.
  const auto room_at = [&](std::size_t index) {
    return room_for(
        [&] { return scenario_at(scenario, plan.axes, values_at(plan.first + index * plan.stride, plan.axes)); },
        execution);
  };
  result.points = hand_out(count, execution, run_point,
                           room_at(std::ranges::any_of(plan.axes, &SweepAxis::is_of_workload) ? count - 1 : 0));
  add_efficiencies(result);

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
