#include "tools/studies/collectives/best_collectives.hpp"

#include "sim/io/files.hpp"
#include "tools/studies/collectives/tuned_library.hpp"

namespace fabrisim {
namespace {

/// What one point's call takes with each candidate.
struct PointTimes {
  PointAdvice advice;
  RuleScope scope;
  /// Without a rule, but with `han` set aside.
  Time plain;
  bool is_hans = false;
  std::vector<std::string> rules;
  std::vector<Time> times;
  void fields(auto& pass) { pass(advice, scope, plain, is_hans, rules, times); }

  /// Nothing if the rule is not among its own, or slows it.
  [[nodiscard]] std::optional<Time> time_with(const std::string& rule) const {
    const auto index = static_cast<std::size_t>(std::ranges::find(rules, rule) - rules.begin());
    return index < times.size() && times[index] <= plain ? std::optional(times[index]) : std::nullopt;
  }
};

PointAdvice quickest_of_all(const CollectivePoint& point, const CollectiveTrial& trial) {
  const std::string own(trial.choice(trial.selection()).name);
  const Time baseline = trial.time();
  PointAdvice advice{own, baseline, own, baseline};
  for (const NamedAlgorithm& algorithm : algorithms_for(point.call.kind)) {
    if (!trial.is_served_by(algorithm)) continue;
    const auto force = [&](Library& library) {
      library.collectives.force(point.call.kind, std::string(algorithm.name));
    };
    if (const Time time = trial.sure_time(force, {}, baseline); time < advice.time)
      advice = {own, baseline, std::string(algorithm.name), time, std::string(algorithm.name)};
  }
  return advice;
}

class FileSearch {
 public:
  FileSearch(const CollectiveSearch& plan, const Execution& execution)
      : plan_(plan),
        format_(*plan.format),
        execution_(execution),
        library_(plan.scenario.machine.resolve()->library.ccl ? tuned_ccl() : tuned_mpi(plan)) {}

  CollectiveAdvice run() {
    contests_ = each_point(plan_.scenario, [&](std::size_t /*index*/, auto& trial) { return contest(trial); });
    pick_winners();
    decide_on_han();
    if (plan_.scenario.workload) advice_.baseline = run_trial(plan_.scenario, execution_).required();
    RuleRanges winners = exact_winners();
    if (!plan_.scenario.workload) bridge_sizes(winners);
    Scenario loaded = install(std::move(winners));
    if (plan_.scenario.workload) advice_.tuned = run_trial(loaded, execution_);
    // An algorithm that wins when all ranks start together may lose when they do not.
    if (plan_.scenario.workload && !(advice_.tuned.is_done() && advice_.tuned.time < advice_.baseline.time)) {
      for (PointTimes& contest : contests_) contest.advice.rule.clear();
      advice_.sets_han_aside = false;
      advice_.tuned = advice_.baseline;
      loaded = install({});
    }
    advice_.points = each_point(loaded, [&](std::size_t index, const CollectiveTrial& trial) {
      PointAdvice advice = contests_[index].advice;
      advice.algorithm = library_->choice(trial, {});
      advice.time = trial.time();
      return advice;
    });
    return advice_;
  }

 private:
  template <class Job>
  auto each_point(const Scenario& scenario, Job job) const
      -> std::vector<std::invoke_result_t<Job, std::size_t, const CollectiveTrial&>> {
    const auto resolved = scenario.machine.resolve();  // held, so that the points share it
    return hand_out(plan_.points.size(), execution_, [&](std::size_t index, const Execution& own) {
      const CollectiveTrial trial(plan_.points[index], scenario, own);
      return job(index, trial);
    });
  }

