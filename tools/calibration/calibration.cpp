#include "tools/calibration/calibration.hpp"

#include <fmt/format.h>

#include "sim/settings_yaml.hpp"
#include "sim/text.hpp"
#include "tools/calibration/algorithm_switches.hpp"
#include "tools/calibration/linear_fit.hpp"
#include "tools/calibration/unknowns.hpp"

namespace fabrisim {
namespace {

/// A threshold or an algorithm leaves the base's only if the misfit falls by this: one point that was 20% off.
constexpr double least_evidence = 0.2;

class Fit {
 public:
  Fit(const SystemChoice& base, const std::vector<Curve>& curves, std::uint64_t seed, const Laboratory& laboratory)
      : base_(base),
        system_(load_system(base, laboratory.catalog)),
        seed_(seed),
        laboratory_(laboratory),
        readings_(readings_of(curves)),
        unknowns_(unknowns_for(system_, curves)),
        switches_(switches_for(system_, curves)) {
    if (std::all_of(curves.begin(), curves.end(), [](const Curve& curve) { return curve.nodes <= 2; }))
      base_.model = NetworkModel::analytic;
    for (const Reading& reading : readings_) misfit_.measured.push_back(reading.measured_s);
    for (const Unknown& unknown : unknowns_) {
      misfit_.base.push_back(unknown.base);
      least_.push_back(unknown.least);
      best_.costs.push_back(unknown.start);
    }
    for (const Switch& choice : switches_)
      best_.choices[choice.key] = choice.base.empty() ? choice.values.front() : choice.base;
    // The search starts from one limit for all sends. Costs that were first bent to a wrong second one would stay bent.
    const Limits& limits = system_.library.remote.limits;
    if (limits.blocking_eager && best_.choices.contains("mpi.eager_limit"))
      best_.choices["mpi.eager_limit"] = std::to_string(limits.eager.count() + 1);
    best_.times.resize(readings_.size());
    best_ = run({best_}).front();
  }

  std::vector<FittedValue> find() {
    // Once the costs have been bent to a wrong algorithm, the right one no longer stands out.
    try_algorithms();
    for (int round = 0; round < 4; ++round) {
      const double before = score(best_);
      descend();
      const double descended = score(best_);
      for (const Switch& choice : switches_) try_values(choice);
      if (round == 0) try_algorithms();
      try_limits();
      if (score(best_) > 0.99 * descended && (round > 0 || before == descended)) break;
    }
    descend();
    return values();
  }

 private:
  struct Guess {
    Reals costs;
    std::map<std::string, std::string> choices;
    /// Only those of the curves that `changed` holds for are simulated again.
    Reals times;
    std::function<bool(const Curve&)> changed{};
  };

  [[nodiscard]] double score(const Guess& guess) const {
    double sum = misfit_.of(guess.costs, guess.times);
    for (const Switch& choice : switches_)
      sum += !choice.base.empty() && guess.choices.at(choice.key) != choice.base ? least_evidence : 0;
    return sum;
  }

  [[nodiscard]] std::vector<Guess> run(std::vector<Guess> guesses) const {
    const auto predict = [&](std::size_t index, const Execution& own) {
      const Guess& guess = guesses[index];
      SystemChoice choice = base_;
      for (std::size_t j = 0; j < unknowns_.size(); ++j)
        choice.assignments.push_back(unknowns_[j].key + "=" + unknowns_[j].text(guess.costs[j]));
      for (const auto& [key, value] : guess.choices) {
        // To repeat the base's eager limit would overrule its limit for blocking sends.
        const auto base = system_.settings.values().find(key);
        if (base == system_.settings.values().end() || base->second.words != std::vector{value})
          choice.assignments.push_back(fmt::format("{}={}", key, value));
      }
      Predictor predictor(choice, laboratory_.catalog, seed_);
      Reals times = guess.times;
      for (std::size_t i = 0; i < times.size(); ++i) {
        if (guess.changed && !guess.changed(*readings_[i].curve)) continue;
        predictor.prepare(*readings_[i].curve);
        times[i] = predictor.predict(readings_[i], own);
      }
      return times;
    };
    const std::vector<Reals> times = hand_out(guesses.size(), laboratory_.execution, predict);
    for (std::size_t i = 0; i < guesses.size(); ++i) guesses[i] = {guesses[i].costs, guesses[i].choices, times[i]};
    return guesses;
  }

  void keep_best(const std::vector<Guess>& guesses) {
    for (const Guess& guess : run(guesses)) {
      if (score(guess) < score(best_)) best_ = guess;
    }
  }

  void linearise() {
    std::vector<Guess> nudged(unknowns_.size(), best_);
    for (std::size_t j = 0; j < nudged.size(); ++j) {
      nudged[j].costs[j] += (unknowns_[j].unit == "%" ? 0.01 : 0.1) * std::max(best_.costs[j], 0.2);
      nudged[j].changed = unknowns_[j].matters;
    }
    model_ = {best_.costs, best_.times, {}};
    for (const Guess& guess : run(nudged)) {
      const std::size_t j = model_.slopes.size();
      Reals& slopes = model_.slopes.emplace_back(guess.times);
      for (std::size_t i = 0; i < slopes.size(); ++i)
        slopes[i] = (slopes[i] - best_.times[i]) / (guess.costs[j] - best_.costs[j]);
    }
  }

