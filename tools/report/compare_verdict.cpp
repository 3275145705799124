#include "tools/report/compare_verdict.hpp"

#include <fmt/format.h>

#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/table.hpp"
#include "tools/studies/compare/doubts.hpp"

namespace fabrisim {
namespace {

/// Of the machines that could be told apart, the first pair that changes places.
std::string first_upset(const std::vector<Contestant>& machines,
                        const std::function<bool(const Contestant& ahead, const Contestant& behind)>& change_places) {
  for (std::size_t i = 0; i < machines.size(); ++i) {
    for (std::size_t j = i + 1; j < machines.size(); ++j) {
      if (!too_close_to_call(machines[i].standing[when_busy], machines[j].standing[when_busy]) &&
          change_places(machines[i], machines[j]))
        return fmt::format("{} passes {}", machines[j].name, machines[i].name);
    }
  }
  return "";
}

std::string first_upset(const std::vector<Contestant>& machines, Circumstances of_quicker, Circumstances of_slower,
                        double margin = 1) {
  return first_upset(machines, [&](const Contestant& ahead, const Contestant& behind) {
    return margin * behind.standing[of_slower].mean() < ahead.standing[of_quicker].mean();
  });
}

/// If some machine is to be costed over its lifetime, the keys for want of which others cannot be.
std::string lifetime_gaps(const Comparison& comparison) {
  bool is_wanted = false;
  std::vector<std::string> gaps;
  for (const Contestant& machine : comparison.machines) {
    const std::vector<std::string>& needs = machine.inventory.lifetime_needs;
    if (!machine.comparable_cost) continue;
    is_wanted |= std::ranges::count(needs, "cost.years") == 0;
    if (!needs.empty()) gaps.push_back(fmt::format("{} lacks {}", machine.name, join(needs)));
  }
  return is_wanted ? join(gaps, "; ") : "";
}

/// What could put another machine ahead of the first; empty if nothing could.
std::string_view doubt_of_winner(const Comparison& comparison) {
  if (comparison.is_by_cost && !lifetime_gaps(comparison).empty()) return "support and energy, which are left out,";
  const Contestant& first = comparison.machines.front();
  for (const Contestant& other : std::span(comparison.machines).subspan(1)) {
    const double in_range = lead_despite_ranges(first, other);
    if (in_range <= 1) return "the errors of the predictions for real machines";
    if (!comparison.plan.checks_robustness) continue;
    const double as_assumed = lead_despite_assumed_values(first, other);
    if (as_assumed <= 1) return "values that are only assumed";
    if (std::min(in_range, as_assumed) * lead_left_by_prices(first, other) <= 1) return "prices that are only assumed";
  }
  return "";
}

void judge_costs(const Comparison& comparison, std::vector<std::string>& verdict) {
  const std::vector<Contestant>& machines = comparison.machines;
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
  } else if (!comparison.is_by_cost && machines.size() > unpriced.size() + 1) {
    verdict.push_back(
        fmt::format("{} gives most speed for the cost of its network{}. With cost.node on all, the ranking is by work "
                    "for the money.",
                    best->name, unpriced.empty() ? "" : ", of those with prices"));
  }
  if (currencies.size() <= 1 && comparison.cost_basis == CostBasis::network) {
    verdict.emplace_back("Not all have a price for their nodes, so only the networks' purchase prices are compared.");
  } else if (const std::string gaps = lifetime_gaps(comparison); !gaps.empty()) {
    verdict.push_back(fmt::format("Only purchase prices are compared. For the cost over a lifetime, {}.", gaps));
  }
  if (currencies.size() == 1 && !without_currency.empty())
    verdict.push_back(fmt::format("The prices of {} name no currency, and are taken to be in {}; see cost.currency.",
                                  join(without_currency), currencies[0]));
  if (!unpriced.empty()) verdict.push_back(fmt::format("Prices are missing for {}.", join(unpriced)));
}

std::string winner_of(const Comparison& comparison) {
  const std::vector<Contestant>& machines = comparison.machines;
  const Contestant& first = machines.front();
  const std::string when = comparison.plan.is_busy() ? "busy" : "idle";
  const std::string time = show_seconds(first.mix[when_busy].mean());
  std::vector<std::string> tied;
  for (const Contestant& machine : machines) {
    if (&machine == &first || too_close_to_call(first.standing[when_busy], machine.standing[when_busy]))
      tied.push_back(machine.name);
  }
  if (tied.size() > 1) {
    return comparison.is_by_cost
               ? fmt::format("Too close to call: {} do about as much work for the money when {}.", join(tied), when)
               : fmt::format("Too close to call between {} when {}. The quickest takes {}.", join(tied), when, time);
  }
  if (machines.size() == 1) return fmt::format("{} is quickest when {}: {}.", first.name, when, time);
  const Contestant& second = machines[1];
  const std::string sentence =
      comparison.is_by_cost
          ? fmt::format("{} does most work for the money when {}: {} more than {}.", first.name, when,
                        percent(second.standing[when_busy].mean() / first.standing[when_busy].mean() - 1), second.name)
          : fmt::format("{} is quickest when {}: {}, against {} for {}.", first.name, when, time,
                        show_seconds(second.mix[when_busy].mean()), second.name);
  const std::string_view doubt = doubt_of_winner(comparison);
  return sentence + (doubt.empty() ? " It is ahead with every seed and allocation."
                                   : fmt::format(" That is no recommendation: {} could reverse it.", doubt));
}

std::string price_of_winner(const Comparison& comparison) {
  const Contestant& first = comparison.machines[0];
  const Contestant& second = comparison.machines[1];
  const double more_work = first.work_rate / second.work_rate - 1;
  return fmt::format("{} costs {}{}, nodes included, against {} for {}, and does {} {} work.", first.name,
                     show_money(first.comparable_cost.value(), first.currency),
                     comparison.cost_basis == CostBasis::lifetime ? " over its lifetime" : "",
                     show_money(second.comparable_cost.value(), second.currency), second.name,
                     percent(std::abs(more_work)), more_work < 0 ? "less" : "more");
}

void judge_idle_cores(const Comparison& comparison, std::vector<std::string>& verdict) {
  const auto [fewest, most] = std::ranges::minmax_element(comparison.machines, {}, &Contestant::cores);
  const auto are_alike = [](const Scenario& one, const Scenario& other) {
    return one.layout.ranks_per_node == other.layout.ranks_per_node && one.compute_scale == other.compute_scale;
  };
  if (fewest->cores == most->cores || !std::ranges::equal(fewest->scenarios, most->scenarios, are_alike)) return;
  verdict.push_back(
      fmt::format("{} has {} cores a node and {} has {}, but their nodes count as doing the same work; see --ppn and "
                  "--compute-scale.",
                  most->name, most->cores, fewest->name, fewest->cores));
}

/// What is due to the node and the library, and not to the fabric.
void judge_libraries(const Comparison& comparison, std::vector<std::string>& verdict) {
  std::vector<std::string> changes;
  for (const Contestant& machine : comparison.machines) {
    const Sampled& alike = machine.mix[same_library];
    if (alike.times_s.empty()) {
      changes.push_back(machine.name + " cannot run");
    } else if (const double change = alike.mean() / machine.mix[when_busy].mean() - 1;
               std::abs(change) >= least_lead - 1) {
      changes.push_back(
          fmt::format("{} takes {} {} time", machine.name, percent(std::abs(change)), change < 0 ? "less" : "more"));
    }
  }
  if (!changes.empty())
    verdict.push_back(fmt::format("Not all is due to the fabrics: with the node and library of {}, {}.",
                                  comparison.reference, join(changes, ", and ")));
}

}  // namespace