  [[nodiscard]] PointTimes contest(const CollectiveTrial& trial) const {
    const LibraryChange plain = library_->with_rule(trial, "");
    PointTimes contest;
    contest.advice.own = library_->choice(trial, {});
    contest.advice.baseline = trial.time();
    contest.is_hans = contest.advice.own != library_->choice(trial, plain);
    contest.plain = contest.is_hans ? trial.time(plain) : contest.advice.baseline;
    contest.scope = library_->scope_of(trial);
    std::string quickest;
    Time least = contest.plain;
    const auto enter = [&](const std::string& rule, Time time) {
      contest.rules.push_back(rule);
      contest.times.push_back(time);
      if (time < least) std::tie(quickest, least) = std::pair(rule, time);
    };
    for (const std::string& rule : library_->rules_for(trial))
      enter(rule, trial.sure_time(library_->with_rule(trial, rule), plain, contest.plain));
    for (const std::string& variant : library_->variants_of(trial, quickest)) {
      const Time time = trial.sure_time(library_->with_rule(trial, variant), plain, contest.plain);
      if (time.real() < library_->gaining() * least.real()) enter(variant, time);
    }
    return contest;
  }

  /// How much a point's time counts: by its calls in a workload, and otherwise all points alike.
  [[nodiscard]] double weight_of(std::size_t index) const {
    const CollectivePoint& point = plan_.points[index];
    if (!plan_.scenario.workload) return 1 / std::max(contests_[index].advice.baseline.real(), 1.0);
    return static_cast<double>(point.calls) / static_cast<double>(point.communicators.size());
  }

  /// Points that the file cannot tell apart share a winner, which must slow none of them.
  void pick_winners() {
    std::map<std::pair<RuleScope, Bytes>, std::vector<std::size_t>> groups;
    for (std::size_t index = 0; index < contests_.size(); ++index) {
      const CollectiveCall& call = plan_.points[index].call;
      const Bytes size = format_.may_step_with_size(call.kind) ? call.bytes : Bytes();
      if (!contests_[index].times.empty()) groups[{contests_[index].scope, size}].push_back(index);
    }
    for (const auto& [key, indices] : groups) {
      double best = 0;
      for (const std::size_t index : indices)
        best += library_->gaining() * weight_of(index) * contests_[index].plain.real();
      for (const std::string& rule : contests_[indices.front()].rules) {
        double sum = 0;
        for (const std::size_t index : indices) {
          const std::optional<Time> time = contests_[index].time_with(rule);
          sum += time ? weight_of(index) * time->real() : best;
        }
        if (sum >= best) continue;
        best = sum;
        for (const std::size_t index : indices) {
          contests_[index].advice.rule = rule;
          contests_[index].advice.time = contests_[index].time_with(rule).value_or(contests_[index].plain);
        }
      }
    }
  }

  /// Open MPI 5's `han` hides a call from the rules, and stands aside only for all calls or for none.
  void decide_on_han() {
    double gain = 0;
    bool needs_rules = false;
    for (std::size_t index = 0; index < contests_.size(); ++index) {
      const PointTimes& contest = contests_[index];
      const bool has_rule = !contest.advice.rule.empty();
      if (!contest.is_hans) continue;
      gain += weight_of(index) * (contest.advice.baseline - (has_rule ? contest.advice.time : contest.plain)).real();
      needs_rules = true;
    }
    advice_.sets_han_aside = needs_rules && gain > 0;
    for (PointTimes& contest : contests_) {
      if (contest.is_hans && !advice_.sets_han_aside) contest.advice.rule.clear();
    }
  }

  [[nodiscard]] RuleRanges exact_winners() const {
    RuleRanges winners;
    for (std::size_t index = 0; index < contests_.size(); ++index) {
      const CollectivePoint& point = plan_.points[index];
      const std::string& rule = contests_[index].advice.rule;
      if (rule.empty()) continue;
      auto& by_size = winners[contests_[index].scope];
      if (point.call.kind == Collective::barrier || !format_.may_step_with_size(point.call.kind)) {
        by_size[Bytes()] = rule;
      } else {
        by_size[point.least] = rule;
        by_size.try_emplace(point.call.bytes + Bytes(1));
      }
    }
    return winners;
  }