  void descend() {
    for (int step = 0; step < 6; ++step) {
      const double before = score(best_);
      linearise();
      std::vector<Guess> guesses;
      for (const double reach : {4.0, 2.0, 1.4, 1.12})
        guesses.push_back({best_costs(model_, misfit_, least_, reach), best_.choices, best_.times});
      keep_best(guesses);
      if (score(best_) > 0.98 * before) return;
    }
  }

  /// A new threshold wants new costs, so each is also tried with those that the present slopes suggest.
  void try_values(const Switch& choice) {
    std::vector<Guess> guesses;
    std::vector<std::string> values = choice.values;
    if (!choice.base.empty()) values.push_back(choice.base);
    for (const std::string& value : values) {
      if (value == best_.choices.at(choice.key)) continue;
      guesses.push_back(best_);
      guesses.back().choices[choice.key] = value;
      guesses.back().changed = choice.matters;
    }
    guesses = run(guesses);
    std::stable_sort(guesses.begin(), guesses.end(), [&](auto& a, auto& b) { return score(a) < score(b); });
    if (!guesses.empty() && score(guesses.front()) < score(best_)) best_ = guesses.front();
    guesses.resize(std::min<std::size_t>(guesses.size(), 2));
    for (Guess& guess : guesses)
      guess.costs = best_costs({guess.costs, guess.times, model_.slopes}, misfit_, least_, 2);
    keep_best(guesses);
  }

  /// A limit that no point reaches shows no slope, but a much lower one may fit better.
  void try_limits() {
    for (std::size_t j = 0; j < unknowns_.size(); ++j) {
      if (unknowns_[j].key != "nic.message_rate" && unknowns_[j].key != "nic.dma_overhead" &&
          unknowns_[j].key != "node.memory_bandwidth")
        continue;
      std::vector<Guess> guesses;
      for (const double factor : {0.4, 2.0, 4.0, 9.0}) {
        guesses.push_back(best_);
        guesses.back().costs[j] = factor * std::max(best_.costs[j], 0.2);
        guesses.back().changed = unknowns_[j].matters;
      }
      keep_best(guesses);
    }
  }

  void try_algorithms() {
    for (const AlgorithmContest& contest : contests_for(system_, readings_)) {
      const auto is_of_kind = [kind = contest.kind](const Curve& curve) {
        return curve.pattern == Pattern::collective && curve.collective == kind;
      };
      std::vector<Guess> forced(contest.algorithms.size(), best_);
      for (std::size_t i = 0; i < forced.size(); ++i) {
        forced[i].choices[fmt::format("mpi.collectives.{}", name_of(contest.kind))] = contest.algorithms[i];
        forced[i].changed = is_of_kind;
      }
      std::vector<Reals> times{best_.times};
      for (const Guess& guess : run(forced)) times.push_back(guess.times);
      const std::string rules = rules_that_fit(contest, system_, readings_, times);
      if (rules.empty()) continue;
      Guess guess = best_;
      guess.choices[fmt::format("mpi.rules.{}", name_of(contest.kind))] = rules;
      keep_best({guess});
    }
  }

  [[nodiscard]] std::vector<FittedValue> values() const {
    using enum FittedValue::Support;
    const auto base_of = [&](const std::string& key) {
      return system_.settings.values().contains(key) ? yaml_value(system_.settings.values().at(key)) : "";
    };
    std::vector<FittedValue> all;
    const Reals loose_by = looseness(model_);
    // A cost without a slope may still have had to leave its base's value.
    std::vector<Guess> undone(unknowns_.size(), best_);
    for (std::size_t j = 0; j < undone.size(); ++j) {
      undone[j].costs[j] = std::max(unknowns_[j].base, unknowns_[j].least);
      const bool is_flat =
          std::all_of(model_.slopes[j].begin(), model_.slopes[j].end(), [](double slope) { return slope == 0; });
      undone[j].changed = [&, j, is_flat](const Curve& curve) { return is_flat && unknowns_[j].matters(curve); };
      all.push_back({unknowns_[j].key, base_of(unknowns_[j].key), unknowns_[j].text(best_.costs[j]),
                     is_flat             ? none
                     : loose_by[j] > 0.3 ? loose
                                         : determined});
    }
    undone = run(undone);
    for (std::size_t j = 0; j < undone.size(); ++j) {
      if (all[j].support == none && undone[j].times != best_.times) all[j].support = loose;
      if (all[j].support == none) all[j].value = all[j].base;
    }
    for (const auto& [key, value] : best_.choices) all.push_back({key, base_of(key), value, determined});
    return all;
  }

  SystemChoice base_;
  System system_;
  std::uint64_t seed_;
  const Laboratory& laboratory_;
  std::vector<Reading> readings_;
  std::vector<Unknown> unknowns_;
  std::vector<Switch> switches_;
  Misfit misfit_;
  Reals least_;
  Guess best_;
  LinearModel model_;
};

}  // namespace

std::vector<FittedValue> calibrate(const SystemChoice& base, const std::vector<Curve>& curves, std::uint64_t seed,
                                   const Laboratory& laboratory) {
  return Fit(base, curves, seed, laboratory).find();
}

}  // namespace fabrisim
