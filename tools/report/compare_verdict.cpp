#include "tools/report/compare_verdict.hpp"

#include <fmt/format.h>

#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

/// Of the machines that could be told apart, the first pair that changes places.
std::string first_upset(const std::vector<Contestant>& machines, Circumstances of_quicker, Circumstances of_slower,
                        double margin = 1) {
  for (std::size_t i = 0; i < machines.size(); ++i) {
    for (std::size_t j = i + 1; j < machines.size(); ++j) {
      if (!too_close_to_call(machines[i].mix[when_busy], machines[j].mix[when_busy]) &&
          margin * machines[j].mix[of_slower].mean() < machines[i].mix[of_quicker].mean())
        return fmt::format("{} passes {}", machines[j].name, machines[i].name);
    }
  }
  return "";
}

void judge_costs(const std::vector<Contestant>& machines, std::vector<std::string>& verdict) {
  std::vector<std::string> unpriced;
  std::vector<std::string> without_currency;
  for (const Contestant& machine : machines) {
    if (machine.currency.empty()) (machine.inventory.cost ? without_currency : unpriced).push_back(machine.name);
  }
  const std::vector<std::string> currencies = currencies_of(machines);
  const auto best = std::max_element(machines.begin(), machines.end(),
                                     [](auto& a, auto& b) { return speed_for_cost(a) < speed_for_cost(b); });
  if (currencies.size() > 1) {
    verdict.push_back(fmt::format("The prices are in {}, so the costs are not compared; convert them to one currency.",
                                  join(currencies, " and ")));
  } else if (machines.size() > unpriced.size() + 1) {
    verdict.push_back(fmt::format("{} gives most speed for the cost of its network{}.", best->name,
                                  unpriced.empty() ? "" : ", of those with prices"));
  }
  if (currencies.size() == 1 && !without_currency.empty())
    verdict.push_back(fmt::format("The prices of {} name no currency, and are taken to be in {}; see cost.currency.",
                                  join(without_currency), currencies[0]));
  if (!unpriced.empty()) verdict.push_back(fmt::format("Prices are missing for {}.", join(unpriced)));
}

}  // namespace

bool is_sure_winner(const ComparePlan& plan, const std::vector<Contestant>& machines) {
  const Contestant& first = machines.front();
  return std::all_of(machines.begin() + 1, machines.end(), [&](const Contestant& other) {
    const auto stays_ahead = [&](Circumstances own, Circumstances theirs) {
      return first.mix[own].mean() < other.mix[theirs].mean();
    };
    if (too_close_to_call(first.mix[when_busy], other.mix[when_busy])) return false;
    if (!plan.checks_robustness) return true;
    // What two machines assume alike is wrong on both alike.
    return other.assumed == first.assumed
               ? stays_ahead(assumed_worse, assumed_worse) && stays_ahead(assumed_better, assumed_better)
               : stays_ahead(assumed_worse, assumed_better);
  });
}

Json judge_robustness(const std::vector<Contestant>& machines, std::vector<std::string>& verdict) {
  if (too_close_to_call(machines.front().mix[when_busy], machines.back().mix[when_busy]))
    return {{"faster_compute", Json()}, {"assumed_values", Json()}, {"assumed_values_opposed", Json()}};
  const std::string compute = first_upset(machines, faster_compute, faster_compute);
  std::string together = first_upset(machines, assumed_worse, assumed_worse);
  if (together.empty()) together = first_upset(machines, assumed_better, assumed_better);
  const std::string opposed = first_upset(machines, assumed_worse, assumed_better);
  const auto outcome = [](const std::string& upset) { return upset.empty() ? "the ranking holds" : upset; };
  verdict.push_back(fmt::format("With compute {:g} times as fast, {}.", 1 / faster_compute_scale, outcome(compute)));
  verdict.push_back(
      fmt::format("With every assumed time and rate {:g}% worse or better on all machines alike, {}. With them worse "
                  "on the quicker and better on the slower, {}.",
                  100 * assumed_change, outcome(together), outcome(opposed)));
  return {{"faster_compute", compute.empty()},
          {"assumed_values", together.empty()},
          {"assumed_values_opposed", opposed.empty()}};
}

void judge_ranking(const ComparePlan& plan, const std::vector<Contestant>& machines,
                   std::vector<std::string>& verdict) {
  const Contestant& first = machines.front();
  const std::string when = plan.is_busy() ? "busy" : "idle";
  std::vector<std::string> tied;
  for (const Contestant& machine : machines) {
    if (&machine == &first || too_close_to_call(first.mix[when_busy], machine.mix[when_busy]))
      tied.push_back(machine.name);
  }
  if (tied.size() > 1) {
    verdict.push_back(fmt::format("Too close to call: {} take about {} when {}.", join(tied),
                                  show_seconds(first.mix[when_busy].mean()), when));
  } else {
    verdict.push_back(fmt::format(
        "{} is quickest when {}: {}{}.", first.name, when, show_seconds(first.mix[when_busy].mean()),
        machines.size() == 1
            ? ""
            : fmt::format(", against {} for {}", show_seconds(machines[1].mix[when_busy].mean()), machines[1].name)));
  }
  if (tied.size() == 1 && !is_sure_winner(plan, machines))
    verdict.back() += " That is no recommendation: values that are only assumed could reverse it.";
  if (const std::string upset = first_upset(machines, when_idle, when_idle, least_lead); !upset.empty())
    verdict.push_back(fmt::format("On an idle machine, {}.", upset));
  if (first.mix[when_busy].times_s.size() == 1)
    verdict.emplace_back("Each time is from one run, so its spread is not known; see --seeds.");
  for (std::size_t i = 0; i < plan.mix.size(); ++i) {
    const double share = first.workloads[i][when_busy].mean() * plan.share_of(i) / first.mix[when_busy].mean();
    if (share < 0.02)
      verdict.push_back(fmt::format("{} is only {} of the mix's time, so it hardly counts; see --weights.",
                                    plan.mix[i].workload->info().name, percent(share)));
    if (std::all_of(machines.begin(), machines.end(),
                    [&](const Contestant& machine) { return machine.samples[i].nodes == 1; }))
      verdict.push_back(fmt::format("{} fits on one node, so it says nothing of the networks; see --ppn.",
                                    plan.mix[i].workload->info().name));
  }
  judge_costs(machines, verdict);
  if (std::any_of(machines.begin(), machines.end(),
                  [&](const Contestant& machine) { return machine.nodes != first.nodes; }))
    verdict.emplace_back("The machines differ in their number of nodes, so their costs buy different capacities.");
}

}  // namespace fabrisim
