#include "tools/report/compare_report.hpp"

#include <fmt/core.h>

#include <numeric>

#include "sim/quantity.hpp"
#include "sim/text.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

using Machines = std::vector<Contestant>;

std::string shown_s(double seconds) { return show(from_seconds(seconds)); }

std::optional<double> speed_for_cost(const Contestant& machine) {
  const double cost = machine.description.cost.value_or(0);
  return cost > 0 && machine.mix[when_busy].mean() > 0 ? std::optional(1 / machine.mix[when_busy].mean() / cost)
                                                       : std::nullopt;
}

/// No other machine is both cheaper and quicker.
bool is_on_frontier(const Contestant& machine, const Machines& all) {
  const auto beats = [&](const Contestant& other) {
    const std::pair theirs(other.mix[when_busy].mean(), other.description.cost.value_or(HUGE_VAL));
    const std::pair ours(machine.mix[when_busy].mean(), machine.description.cost.value_or(HUGE_VAL));
    return theirs != ours && theirs.first <= ours.first && theirs.second <= ours.second;
  };
  return machine.description.cost && std::none_of(all.begin(), all.end(), beats);
}

/// Of the neighbours in the ranking that could be told apart, the first pair that changes places.
std::string first_upset(const Machines& machines, Circumstances of_quicker, Circumstances of_slower,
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

Object judge_robustness(const Machines& machines, std::vector<std::string>& verdict) {
  if (too_close_to_call(machines.front().mix[when_busy], machines.back().mix[when_busy]))
    return {{"faster_compute", Value()}, {"assumed_values", Value()}, {"assumed_values_opposed", Value()}};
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

void judge_ranking(const ComparePlan& plan, const Machines& machines, std::vector<std::string>& verdict) {
  const Contestant& first = machines.front();
  const std::string when = plan.copies == 0 ? "idle" : "busy";
  std::vector<std::string> tied;
  for (const Contestant& machine : machines) {
    if (&machine == &first || too_close_to_call(first.mix[when_busy], machine.mix[when_busy]))
      tied.push_back(machine.name);
  }
  if (tied.size() > 1) {
    verdict.push_back(fmt::format("Too close to call: {} take about {} when {}.", join(tied),
                                  shown_s(first.mix[when_busy].mean()), when));
  } else {
    verdict.push_back(fmt::format(
        "{} is quickest when {}: {}{}.", first.name, when, shown_s(first.mix[when_busy].mean()),
        machines.size() == 1
            ? ""
            : fmt::format(", against {} for {}", shown_s(machines[1].mix[when_busy].mean()), machines[1].name)));
  }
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
  std::vector<std::string> unpriced;
  for (const Contestant& machine : machines) {
    if (!machine.description.cost) unpriced.push_back(machine.name);
  }
  const auto best = std::max_element(machines.begin(), machines.end(),
                                     [](auto& a, auto& b) { return speed_for_cost(a) < speed_for_cost(b); });
  if (machines.size() > unpriced.size() + 1)
    verdict.push_back(fmt::format("{} gives most speed for the cost of its network{}.", best->name,
                                  unpriced.empty() ? "" : ", of those with prices"));
  if (!unpriced.empty()) verdict.push_back(fmt::format("Prices are missing for {}.", join(unpriced)));
  if (std::any_of(machines.begin(), machines.end(),
                  [&](const Contestant& machine) { return machine.nodes != first.nodes; }))
    verdict.emplace_back("The machines differ in their number of nodes, so their costs buy different capacities.");
}

void add_workloads(Report& report, const ComparePlan& plan, const Machines& machines) {
  Value::List rows;
  Table table("llrrrl");
  table.row({"workload", "machine", "time", "spread", "idle", ""});
  for (std::size_t i = 0; i < plan.mix.size(); ++i) {
    for (const Contestant& machine : machines) {
      const auto& times = machine.workloads[i];
      const TrialResult& sample = machine.samples[i];
      const std::string& name = plan.mix[i].workload->info().name;
      rows.emplace_back(Object{{"workload", name},
                               {"weight", plan.mix[i].weight},
                               {"machine", machine.name},
                               {"time_s", times[when_busy].mean()},
                               {"spread", times[when_busy].spread()},
                               {"idle_s", times[when_idle].mean()},
                               {"nodes", sample.nodes},
                               {"ppn", sample.ranks_per_node},
                               {"copies", sample.copies},
                               {"compute_share", sample.computing}});
      table.row({&machine == machines.data() ? name : "", machine.name, shown_s(times[when_busy].mean()),
                 percent(times[when_busy].spread()), shown_s(times[when_idle].mean()),
                 fmt::format("{} at {} a node, beside {} of itself", counted(sample.nodes, "node"),
                             sample.ranks_per_node, sample.copies)});
    }
  }
  report.data.push_back({"workloads", rows});
  report.text += table.section("By workload");
}

}  // namespace

Report report_comparison(const ComparePlan& plan, const Comparison& comparison, std::vector<std::string>& verdict) {
  const Machines& machines = comparison.machines;
  std::optional<double> best_value;
  for (const Contestant& machine : machines) best_value = std::max(best_value, speed_for_cost(machine));
  Value::List rows;
  Value::List assumptions;
  Value::List variants;
  Table table("lrrrrrrrrrl");
  table.row({"machine", "time", "spread", "idle", "switches", "NICs", "cables", "cost", "speed/cost", "power", ""});
  for (std::size_t i = 0; i < machines.size(); ++i) {
    const Contestant& machine = machines[i];
    const Description& parts = machine.description;
    const Sampled& time = machine.mix[when_busy];
    const std::int64_t cables = std::accumulate(parts.cables.begin(), parts.cables.end(), std::int64_t{0});
    const bool is_close = (i > 0 && too_close_to_call(machines[i - 1].mix[when_busy], time)) ||
                          (i + 1 < machines.size() && too_close_to_call(time, machines[i + 1].mix[when_busy]));
    const auto value = speed_for_cost(machine) ? std::optional(*speed_for_cost(machine) / *best_value) : std::nullopt;
    rows.emplace_back(Object{{"machine", machine.name},
                             {"topology", machine.topology},
                             {"time_s", time.mean()},
                             {"spread", time.spread()},
                             {"idle_s", machine.mix[when_idle].mean()},
                             {"nodes", machine.nodes},
                             {"switches", machine.switches},
                             {"nics", machine.nics},
                             {"cables", cables},
                             {"cost", parts.cost},
                             {"power_w", parts.power},
                             {"performance_per_cost", value},
                             {"too_close_to_call", is_close},
                             {"on_frontier", is_on_frontier(machine, machines)}});
    table.row({machine.name, shown_s(time.mean()), percent(time.spread()), shown_s(machine.mix[when_idle].mean()),
               with_commas(machine.switches), with_commas(machine.nics), with_commas(cables),
               parts.cost ? with_commas(std::llround(*parts.cost)) : "missing",
               value ? fmt::format("{:.2f}", *value) : "",
               parts.power ? fmt::format("{:.1f} kW", *parts.power / 1e3) : "", is_close ? "too close to call" : ""});
    for (const auto& [key, text] : machine.assumed)
      assumptions.emplace_back(Object{{"machine", machine.name}, {"key", key}, {"value", text}});
    if (!plan.checks_robustness) continue;
    variants.emplace_back(Object{{"machine", machine.name},
                                 {"as_given_s", time.times_s.front()},
                                 {"faster_compute_s", machine.mix[faster_compute].mean()},
                                 {"assumed_worse_s", machine.mix[assumed_worse].mean()},
                                 {"assumed_better_s", machine.mix[assumed_better].mean()}});
  }
  Report report{{{"busy", plan.copies > 0}, {"seeds", plan.seeds}, {"rows", rows}}, table.text()};
  add_workloads(report, plan, machines);
  judge_ranking(plan, machines, verdict);
  if (plan.checks_robustness && machines.size() > 1)
    report.data.push_back({"ranking_survives", judge_robustness(machines, verdict)});
  report.data.insert(report.data.end(), {{"variants", variants}, {"assumed", assumptions}});
  return report;
}

}  // namespace fabrisim
