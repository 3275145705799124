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
                      {"compute_share", sample.computing()}});
      const std::optional<double>& mfu = machine.mfu[i];
      if (mfu) rows.back()["mfu"] = *mfu;
      table.row({&machine == machines.data() ? name : "", machine.name, show_seconds(times[when_busy].mean()),
                 percent(times[when_busy].spread()), show_seconds(times[when_idle].mean()),
                 fmt::format("{}{} at {} a node, beside {} of itself", mfu ? "MFU " + percent(*mfu) + "; " : "",
                             counted(sample.nodes, "node"), sample.ranks_per_node, sample.copies)});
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
  Json::array_t rows;
  Json::array_t assumptions;
  Json::array_t variants;
  Table table("lrrrrrrrrrl");
  table.row({"machine", "time", "spread", "idle", "switches", "NICs", "cables", "cost", "speed/cost", "power", ""});
  for (std::size_t i = 0; i < machines.size(); ++i) {
    const Contestant& machine = machines[i];
    const Inventory& inventory = machine.inventory;
    const Sampled& time = machine.mix[when_busy];
    const std::int64_t cables = std::accumulate(inventory.cables.begin(), inventory.cables.end(), std::int64_t{0});
    const bool is_close = (i > 0 && too_close_to_call(machines[i - 1].mix[when_busy], time)) ||
                          (i + 1 < machines.size() && too_close_to_call(time, machines[i + 1].mix[when_busy]));
    const std::optional<double> speed = speed_for_cost(machine);
    const double value = speed.value_or(0) / best_value.value_or(1);
    rows.push_back({{"machine", machine.name},
                    {"topology", machine.topology},
                    {"time_s", time.mean()},
                    {"spread", time.spread()},
                    {"idle_s", machine.mix[when_idle].mean()},
                    {"nodes", machine.nodes},
                    {"switches", machine.switches},
                    {"nics", machine.nics},
                    {"cables", cables},
                    {"cost", inventory.cost},
                    {"power_w", inventory.power},
                    {"performance_per_cost", speed ? Json(value) : Json()},
                    {"too_close_to_call", is_close},
                    {"on_frontier", machine.on_frontier},
                    {"currency", text_or_null(machine.currency)},
                    {"cost_source", text_or_null(machine.cost_source)}});
    if (machine.mfu.size() == 1 && machine.mfu[0]) rows.back()["mfu"] = *machine.mfu[0];
    table.row({machine.name, show_seconds(time.mean()), percent(time.spread()),
               show_seconds(machine.mix[when_idle].mean()), with_commas(machine.switches), with_commas(machine.nics),
               with_commas(cables), inventory.cost ? show_money(*inventory.cost, machine.currency) : "missing",
               speed ? fmt::format("{:.2f}", value) : "",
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
  Report report{{{"busy", plan.is_busy()},
                 {"seeds", plan.seeds},
                 {"allocations", plan.is_busy() ? plan.busy_allocations : plan.idle_allocations},
                 {"currency", currencies.size() == 1 ? Json(currencies[0]) : Json()},
                 {"rows", rows}},
                table.text() + sources_of_prices(machines)};
  add_workloads(report, plan, machines);
  std::vector<std::string> verdict;
  judge_ranking(plan, machines, verdict);
  report.data["recommended"] = is_sure_winner(plan, machines) ? Json(machines.front().name) : Json();
  if (plan.checks_robustness && machines.size() > 1)
    report.data["ranking_survives"] = judge_robustness(machines, verdict);
  report.data.update({{"variants", variants}, {"assumed", assumptions}});
  conclude(report, comparison, verdict);
  return report;
}

}  // namespace fabrisim
