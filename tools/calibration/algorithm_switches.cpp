#include "tools/calibration/algorithm_switches.hpp"

#include <fmt/format.h>

#include <set>

#include "sim/text.hpp"

namespace fabrisim {
namespace {

// A wrong algorithm that happens to fit would predict other rank counts badly, so it takes much to leave the base's.
constexpr double for_switch = 0.7;
constexpr double for_point = 0.12;

struct Route {
  double misfit = 0;
  /// By size: 0 for the base's rules, else one more than the algorithm's place.
  std::vector<std::size_t> choices;
};

std::vector<std::size_t> cheapest_choices(const std::map<Bytes, Reals>& misfits, std::size_t choices) {
  // The cheapest way through the sizes that ends in each choice.
  std::vector<Route> routes(choices, {for_switch, {}});
  routes[0].misfit = 0;
  const auto cheapest = [&] {
    return *std::min_element(routes.begin(), routes.end(), [](auto& a, auto& b) { return a.misfit < b.misfit; });
  };
  for (const auto& [bytes, sums] : misfits) {
    const Route best = cheapest();
    for (std::size_t choice = 0; choice < routes.size(); ++choice) {
      if (const double switched = best.misfit + (choice == 0 ? 0 : for_switch); switched < routes[choice].misfit)
        routes[choice] = {switched, best.choices};
      routes[choice].misfit += sums[choice];
      routes[choice].choices.push_back(choice);
    }
  }

  return cheapest().choices;
}

}  // namespace

std::vector<AlgorithmContest> contests_for(const System& base, const std::vector<Reading>& readings) {
  std::set<Collective> kinds;
  for (const Reading& reading : readings) {
    if (reading.curve->pattern == Pattern::collective) kinds.insert(reading.curve->collective);
  }
  std::vector<AlgorithmContest> contests;
  for (const Collective kind : kinds) {
    if (base.settings.values().contains(fmt::format("mpi.collectives.{}", name_of(kind)))) continue;
    contests.push_back({kind, {}});
    for (const NamedAlgorithm& algorithm : algorithms_for(kind)) {
      if (algorithm.needs != Needs::switches || base.machine.offload)
        contests.back().algorithms.emplace_back(algorithm.name);
    }
  }
  return contests;
}

std::string rules_that_fit(const AlgorithmContest& contest, const System& base, const std::vector<Reading>& readings,
                           const std::vector<Reals>& times) {
  std::map<Bytes, Reals> misfits;
  std::uint32_t fewest_ranks = ~std::uint32_t{0};
  for (std::size_t i = 0; i < readings.size(); ++i) {
    const Curve& curve = *readings[i].curve;
    if (curve.pattern != Pattern::collective || curve.collective != contest.kind) continue;
    fewest_ranks = std::min(fewest_ranks, curve.ranks);
    Reals& sums = misfits.try_emplace(readings[i].curve->whole(readings[i].bytes), times.size()).first->second;
    for (std::size_t choice = 0; choice < times.size(); ++choice)
      sums[choice] += Misfit::of_point(times[choice][i], readings[i].measured_s) + (choice == 0 ? 0 : for_point);
  }
  const std::vector<std::size_t> choices = cheapest_choices(misfits, times.size());
  const char* const measure = contest.kind >= Collective::reduce_scatter ? "total" : "bytes";
  std::vector<std::string> rules;
  auto size = misfits.begin();
  for (std::size_t i = 0; i < choices.size(); ++i, ++size) {
    if (choices[i] == 0) continue;
    // The bound on ranks keeps the rule out of a node-aware algorithm's own, smaller steps.
    if (i == 0 || choices[i - 1] != choices[i])
      rules.push_back(fmt::format("{} if ranks >= {}", contest.algorithms[choices[i] - 1], fewest_ranks));
    if (i > 0 && choices[i - 1] != choices[i])
      rules.back() += fmt::format(" and {} > {}", measure, std::prev(size)->first.count());
    if (i + 1 == choices.size() || choices[i + 1] != choices[i])
      rules.back() += fmt::format(" and {} <= {}", measure, size->first.count());
  }
  if (rules.empty()) return "";
  const auto own = base.settings.values().find(fmt::format("mpi.rules.{}", name_of(contest.kind)));
  if (own != base.settings.values().end())
    rules.insert(rules.end(), own->second.words.begin(), own->second.words.end());
  return "[" + join(rules) + "]";
}

}  // namespace fabrisim