  /// Of the winners at a point and at the next, the first that holds up against the library's own choice at either,
  /// and at each doubling between them.
  [[nodiscard]] std::string bridge_from(std::size_t index, const Execution& execution) const {
    if (index + 1 == contests_.size()) return "";
    CollectivePoint point = plan_.points[index];
    const CollectiveCall& next = plan_.points[index + 1].call;
    constexpr std::int64_t widest = 8;
    if (next.kind != point.call.kind || next.size != point.call.size || next.bytes > point.call.bytes * widest ||
        contests_[index + 1].scope != contests_[index].scope)
      return "";
    std::vector<std::string> rules{contests_[index].advice.rule, contests_[index + 1].advice.rule};
    std::erase(rules, "");
    if (rules.empty()) return "";
    if (rules.front() == rules.back()) rules.resize(1);
    for (Bytes bytes = point.call.bytes; !rules.empty() && point.call.bytes + Bytes(1) < next.bytes; bytes += bytes) {
      point.call.bytes = std::clamp(bytes, point.least + Bytes(1), next.bytes - Bytes(1));
      const CollectiveTrial trial(point, plan_.scenario, execution);
      const Time plain = trial.time(library_->with_rule(trial, ""));
      std::erase_if(rules, [&](const std::string& rule) {
        return !library_->may_bridge(trial.time(library_->with_rule(trial, rule)), plain);
      });
    }
    return rules.empty() ? "" : rules.front();
  }

  void bridge_sizes(RuleRanges& winners) const {
    const std::vector<std::string> bridges = hand_out(
        contests_.size(), execution_, [&](std::size_t index, const Execution& own) { return bridge_from(index, own); });
    for (std::size_t index = 0; index < bridges.size(); ++index) {
      if (bridges[index].empty()) continue;
      const CollectiveCall& call = plan_.points[index].call;
      auto& by_size = winners[contests_[index].scope];
      if (std::string& rule = by_size[call.bytes + Bytes(1)]; rule.empty()) rule = bridges[index];
      by_size.try_emplace(plan_.points[index + 1].call.bytes);
    }
  }

  /// Writes the file. Returns the scenario of a job that loads it, as the user's will.
  Scenario install(RuleRanges&& winners) {
    for (auto& [scope, by_size] : winners) {
      // Joins neighbouring ranges of one rule.
      std::string before;
      std::erase_if(by_size, [&](const auto& entry) { return std::exchange(before, entry.second) == entry.second; });
    }
    advice_.promises.clear();
    advice_.environment.clear();
    library_->write(winners, advice_);
    const std::filesystem::path path = folder_.path() / "rules";
    write_whole(path, advice_.file.value_or(""));
    Scenario loaded = plan_.scenario;
    for (const auto& [name, value] : advice_.environment) loaded.machine.set_variable(name, value);
    loaded.machine.set_variable(std::string(format_.variable), path);
    return loaded;
  }

  const CollectiveSearch& plan_;
  const TuningFormat& format_;
  const Execution& execution_;
  std::unique_ptr<const TunedLibrary> library_;
  TemporaryFolder folder_;
  std::vector<PointTimes> contests_;
  CollectiveAdvice advice_;
};

}  // namespace

CollectiveAdvice best_collectives(const CollectiveSearch& search, const Execution& execution) {
  if (search.format != nullptr) return FileSearch(search, execution).run();
  CollectiveAdvice advice;
  advice.points = hand_out(search.points.size(), execution, [&](std::size_t index, const Execution& own) {
    return quickest_of_all(search.points[index], CollectiveTrial(search.points[index], search.scenario, own));
  });
  if (search.scenario.workload) advice.baseline = run_trial(search.scenario, execution).required();
  return advice;
}

}  // namespace fabrisim
