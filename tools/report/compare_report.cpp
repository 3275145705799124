#include "tools/report/compare_report.hpp"

#include <fmt/format.h>

#include <numeric>

#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/compare_verdict.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

using Machines = std::vector<Contestant>;

/// No other machine is both cheaper and quicker.
bool is_on_frontier(const Contestant& machine, const Machines& all) {
  const auto beats = [&](const Contestant& other) {
    const std::pair theirs(other.mix[when_busy].mean(), other.comparable_cost.value_or(HUGE_VAL));
    const std::pair ours(machine.mix[when_busy].mean(), machine.comparable_cost.value_or(HUGE_VAL));
    return theirs != ours && theirs.first <= ours.first && theirs.second <= ours.second;
  };
  return machine.comparable_cost && std::none_of(all.begin(), all.end(), beats);
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

std::string sources_of_prices(const Machines& machines) {
  std::map<std::string, std::vector<std::string>> by_source;
  for (const Contestant& machine : machines) {
    if (machine.inventory.cost) by_source[machine.cost_source].push_back(machine.name);
  }
  std::vector<std::string> lines;
  lines.reserve(by_source.size());
  for (const auto& [source, names] : by_source) lines.push_back(fmt::format("{}: {}", join(names), source));
  return bullets("Prices", lines);
}

void add_workloads(Report& report, const ComparePlan& plan, const Machines& machines) {
  Json::array_t rows;
  Table table("llrrrl");
  table.row({"workload", "machine", "time", "spread", "idle", ""});
  for (std::size_t i = 0; i < plan.mix.size(); ++i) {
    for (const Contestant& machine : machines) {
      const auto& times = machine.workloads[i];
      const TrialResult& sample = machine.samples[i];
      const std::string& name = plan.mix[i].workload->info().name;
      rows.push_back({{"workload", name},
                      {"weight", plan.mix[i].weight},
                      {"machine", machine.name},
                      {"time_s", times[when_busy].mean()},
                      {"spread", times[when_busy].spread()},
                      {"idle_s", times[when_idle].mean()},
                      {"nodes", sample.nodes},
                      {"ppn", sample.ranks_per_node},
                      {"copies", sample.copies},
                      {"compute_share", sample.computing}});
      table.row({&machine == machines.data() ? name : "", machine.name, show_seconds(times[when_busy].mean()),
                 percent(times[when_busy].spread()), show_seconds(times[when_idle].mean()),
                 fmt::format("{} at {} a node, beside {} of itself", counted(sample.nodes, "node"),
                             sample.ranks_per_node, sample.copies)});
    }
  }
  report.data["workloads"] = rows;
  report.text += table.section("By workload");
}

}  // namespace

std::string show_money(double amount, const std::string& currency) {
  return with_commas(std::llround(amount)) + (currency.empty() ? "" : " " + currency);
}

Report report_comparison(const ComparePlan& plan, const Comparison& comparison, std::vector<std::string>& verdict) {
  const Machines& machines = comparison.machines;
  std::optional<double> best_value;
  for (const Contestant& machine : machines) best_value = std::max(best_value, speed_for_cost(machine));
  Json::array_t rows;
  Json::array_t assumptions;
  Json::array_t variants;
  Table table("lrrrrrrrrrl");
  table.row({"machine", "time", "spread", "idle", "switches", "NICs", "cables", "cost", "speed/cost", "power", ""});
  for (std::size_t i = 0; i < machines.size(); ++i) {
    const Contestant& machine = machines[i];
    const Inventory& parts = machine.inventory;
    const Sampled& time = machine.mix[when_busy];
    const std::int64_t cables = std::accumulate(parts.cables.begin(), parts.cables.end(), std::int64_t{0});
    const bool is_close = (i > 0 && too_close_to_call(machines[i - 1].mix[when_busy], time)) ||
                          (i + 1 < machines.size() && too_close_to_call(time, machines[i + 1].mix[when_busy]));
    const auto value = speed_for_cost(machine) ? std::optional(*speed_for_cost(machine) / *best_value) : std::nullopt;
    rows.push_back({{"machine", machine.name},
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
                    {"on_frontier", is_on_frontier(machine, machines)},
                    {"currency", text_or_null(machine.currency)},
                    {"cost_source", text_or_null(machine.cost_source)}});
    table.row({machine.name, show_seconds(time.mean()), percent(time.spread()),
               show_seconds(machine.mix[when_idle].mean()), with_commas(machine.switches), with_commas(machine.nics),
               with_commas(cables), parts.cost ? show_money(*parts.cost, machine.currency) : "missing",
               value ? fmt::format("{:.2f}", *value) : "",
               parts.power ? fmt::format("{:.1f} kW", *parts.power / 1e3) : "", is_close ? "too close to call" : ""});
    for (const auto& [key, text] : machine.assumed)
      assumptions.push_back({{"machine", machine.name}, {"key", key}, {"value", text}});
    if (!plan.checks_robustness) continue;
    variants.push_back({{"machine", machine.name},
                        {"as_given_s", time.times_s.front()},
                        {"faster_compute_s", machine.mix[faster_compute].mean()},
                        {"assumed_worse_s", machine.mix[assumed_worse].mean()},
                        {"assumed_better_s", machine.mix[assumed_better].mean()}});
  }
  const std::vector<std::string> currencies = currencies_of(machines);
  Report report{{{"busy", plan.copies > 0},
                 {"seeds", plan.seeds},
                 {"allocations", plan.copies > 0 ? plan.busy_allocations : plan.idle_allocations},
                 {"currency", currencies.size() == 1 ? Json(currencies[0]) : Json()},
                 {"rows", rows}},
                table.text() + sources_of_prices(machines)};
  add_workloads(report, plan, machines);
  judge_ranking(plan, machines, verdict);
  if (plan.checks_robustness && machines.size() > 1)
    report.data["ranking_survives"] = judge_robustness(machines, verdict);
  report.data.update({{"variants", variants}, {"assumed", assumptions}});
  return report;
}

}  // namespace fabrisim