bool is_sure_winner(const Comparison& comparison) {
  const std::vector<Contestant>& machines = comparison.machines;
  const auto is_close = [&](const Contestant& other) {
    return too_close_to_call(machines.front().standing[when_busy], other.standing[when_busy]);
  };
  return std::none_of(machines.begin() + 1, machines.end(), is_close) && doubt_of_winner(comparison).empty();
}

Json judge_robustness(const std::vector<Contestant>& machines, std::vector<std::string>& verdict) {
  if (first_upset(machines, [](const Contestant&, const Contestant&) { return true; }).empty())
    return {{"faster_compute", Json()},
            {"assumed_values", Json()},
            {"assumed_values_opposed", Json()},
            {"assumed_prices", Json()},
            {"ranges", Json()}};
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
  const std::string prices = first_upset(machines, [](const Contestant& ahead, const Contestant& behind) {
    return behind.standing[when_busy].mean() * lead_left_by_prices(ahead, behind) <= ahead.standing[when_busy].mean();
  });
  if (std::ranges::any_of(machines, [](const Contestant& one) { return !one.price_doubts.empty(); }))
    verdict.push_back(
        fmt::format("With each assumed price and wattage {:g}% off, {}.", 100 * assumed_change, outcome(prices)));
  const std::string ranges = first_upset(machines, [](const Contestant& ahead, const Contestant& behind) {
    return lead_despite_ranges(ahead, behind) <= 1;
  });
  std::vector<std::string> real;
  for (const Contestant& machine : machines) {
    if (machine.has_range())
      real.push_back(fmt::format("{} to {} on {}", show_seconds(machine.mix[least_real].mean()),
                                 show_seconds(machine.mix[most_real].mean()), machine.name));
  }
  if (!real.empty())
    verdict.push_back(
        fmt::format("The real times should be {}. At the worst of that, {}.", join(real, ", and "), outcome(ranges)));
  return {{"faster_compute", compute.empty()},
          {"assumed_values", together.empty()},
          {"assumed_values_opposed", opposed.empty()},
          {"assumed_prices", prices.empty()},
          {"ranges", ranges.empty()}};
}

