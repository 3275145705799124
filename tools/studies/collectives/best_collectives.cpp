#include "tools/studies/collectives/best_collectives.hpp"

#include <fmt/format.h>

#include "sim/io/files.hpp"

namespace fabrisim {
namespace {

/// A rule must take less than this share of the time of the library's own choice.
constexpr double gaining = 0.99;

/// What one point's call takes with each candidate.
struct PointTimes {
  PointAdvice advice;
  /// The rank count that a file is asked about: the call's own, or that of its nodes' leaders.
  std::uint32_t asked_ranks = 0;
  /// Without a rule, but with `han` set aside.
  Time plain;
  bool is_hans = false;
  std::vector<Time> times;
  void fields(auto& pass) { pass(advice, asked_ranks, plain, is_hans, times); }
};

PointAdvice quickest_of_all(const CollectivePoint& point, const CollectiveTrial& trial) {
  const std::string own(trial.choice(trial.selection()).name);
  const Time baseline = trial.time(trial.selection());
  PointAdvice advice{own, baseline, own, baseline};
  for (const NamedAlgorithm& algorithm : algorithms_for(point.call.kind)) {
    if (!trial.is_served_by(algorithm)) continue;
    CollectiveSelection forced = trial.selection();
    forced.force(point.call.kind, std::string(algorithm.name));
    if (const Time time = trial.sure_time(forced, trial.selection(), baseline); time < advice.time)
      advice = {own, baseline, std::string(algorithm.name), time, std::string(algorithm.name)};
  }
  return advice;
}

class FileSearch {
 public:
  FileSearch(const CollectiveSearch& plan, const Execution& execution)
      : plan_(plan), format_(*plan.format), execution_(execution) {}

