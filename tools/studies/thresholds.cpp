#include "tools/studies/thresholds.hpp"

#include <fmt/format.h>

#include <numeric>

#include "models/placement/allocation.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

constexpr std::size_t most_values = 24;
constexpr double least_gain = 0.01;

struct Threshold {
  std::string_view key;
  Bytes (*limit)(const Library&);
  bool local;
};

constexpr auto thresholds = std::to_array<Threshold>({
    {"mpi.eager_limit", [](const Library& library) { return library.remote.limits.eager; }, false},
    {"mpi.segmented_limit", [](const Library& library) { return library.remote.limits.segmented; }, false},
    {"mpi.immediate_limit", [](const Library& library) { return library.remote.limits.immediate; }, false},
    {"mpi.local.eager_limit", [](const Library& library) { return library.local.limits.eager; }, true},
});

ScenarioChoice with_value(ScenarioChoice choice, const Knob& knob, std::int64_t value) {
  (knob.is_variable ? choice.system.environment : choice.system.assignments)
      .push_back(fmt::format("{}={}", knob.name, value));
  return choice;
}

/// Of several variables for one key, the one that wins and that usually gives most of it.
const Variable* variable_for(const Threshold& threshold, const System& system) {
  const Variable* found = nullptr;
  for (const Variable& variable : system.known_variables) {
    if (variable.keys.front() == threshold.key && variable.yields_to.empty() &&
        (found == nullptr || variable.usual > found->usual))
      found = &variable;
  }
  return found;
}

/// Unlimited eager sends give the same messages, and cannot deadlock where any other threshold runs.
std::vector<SizeCount> sizes_in(Trial trial, const Laboratory& laboratory) {
  for (const char* const key : {"mpi.eager_limit", "mpi.local.eager_limit"})
    trial.choice = with_value(trial.choice, {key, false}, size_limit.count());
  Setup setup(trial.choice, laboratory.catalog);
  Execution execution = laboratory.execution;
  execution.detailed = true;
  execution.observe = {};
  return simulate(setup.arrange(*trial.workload), execution).messages.sizes;
}

/// Limits that each put other messages below the threshold than `now` does. Of too many, those that move most time.
std::vector<Bytes> limits_to_try(const std::map<Bytes, std::int64_t>& counts, Bytes now) {
  if (counts.empty()) return {};
  const auto weight = [](const auto& entry) { return static_cast<double>(entry.second) * (entry.first.real() + 4096); };
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0,
                                       [&](double sum, const auto& entry) { return sum + weight(entry); });
  std::vector<Bytes> limits;
  if (const Bytes least = counts.begin()->first; !least.zero() && least <= now) limits.push_back(least - Bytes(1));
  double passed = 0;
  for (auto size = counts.begin(); size != counts.end(); ++size) {
    const auto next = std::next(size);
    passed += weight(*size);
    const bool is_present = size->first <= now && (next == counts.end() || next->first > now);
    const bool ends_a_class = next == counts.end() || size_class(next->first) > size_class(size->first);
    if (is_present || (counts.size() > most_values && !ends_a_class && passed < total / most_values)) continue;
    limits.push_back(size->first);
    passed = 0;
  }
  return limits;
}

class ThresholdSearch {
 public:
  ThresholdSearch(const Trial& trial, std::optional<Bytes> memory_limit, const Laboratory& laboratory)
      : laboratory_(laboratory), best_(trial), sizes_(sizes_in(trial, laboratory)) {
    advice_.best = advice_.baseline = laboratory.run(trial);
    if (advice_.baseline.status == TrialResult::Status::failed) advice_.baseline.required();
    advice_.memory_limit =
        memory_limit.value_or(system_of(trial.choice).machine.node.memory / 10 / advice_.baseline.ranks_per_node);
  }

  ThresholdAdvice run() {
    // A program may need two limits raised before it runs at all.
    for (const Threshold& threshold : thresholds) search(threshold, false);
    if (!advice_.best.is_done()) {
      for (const Threshold& threshold : thresholds) search(threshold, true);
    }
    return advice_;
  }

 private:
  [[nodiscard]] System system_of(const ScenarioChoice& choice) const {
    return load_system(choice.system, laboratory_.catalog);
  }
  [[nodiscard]] bool is_allowed(const TrialResult& result) const {
    return result.is_done() && result.unexpected <= advice_.memory_limit;
  }