void judge_ranking(const Comparison& comparison, std::vector<std::string>& verdict) {
  const ComparePlan& plan = comparison.plan;
  const std::vector<Contestant>& machines = comparison.machines;
  const Contestant& first = machines.front();
  verdict.push_back(winner_of(comparison));
  if (comparison.is_by_cost && machines.size() > 1) {
    verdict.push_back(price_of_winner(comparison));
    judge_idle_cores(comparison, verdict);
  }
  if (const std::string upset = first_upset(machines, when_idle, when_idle, least_lead); !upset.empty())
    verdict.push_back(fmt::format("On an idle machine, with the same nodes for each job, {}.", upset));
  judge_libraries(comparison, verdict);
  const std::size_t samples = first.mix[when_busy].times_s.size();
  if (samples == 1) {
    verdict.emplace_back("Each time is from one run, so its spread is not known; see --seeds.");
  } else if (plan.has_job_mix() && samples < 20) {
    verdict.push_back(
        fmt::format("The times are from {} moments of the job mix. For a 95th percentile to write into a contract, "
                    "take --seeds 20 or more.",
                    samples));
  }
  for (std::size_t i = 0; i < plan.mix.size(); ++i) {
    const double share = first.workloads[i][when_busy].mean() * plan.share_of(i) / first.mix[when_busy].mean();
    if (plan.shares.empty() && share < 0.02)
      verdict.push_back(fmt::format("{} is only {} of the mix's time, so it hardly counts; see --shares.",
                                    plan.mix[i].workload->info().name, percent(share)));
    if (std::all_of(machines.begin(), machines.end(),
                    [&](const Contestant& machine) { return machine.samples[i].nodes == 1; }))
      verdict.push_back(fmt::format("{} fits on one node, so it says nothing of the networks; see --ppn.",
                                    plan.mix[i].workload->info().name));
  }
  judge_costs(comparison, verdict);
  if (std::any_of(machines.begin(), machines.end(),
                  [&](const Contestant& machine) { return machine.nodes != first.nodes; }))
    verdict.emplace_back(
        "The machines differ in their number of nodes, so the quickest need not do most work; see the throughput.");
}

}  // namespace fabrisim
