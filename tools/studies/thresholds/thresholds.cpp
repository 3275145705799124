#include <fmt/format.h>

#include <numeric>

#include "models/placement/allocation.hpp"
#include "sim/text.hpp"
#include "tools/api/tuning.hpp"
#include "tools/studies/assumed_values.hpp"
#include "tools/studies/thresholds/ccl_knobs.hpp"
#include "tools/studies/trials.hpp"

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
    {"mpi.blocking_eager_limit",
     [](const Library& library) { return library.remote.limits.blocking_eager.value_or(library.remote.limits.eager); },
     false},
    {"mpi.segmented_limit", [](const Library& library) { return library.remote.limits.segmented; }, false},
    {"mpi.immediate_limit", [](const Library& library) { return library.remote.limits.immediate; }, false},
    {"mpi.local.eager_limit", [](const Library& library) { return library.local.limits.eager; }, true},
});

Scenario with_point(Scenario scenario, const ThresholdPoint& point) {
  for (const auto& [name, value] : point.companions) scenario.machine.set_variable(name, std::to_string(value));
  if (point.knob.is_variable) {
    scenario.machine.set_variable(point.knob.name, point.text());
  } else {
    scenario.machine.set(point.knob.name, point.value);
  }
  return scenario;
}

std::int64_t in_whole_kibibytes(std::int64_t bytes) { return divide_up(bytes, 1024) * 1024; }

bool takes(const Variable& variable, std::int64_t value) {
  return value >= std::max(variable.least, variable.fails_below) && (variable.most == 0 || value <= variable.most) &&
         (variable.safe_up_to == 0 || value <= variable.safe_up_to);
}

/// The point with the variables that its value needs. Nothing if the library would not take it even so.
std::optional<ThresholdPoint> with_companions(ThresholdPoint point, const System& system) {
  VariableSizes sizes = system.variable_sizes;
  sizes[point.knob.name] = point.value;
  for (const Constraint& constraint : system.constraints) {
    const auto is_known = [&](const std::string& name) { return sizes.contains(name); };
    if (std::find(constraint.sum.begin(), constraint.sum.end(), point.knob.name) == constraint.sum.end() ||
        !is_known(constraint.within) || !std::all_of(constraint.sum.begin(), constraint.sum.end(), is_known))
      continue;
    const std::int64_t needed = constraint.needed(sizes) + constraint.margin;
    if (needed > sizes.at(constraint.within))
      sizes[constraint.within] = point.companions[constraint.within] = in_whole_kibibytes(needed);
  }
  for (const Variable& variable : system.known_variables) {
    const bool is_set = variable.name == point.knob.name || point.companions.contains(variable.name);
    if (is_set && !takes(variable, sizes.at(variable.name))) return std::nullopt;
  }
  return point;
}

/// Of one rank, for the buffers whose sizes are variables.
Bytes buffer_memory(const System& system, std::int64_t peers) {
  Bytes total;
  for (const Variable& variable : system.known_variables) {
    if (const auto size = system.variable_sizes.find(variable.name); size != system.variable_sizes.end())
      total += Bytes(size->second) * (variable.buffers + variable.buffers_per_peer * peers);
  }
  return total;
}