  /// The default first.
  [[nodiscard]] std::vector<ThresholdPoint> points_for(const Threshold& threshold) const {
    const System system = system_of(best_.choice);
    const Variable* const variable = variable_for(threshold, system);
    const bool has_own = std::any_of(thresholds.begin(), thresholds.end(),
                                     [&](const Threshold& other) { return variable_for(other, system) != nullptr; });
    if (variable == nullptr && (has_own || !threshold.key.ends_with("eager_limit"))) return {};
    const Knob knob{variable != nullptr ? variable->name : std::string(threshold.key), variable != nullptr};
    const auto library_at = [&](std::int64_t value) {
      return system_of(with_value(best_.choice, knob, value)).library;
    };
    // The library adds a header to the value, or another variable; it shows how much when it is given one.
    const std::int64_t probe = variable != nullptr && variable->most != 0 ? variable->most : 50'000;
    const Library probed = library_at(probe);
    const std::int64_t added = threshold.limit(probed).count() - probe;
    if (threshold.limit(probed) == threshold.limit(library_at(probe - 1))) return {};
    const bool moves_both = probed.local.limits.eager != system.library.local.limits.eager;

    std::map<Bytes, std::int64_t> counts;
    for (const auto& [bytes, local, messages] : sizes_) {
      const bool is_eager_anyway =
          threshold.key == "mpi.segmented_limit" && bytes <= system.library.remote.limits.eager;
      if ((local == threshold.local || (local && moves_both)) && !is_eager_anyway) counts[bytes] += messages;
    }
    const Bytes now = threshold.limit(system.library);
    std::vector<ThresholdPoint> points{{knob, now.count() - added, now, advice_.best, "default"}};
    for (const Bytes limit : limits_to_try(counts, now)) {
      const std::int64_t value = limit.count() - added;
      // The eager limit is also the length of a segment, and no library sends a message as hundreds.
      if (threshold.key == "mpi.eager_limit" && limit * 256 < system.library.remote.limits.segmented) continue;
      if (value >= (variable != nullptr ? variable->least : 0) &&
          (variable == nullptr || variable->most == 0 || value <= variable->most))
        points.push_back({knob, value, limit});
    }
    return points.size() > 1 ? points : std::vector<ThresholdPoint>();
  }

  [[nodiscard]] bool is_robust(const ScenarioChoice& candidate) const {
    std::vector<Trial> trials;
    for (std::uint64_t variant = 1; variant <= 3; ++variant) {
      for (ScenarioChoice choice : {best_.choice, candidate}) {
        choice.jitter = 0.02;
        choice.job.seed += variant;
        // A file of hosts or coordinates chooses its own nodes.
        const bool is_free =
            is_allocation_policy(choice.job.allocation) && !std::filesystem::exists(choice.job.placement);
        choice.keeps_partitions =
            lower(choice.job.allocation) == "first" && choice.neighbours.empty() && choice.background == 0;
        if (variant == 3 && is_free)
          choice.job.allocation = lower(choice.job.allocation) == "random" ? "first" : "random";
        trials.push_back({choice, best_.workload});
      }
    }
    const std::vector<TrialResult> results = laboratory_.run(trials);
    for (std::size_t i = 0; i < results.size(); i += 2) {
      if (results[i].status == TrialResult::Status::failed) continue;
      if (!is_allowed(results[i + 1])) return false;
      if (is_allowed(advice_.best) && results[i].is_done() &&
          results[i + 1].time.real() > results[i].time.real() * (1 - least_gain / 2))
        return false;
    }
    return true;
  }

  void choose(ThresholdPoint& point) {
    point.remark = "chosen";
    best_.choice = with_value(best_.choice, point.knob, point.value);
    advice_.best = point.result;
    advice_.chosen.push_back(point);
  }

  /// With `raise`, the highest value is taken even if the program still deadlocks.
  void search(const Threshold& threshold, bool raise) {
    std::vector<ThresholdPoint> points = points_for(threshold);
    if (points.empty() || (raise && advice_.best.is_done())) return;
    std::vector<Trial> trials;
    for (const ThresholdPoint& point : std::span(points).subspan(1))
      trials.push_back({with_value(best_.choice, point.knob, point.value), best_.workload});
    const std::vector<TrialResult> results = laboratory_.run(trials);
    std::vector<ThresholdPoint*> better;
    for (std::size_t i = 0; i < results.size(); ++i) {
      ThresholdPoint& point = points[i + 1];
      point.result = results[i];
      if (point.result.is_done() && !is_allowed(point.result)) point.remark = "over the memory limit";
      if (is_allowed(point.result) &&
          (!is_allowed(advice_.best) || point.result.time.real() < advice_.best.time.real() * (1 - least_gain)))
        better.push_back(&point);
    }
    std::stable_sort(better.begin(), better.end(), [](auto* a, auto* b) { return a->result.time < b->result.time; });
    for (ThresholdPoint* const point : std::span(better).first(std::min<std::size_t>(better.size(), 3))) {
      point->remark = "not robust";
      if (!is_robust(with_value(best_.choice, point->knob, point->value))) continue;
      choose(*point);
      break;
    }
    if (raise && !advice_.best.is_done() && points.back().limit > points.front().limit) choose(points.back());
    std::erase_if(advice_.points,
                  [&](const ThresholdPoint& earlier) { return earlier.knob.name == points.front().knob.name; });
    std::stable_sort(points.begin(), points.end(), [](auto& a, auto& b) { return a.limit < b.limit; });
    advice_.points.insert(advice_.points.end(), points.begin(), points.end());
  }

  const Laboratory& laboratory_;
  Trial best_;
  std::vector<SizeCount> sizes_;
  ThresholdAdvice advice_;
};

}  // namespace

ThresholdAdvice tune_thresholds(const Trial& trial, std::optional<Bytes> memory_limit, const Laboratory& laboratory) {
  return ThresholdSearch(trial, memory_limit, laboratory).run();
}

}  // namespace fabrisim