  CollectiveAdvice run() {
    contests_ = each_point(plan_.scenario, [&](std::size_t index, auto& trial) { return contest(index, trial); });
    pick_winners();
    decide_on_han();
    if (plan_.scenario.workload) advice_.baseline = run_trial(plan_.scenario, execution_).required();
    Winners winners = exact_winners();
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
      advice.algorithm = trial.choice(trial.selection()).name;
      advice.time = trial.time(trial.selection());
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

  /// Neither library's file reaches non-blocking calls as it does the others.
  [[nodiscard]] std::vector<RealAlgorithm> candidates_for(const CollectivePoint& point) const {
    std::vector<RealAlgorithm> candidates;
    for (const RealAlgorithm& known : format_.algorithms) {
      const bool is_safe = known.needs == Promise::none ||
                           std::find(plan_.promises.begin(), plan_.promises.end(), known.needs) != plan_.promises.end();
      if (known.kind == point.call.kind && is_safe && !point.call.non_blocking) candidates.push_back(known);
    }
    return candidates;
  }

  static CollectiveSelection without_han(const CollectiveTrial& trial) {
    CollectiveSelection selection = trial.selection();
    selection.set_han_aside();
    return selection;
  }

  static CollectiveSelection with_rule(const CollectiveTrial& trial, const RealAlgorithm& algorithm,
                                       std::uint32_t ranks) {
    CollectiveSelection selection = without_han(trial);
    selection.add_tuning_rules(algorithm.kind,
                               {fmt::format("{} if ranks = {}{}{}", algorithm.ours, ranks,
                                            algorithm.condition.empty() ? "" : " and ", algorithm.condition)});
    return selection;
  }

  [[nodiscard]] PointTimes contest(std::size_t index, const CollectiveTrial& trial) const {
    const CollectivePoint& point = plan_.points[index];
    const CollectiveSelection plain = without_han(trial);
    PointTimes contest;
    contest.advice.own = trial.choice(trial.selection()).name;
    contest.advice.baseline = trial.time(trial.selection());
    contest.is_hans = contest.advice.own != trial.choice(plain).name;
    contest.plain = contest.is_hans ? trial.time(plain) : contest.advice.baseline;
    const bool by_leaders = plain.tunes_within_levels() && trial.choice(plain).goes_by_node();
    contest.asked_ranks = by_leaders ? point.nodes : point.call.size;
    for (const RealAlgorithm& algorithm : candidates_for(point))
      contest.times.push_back(
          contest.asked_ranks == 1
              ? contest.plain
              : trial.sure_time(with_rule(trial, algorithm, contest.asked_ranks), plain, contest.plain));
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
    std::map<std::tuple<Collective, std::uint32_t, Bytes>, std::vector<std::size_t>> groups;
    for (std::size_t index = 0; index < contests_.size(); ++index) {
      const CollectiveCall& call = plan_.points[index].call;
      const Bytes size = format_.may_step_with_size(call.kind) ? call.bytes : Bytes();
      if (!contests_[index].times.empty()) groups[{call.kind, contests_[index].asked_ranks, size}].push_back(index);
    }
    for (const auto& [key, indices] : groups) {
      const std::vector<RealAlgorithm> candidates = candidates_for(plan_.points[indices.front()]);
      double best = 0;
      for (const std::size_t index : indices) best += gaining * weight_of(index) * contests_[index].plain.real();
      for (std::size_t candidate = 0; candidate < candidates.size(); ++candidate) {
        double sum = 0;
        for (const std::size_t index : indices) {
          const Time time = contests_[index].times[candidate];
          sum += time <= contests_[index].plain ? weight_of(index) * time.real() : best;
        }
        if (sum >= best) continue;
        best = sum;
        for (const std::size_t index : indices) {
          contests_[index].advice.rule = candidates[candidate].ours;
          contests_[index].advice.time = contests_[index].times[candidate];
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

  [[nodiscard]] Winners exact_winners() const {
    Winners winners;
    for (std::size_t index = 0; index < contests_.size(); ++index) {
      const CollectivePoint& point = plan_.points[index];
      const std::string& rule = contests_[index].advice.rule;
      if (rule.empty()) continue;
      auto& by_size = winners[point.call.kind][contests_[index].asked_ranks];
      if (point.call.kind == Collective::barrier || !format_.may_step_with_size(point.call.kind)) {
        by_size[Bytes()] = rule;
      } else {
        by_size[point.least] = rule;
        by_size.try_emplace(point.call.bytes + Bytes(1));
      }
    }
    return winners;
  }

  /// Of the winners at a point and at the next, the first that is no slower than the library's own choice at either,
  /// or at any doubling between them.
  [[nodiscard]] std::string bridge_from(std::size_t index, const Execution& execution) const {
    if (index + 1 == contests_.size()) return "";
    CollectivePoint point = plan_.points[index];
    const CollectiveCall& next = plan_.points[index + 1].call;
    const std::uint32_t ranks = contests_[index].asked_ranks;
    constexpr std::int64_t widest = 8;
    if (next.kind != point.call.kind || next.size != point.call.size || next.bytes > point.call.bytes * widest ||
        contests_[index + 1].asked_ranks != ranks)
      return "";
    std::vector<std::string> rules{contests_[index].advice.rule, contests_[index + 1].advice.rule};
    std::erase(rules, "");
    if (rules.empty()) return "";
    if (rules.front() == rules.back()) rules.resize(1);
    for (Bytes bytes = point.call.bytes; !rules.empty() && point.call.bytes + Bytes(1) < next.bytes; bytes += bytes) {
      point.call.bytes = std::clamp(bytes, point.least + Bytes(1), next.bytes - Bytes(1));
      const CollectiveTrial trial(point, plan_.scenario, execution);
      const Time plain = trial.time(without_han(trial));
      std::erase_if(rules, [&](const std::string& rule) {
        return trial.time(with_rule(trial, format_.algorithm(next.kind, rule), ranks)).real() * gaining > plain.real();
      });
    }
    return rules.empty() ? "" : rules.front();
  }

  void bridge_sizes(Winners& winners) const {
    const std::vector<std::string> bridges = hand_out(
        contests_.size(), execution_, [&](std::size_t index, const Execution& own) { return bridge_from(index, own); });
    for (std::size_t index = 0; index < bridges.size(); ++index) {
      if (bridges[index].empty()) continue;
      const CollectiveCall& call = plan_.points[index].call;
      auto& by_size = winners[call.kind][contests_[index].asked_ranks];
      if (std::string& rule = by_size[call.bytes + Bytes(1)]; rule.empty()) rule = bridges[index];
      by_size.try_emplace(plan_.points[index + 1].call.bytes);
    }
  }

  /// Writes the file. Returns the scenario of a job that loads it, as the user's will.
  Scenario install(Winners&& winners) {
    advice_.promises.clear();
    for (auto& [kind, by_ranks] : winners) {
      for (auto& [ranks, by_size] : by_ranks) tidy(kind, by_size);
    }
    const std::shared_ptr<const System> system = plan_.scenario.machine.resolve();
    advice_.file = format_.write(winners, system->library.collectives.segment());
    advice_.environment.clear();
    if (const std::size_t equals = format_.enabler.find('='); equals != std::string_view::npos)
      advice_.environment.emplace_back(format_.enabler.substr(0, equals), format_.enabler.substr(equals + 1));
    // Where they are built, these components come before `tuned` too.
    if (format_.name == "openmpi" && (!winners.empty() || advice_.sets_han_aside))
      advice_.environment.emplace_back("OMPI_MCA_coll", keeps_han(*system) ? "^hcoll,ucc" : "^han,hcoll,ucc");
    const std::filesystem::path path = folder_.path() / "rules";
    write_whole(path, *advice_.file);
    Scenario loaded = plan_.scenario;
    for (const auto& [name, value] : advice_.environment) loaded.machine.set_variable(name, value);
    loaded.machine.set_variable(std::string(format_.variable), path);
    return loaded;
  }

  [[nodiscard]] bool keeps_han(const System& system) const {
    return !advice_.sets_han_aside && system.library.collectives.uses_han();
  }

  /// Joins neighbouring ranges of one algorithm, and notes what they rely on.
  void tidy(Collective kind, std::map<Bytes, std::string>& by_size) {
    std::string before;
    std::erase_if(by_size, [&](const auto& entry) { return std::exchange(before, entry.second) == entry.second; });
    for (const auto& [bytes, name] : by_size) {
      const Promise needs = name.empty() ? Promise::none : format_.algorithm(kind, name).needs;
      if (needs != Promise::none && std::count(advice_.promises.begin(), advice_.promises.end(), needs) == 0)
        advice_.promises.push_back(needs);
    }
  }

  const CollectiveSearch& plan_;
  const TuningFormat& format_;
  const Execution& execution_;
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