/// Real headers differ between builds of a library, so a value that only just fits a message might miss it.
Bytes with_slack(Bytes limit, std::int64_t added, const std::map<Bytes, std::int64_t>& counts) {
  constexpr std::int64_t slack = 128;
  const Bytes wider(in_whole_kibibytes(limit.count() - added + slack) + added);
  const auto next = counts.upper_bound(limit);
  return counts.contains(limit) && (next == counts.end() || next->first > wider) ? wider : limit;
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
MessageStatistics messages_in(Scenario scenario, Execution execution) {
  for (const char* const key :
       {"mpi.eager_limit", "mpi.local.eager_limit", "mpi.blocking_eager_limit", "mpi.local.blocking_eager_limit",
        "mpi.self_eager_limit", "mpi.eager_piece", "mpi.local.eager_piece"})
    scenario.machine.set(key, size_limit);
  execution.detailed = true;
  execution.observe = {};
  return simulate(scenario, execution).messages;
}

/// Whether any message took one of the protocols from `first` to `last`.
bool any_sent(const MessageStatistics& messages, Protocol first, Protocol last) {
  return std::any_of(messages.by_protocol.begin() + static_cast<int>(first),
                     messages.by_protocol.begin() + static_cast<int>(last) + 1,
                     [](std::int64_t count) { return count > 0; });
}

/// Limits that each put other messages below the threshold than it does now, which is `now` for some sends and `also`
/// for the others. Of too many, those that move most time.
std::vector<Bytes> limits_to_try(const std::map<Bytes, std::int64_t>& counts, Bytes now, Bytes also) {
  if (counts.empty()) return {};
  const auto weight = [](const auto& entry) { return static_cast<double>(entry.second) * (entry.first.real() + 4096); };
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0,
                                       [&](double sum, const auto& entry) { return sum + weight(entry); });
  std::vector<Bytes> limits;
  if (const Bytes least = counts.begin()->first; !least.zero() && least <= std::max(now, also))
    limits.push_back(least - Bytes(1));
  double passed = 0;
  for (auto size = counts.begin(); size != counts.end(); ++size) {
    const auto next = std::next(size);
    passed += weight(*size);
    const bool is_present =
        size->first <= std::min(now, also) && (next == counts.end() || next->first > std::max(now, also));
    const bool ends_a_class = next == counts.end() || size_class(next->first) > size_class(size->first);
    if (is_present || (counts.size() > most_values && !ends_a_class && passed < total / most_values)) continue;
    limits.push_back(size->first);
    passed = 0;
  }
  return limits;
}

class ThresholdSearch {
 public:
  ThresholdSearch(const Scenario& scenario, std::optional<Bytes> memory_limit, const Execution& execution)
      : execution_(execution), best_(scenario) {
    advice_.scenario = scenario;
    advice_.system = scenario.machine.resolve();
    const MessageStatistics messages = messages_in(scenario, execution);
    sizes_ = messages.sizes;
    uses_ccl_ = any_sent(messages, Protocol::ll, Protocol::simple);
    advice_.uses_mpi = !advice_.system->library.ccl || any_sent(messages, Protocol::immediate, Protocol::rendezvous) ||
                       any_sent(messages, Protocol::one_sided, Protocol::one_sided);
    if (memory_limit && !advice_.uses_mpi) execution.warn("--memory-limit has no effect, because MPI sent no message");
    advice_.best = advice_.baseline = run_trial(scenario, execution);
    if (advice_.baseline.status == TrialResult::Status::failed) advice_.baseline.required();
    const System& system = *advice_.system;
    advice_.memory_limit = memory_limit.value_or(system.machine.node.memory / 10 / advice_.baseline.ranks_per_node);
    peers_ = std::min(advice_.baseline.ranks_per_node, scenario.workload->info().ranks) - 1;
    usual_buffers_ = buffer_memory(system, peers_);
  }

  ThresholdAdvice run() {
    // A program may need two limits raised before it runs at all.
    for (const Threshold& threshold : thresholds) search(threshold, false);
    if (!advice_.best.is_done()) {
      for (const Threshold& threshold : thresholds) search(threshold, true);
    }
    advice_.best.required();
    if (uses_ccl_) {
      for (const CclKnob& knob : ccl_knobs(advice_.baseline.messages_between_nodes > 0)) search(knob);
    }
    advice_.approximations = sum_up(std::array{advice_.baseline, advice_.best}, execution_);
    return advice_;
  }

 private:
  [[nodiscard]] bool is_allowed(const TrialResult& result, Bytes more_buffers) const {
    return result.is_done() && result.unexpected + more_buffers <= advice_.memory_limit;
  }
  [[nodiscard]] bool best_is_allowed() const { return is_allowed(advice_.best, advice_.more_buffers); }

