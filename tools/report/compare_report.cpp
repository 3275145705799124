#include <fmt/format.h>

#include <numeric>

#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/report/compare_verdict.hpp"
#include "tools/report/conclusion.hpp"
#include "tools/report/reports.hpp"
#include "tools/report/table.hpp"

namespace fabrisim {
namespace {

using Machines = std::vector<Contestant>;

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json mean_or_null(const Sampled& sampled) { return sampled.times_s.empty() ? Json() : Json(sampled.mean()); }

Json range_or_null(const Contestant& machine) {
  return machine.has_range() ? Json(Json::array_t{machine.mix[least_real].mean(), machine.mix[most_real].mean()})
                             : Json();
}

bool is_close_to_a_neighbour(const Machines& machines, std::size_t place) {
  const auto is_close_to_next = [&](std::size_t i) {
    return i + 1 < machines.size() &&
           too_close_to_call(machines[i].standing[when_busy], machines[i + 1].standing[when_busy]);
  };
  return is_close_to_next(place) || (place > 0 && is_close_to_next(place - 1));
}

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
  table.row({"workload", "machine", "median", "95%", "idle", ""});
  for (std::size_t i = 0; i < plan.mix.size(); ++i) {
    for (const Contestant& machine : machines) {
      const auto& times = machine.workloads[i];
      const TrialResult& sample = machine.samples[i];
      const std::string& name = plan.mix[i].workload->info().name;
      rows.push_back({{"workload", name},
                      {"weight", plan.mix[i].weight},
                      {"share", plan.shares.empty() ? Json() : Json(plan.share_of(i))},
                      {"machine", machine.name},
                      {"time_s", times[when_busy].mean()},
                      {"median_s", times[when_busy].quantile(0.5)},
                      {"p95_s", times[when_busy].quantile(0.95)},
                      {"same_library_s", mean_or_null(times[same_library])},
                      {"spread", times[when_busy].spread()},
                      {"idle_s", times[when_idle].mean()},
                      {"nodes", sample.nodes},
                      {"ppn", sample.ranks_per_node},
                      {"copies", sample.copies},
                      {"compute_share", sample.computing()}});
      const std::optional<double>& mfu = machine.mfu[i];
      if (mfu) rows.back()["mfu"] = *mfu;
      table.row({&machine == machines.data() ? name : "", machine.name, show_seconds(times[when_busy].quantile(0.5)),
                 show_seconds(times[when_busy].quantile(0.95)), show_seconds(times[when_idle].mean()),
                 fmt::format("{}{} at {} a node{}", mfu ? "MFU " + percent(*mfu) + "; " : "",
                             counted(sample.nodes, "node"), sample.ranks_per_node,
                             sample.copies > 0 ? fmt::format(", beside {} of itself", sample.copies) : "")});
    }
  }
  report.data["workloads"] = rows;
  report.text += table.section("By workload");
}

}  // namespace

Report report_of(const Comparison& comparison) {
  const ComparePlan& plan = comparison.plan;
  const Machines& machines = comparison.machines;
  std::optional<double> best_value;
  for (const Contestant& machine : machines) best_value = std::max(best_value, speed_for_cost(machine));
  const double most_work = std::ranges::max_element(machines, {}, &Contestant::work_rate)->work_rate;
  Json::array_t rows;
  Json::array_t assumptions;
  Json::array_t variants;
  const auto basis = static_cast<std::size_t>(comparison.cost_basis);
  const bool compares_costs = std::ranges::any_of(machines, [](auto& one) { return one.comparable_cost.has_value(); });
  const char* const cost_name = compares_costs ? std::array{"network cost", "cost", "lifetime cost"}.at(basis) : "cost";
  Table table("lrrrrrrrrrrl");
  table.row(
      {"machine", "time", "spread", "idle", "work", "switches", "NICs", "cables", cost_name, "work/cost", "power", ""});
  for (std::size_t i = 0; i < machines.size(); ++i) {
    const Contestant& machine = machines[i];
    const Inventory& inventory = machine.inventory;
    const Sampled& time = machine.mix[when_busy];
    const std::int64_t cables = std::accumulate(inventory.cables.begin(), inventory.cables.end(), std::int64_t{0});
    const bool is_close = is_close_to_a_neighbour(machines, i);
    const std::optional<double> speed = speed_for_cost(machine);
    const double value = speed.value_or(0) / best_value.value_or(1);
    const std::optional<double> cost = compares_costs ? machine.comparable_cost : inventory.cost;
    rows.push_back({{"machine", machine.name},
                    {"topology", machine.topology},
                    {"time_s", time.mean()},
                    {"range_s", range_or_null(machine)},
                    {"spread", time.spread()},
                    {"idle_s", machine.mix[when_idle].mean()},
                    {"same_library_s", mean_or_null(machine.mix[same_library])},
                    {"throughput", machine.work_rate / most_work},
                    {"nodes", machine.nodes},
                    {"switches", machine.switches},
                    {"nics", machine.nics},
                    {"cables", cables},
                    {"cost", inventory.cost},
                    {"network_cost", inventory.network_cost},
                    {"lifetime_cost", inventory.lifetime_cost},
                    {"compared_cost", machine.comparable_cost},
                    {"power_w", inventory.power},
                    {"performance_per_cost", speed ? Json(value) : Json()},
                    {"too_close_to_call", is_close},
                    {"on_frontier", machine.on_frontier},
                    {"currency", text_or_null(machine.currency)},
                    {"cost_source", text_or_null(machine.cost_source)}});
    if (machine.mfu.size() == 1 && machine.mfu[0]) rows.back()["mfu"] = *machine.mfu[0];
    table.row({machine.name, show_seconds(time.mean()), percent(time.spread()),
               show_seconds(machine.mix[when_idle].mean()), fmt::format("{:.2f}", machine.work_rate / most_work),
               with_commas(machine.switches), with_commas(machine.nics), with_commas(cables),
               cost ? show_money(*cost, machine.currency) : "missing", speed ? fmt::format("{:.2f}", value) : "",
               inventory.power ? fmt::format("{:.1f} kW", *inventory.power / 1e3) : "",
               is_close ? "too close to call" : ""});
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
  Report report{
      {{"busy", plan.is_busy()},
       {"seeds", plan.seeds},
       {"allocations", plan.allocations()},
       {"job_mix", plan.has_job_mix()},
       {"ranked_by", comparison.is_by_cost ? "cost of work" : "time"},
       {"cost_basis", compares_costs ? Json(std::array{"network", "purchase", "lifetime"}.at(basis)) : Json()},
       {"cached", comparison.cached},
       {"currency", currencies.size() == 1 ? Json(currencies[0]) : Json()},
       {"rows", rows}},
      table.text() + sources_of_prices(machines)};
  add_workloads(report, plan, machines);
  std::vector<std::string> verdict;
  judge_ranking(comparison, verdict);
  report.data["recommended"] = is_sure_winner(comparison) ? Json(machines.front().name) : Json();
  if (plan.checks_robustness && machines.size() > 1)
    report.data["ranking_survives"] = judge_robustness(machines, verdict);
  report.data.update({{"variants", variants}, {"assumed", assumptions}});
  conclude(report, comparison, verdict);
  return report;
}

}  // namespace fabrisim