  /// The messages that a threshold could move.
  [[nodiscard]] std::map<Bytes, std::int64_t> counts_for(const Threshold& threshold, const Library& library,
                                                         bool moves_both) const {
    std::map<Bytes, std::int64_t> counts;
    for (const auto& [bytes, local, messages] : sizes_) {
      const bool is_eager_anyway = threshold.key == "mpi.segmented_limit" && bytes <= library.remote.limits.eager;
      if ((local == threshold.local || (local && moves_both)) && !is_eager_anyway) counts[bytes] += messages;
    }
    return counts;
  }

  /// The library adds a header to a value, or another variable; it shows how much when it is given one.
  /// Nothing if the knob does not move the threshold.
  [[nodiscard]] std::optional<std::int64_t> added_to(const Knob& knob, const Threshold& threshold,
                                                     const System& system) const {
    for (const std::int64_t value : {1000, 100}) {
      const auto low = with_companions({knob, value - 1, {}}, system);
      const auto high = with_companions({knob, value, {}}, system);
      if (!low || !high) continue;
      const Bytes limit = threshold.limit(with_point(best_, *high).machine.resolve()->library);
      if (limit != threshold.limit(with_point(best_, *low).machine.resolve()->library)) return limit.count() - value;
    }
    return std::nullopt;
  }

  /// The default first.
  [[nodiscard]] std::vector<ThresholdPoint> points_for(const Threshold& threshold) const {
    if (!advice_.uses_mpi) return {};
    const std::shared_ptr<const System> resolved = best_.machine.resolve();
    const System& system = *resolved;
    const Variable* const variable = variable_for(threshold, system);
    const bool has_own = std::any_of(thresholds.begin(), thresholds.end(),
                                     [&](const Threshold& other) { return variable_for(other, system) != nullptr; });
    const bool is_remote_eager = threshold.key == "mpi.eager_limit";
    if (variable == nullptr && (has_own || !(is_remote_eager || threshold.local))) return {};
    const Knob knob{variable != nullptr ? variable->name : std::string(threshold.key), variable != nullptr};
    const std::optional<std::int64_t> added = added_to(knob, threshold, system);
    if (!added) return {};
    const Limits& remote = system.library.remote.limits;
    // The local limit follows the other unless it is set.
    const bool moves_both = (variable != nullptr && variable->keys.size() > 1) ||
                            (is_remote_eager && !system.settings.values().contains("mpi.local.eager_limit"));
    const std::map<Bytes, std::int64_t> counts = counts_for(threshold, system.library, moves_both);
    const Bytes now = threshold.limit(system.library);
    std::vector<ThresholdPoint> points{
        {knob, now.count() - *added, now, advice_.best, "default", {}, advice_.more_buffers}};
    for (const Bytes least : limits_to_try(counts, now, is_remote_eager ? remote.blocking_eager.value_or(now) : now)) {
      // The eager limit is also the length of a segment, and no library sends a message as hundreds.
      if (is_remote_eager && least * 256 < remote.segmented) continue;
      for (const Bytes limit : {knob.is_variable ? with_slack(least, *added, counts) : least, least}) {
        const auto point = with_companions({knob, limit.count() - *added, limit}, system);
        if (!point || point->value < 0) continue;
        points.push_back(*point);
        break;
      }
    }
    return points.size() > 1 ? points : std::vector<ThresholdPoint>();
  }

  [[nodiscard]] bool is_robust(const ThresholdPoint& point, double gain) const {
    const Scenario candidate = with_point(best_, point);
    std::vector<Scenario> trials;
    for (std::uint64_t variant = 1; variant <= 3; ++variant) {
      for (Scenario varied : {best_, candidate}) {
        varied.jitter = 0.02;
        varied.seed += variant;
        // A file of hosts or coordinates chooses its own nodes.
        const bool is_free =
            is_allocation_policy(varied.layout.allocation) && !std::filesystem::exists(varied.layout.placement);
        varied.keeps_partitions =
            lower(varied.layout.allocation) == "first" && varied.neighbours.empty() && varied.background == 0;
        if (variant == 3 && is_free)
          varied.layout.allocation = lower(varied.layout.allocation) == "random" ? "first" : "random";
        trials.push_back(varied);
      }
    }
    for (const MachineConfig& machine : machines_in_doubt(*best_.machine.resolve())) {
      Scenario varied = best_;
      varied.machine = machine;
      trials.insert(trials.end(), {varied, with_point(varied, point)});
    }
    const std::vector<TrialResult> results = run_trials(trials, execution_);
    for (std::size_t i = 0; i < results.size(); i += 2) {
      if (results[i].status == TrialResult::Status::failed) continue;
      if (!is_allowed(results[i + 1], point.more_buffers)) return false;
      if (best_is_allowed() && results[i].is_done() &&
          results[i + 1].time.real() > results[i].time.real() * (1 - gain / 2))
        return false;
    }
    return true;
  }

  void choose(ThresholdPoint& point) {
    point.remark = "chosen";
    best_ = with_point(best_, point);
    advice_.best = point.result;
    advice_.more_buffers = point.more_buffers;
    advice_.chosen.push_back(point);
  }

  /// Runs all points but the first, which is the present one, and chooses the quickest that is robust and has the
  /// `gain`. To be preferred to an earlier point, one must be quicker by `step` for each place between them.
  void choose_among(std::vector<ThresholdPoint>& points, double gain, double step) {
    std::vector<Scenario> trials;
    for (ThresholdPoint& point : std::span(points).subspan(1)) {
      trials.push_back(with_point(best_, point));
      point.more_buffers = std::max(buffer_memory(*trials.back().machine.resolve(), peers_) - usual_buffers_, Bytes());
    }
    const std::vector<TrialResult> results = run_trials(trials, execution_);
    std::vector<ThresholdPoint*> better;
    for (std::size_t i = 0; i < results.size(); ++i) {
      ThresholdPoint& point = points[i + 1];
      point.result = results[i];
      if (point.result.is_done() && !is_allowed(point.result, point.more_buffers))
        point.remark = "over the memory limit";
      if (is_allowed(point.result, point.more_buffers) &&
          (!best_is_allowed() || point.result.time.real() < advice_.best.time.real() * (1 - gain)))
        better.push_back(&point);
    }
    std::ranges::stable_sort(better, {}, [&](const ThresholdPoint* point) {
      return point->result.time.real() * (1 + step * static_cast<double>(point - points.data()));
    });
    for (ThresholdPoint* const point : std::span(better).first(std::min<std::size_t>(better.size(), 3))) {
      point->remark = "not robust";
      if (!is_robust(*point, gain)) continue;
      choose(*point);
      break;
    }
  }

  void search(const CclKnob& knob) {
    std::vector<ThresholdPoint> points = points_of(knob, *best_.machine.resolve());
    if (points.empty()) return;
    points.front().result = advice_.best;
    points.front().remark = "default";
    points.front().more_buffers = advice_.more_buffers;
    choose_among(points, knob.least_gain, least_gain);
    advice_.points.insert(advice_.points.end(), points.begin(), points.end());
  }

  /// With `raise`, the highest value is taken even if the program still deadlocks.
  void search(const Threshold& threshold, bool raise) {
    std::vector<ThresholdPoint> points = points_for(threshold);
    if (points.empty() || (raise && advice_.best.is_done())) return;
    choose_among(points, least_gain, 0);
    if (raise && !advice_.best.is_done() && points.back().limit > points.front().limit) choose(points.back());
    std::erase_if(advice_.points,
                  [&](const ThresholdPoint& earlier) { return earlier.knob.name == points.front().knob.name; });
    std::stable_sort(points.begin(), points.end(), [](auto& a, auto& b) { return a.limit < b.limit; });
    advice_.points.insert(advice_.points.end(), points.begin(), points.end());
  }

  const Execution& execution_;
  Scenario best_;
  std::vector<SizeCount> sizes_;
  bool uses_ccl_ = false;
  ThresholdAdvice advice_;
  /// A rank's, on its node.
  std::int64_t peers_ = 0;
  Bytes usual_buffers_;
};

}  // namespace

ThresholdAdvice tune_thresholds(const Scenario& scenario, std::optional<Bytes> memory_limit,
                                const Execution& execution) {
  return ThresholdSearch(scenario, memory_limit, execution).run();
}

}  // namespace fabrisim
