#include "tools/studies/compare/ranking.hpp"

#include <numeric>
#include <set>

#include "sim/statistics/quantile.hpp"
#include "sim/text.hpp"
#include "tools/studies/assumed_values.hpp"
#include "tools/studies/compare/compare.hpp"
#include "tools/studies/describe/describe.hpp"

namespace fabrisim {
namespace {

/// No other machine is both cheaper and quicker.
bool is_on_frontier(const Contestant& machine, const std::vector<Contestant>& all) {
  const auto beats = [&](const Contestant& other) {
    const std::pair theirs(other.mix[when_busy].mean(), other.comparable_cost.value_or(HUGE_VAL));
    const std::pair ours(machine.mix[when_busy].mean(), machine.comparable_cost.value_or(HUGE_VAL));
    return theirs != ours && theirs.first <= ours.first && theirs.second <= ours.second;
  };
  return machine.comparable_cost && std::none_of(all.begin(), all.end(), beats);
}

/// Each workload's times count by its factor.
std::array<Sampled, conditions> weigh_mix(const Contestant& machine, const ComparePlan& plan,
                                          const std::vector<double>& factors) {
  std::array<Sampled, conditions> mix;
  std::vector<double> each(plan.mix.size());
  for (std::size_t when = 0; when < conditions; ++when) {
    std::size_t samples = machine.workloads[0][when].times_s.size();
    for (const auto& workload : machine.workloads) samples = std::min(samples, workload[when].times_s.size());
    for (std::size_t sample = 0; sample < samples; ++sample) {
      for (std::size_t i = 0; i < each.size(); ++i) each[i] = factors[i] * machine.workloads[i][when].times_s[sample];
      mix[when].times_s.push_back(time_of_mix(plan, each));
    }
  }
  return mix;
}

/// By workload. A centre sizes its jobs to the nodes that it has bought, so the rest of a last node is not charged.
std::vector<double> nodes_filled(const Contestant& machine) {
  std::vector<double> nodes;
  nodes.reserve(machine.scenarios.size());
  for (const Scenario& scenario : machine.scenarios)
    nodes.push_back(static_cast<double>(scenario.workload->info().ranks) / scenario.layout.ranks_per_node);
  return nodes;
}

CostBasis basis_of(const std::vector<Contestant>& machines) {
  bool prices_nodes = false;
  bool has_lifetimes = true;
  for (const Contestant& machine : machines) {
    const Inventory& inventory = machine.inventory;
    if (!inventory.cost) continue;
    prices_nodes |= std::ranges::any_of(inventory.bill, [](auto& line) { return line.item == "node" && line.price; });
    has_lifetimes &= inventory.lifetime_cost.has_value();
  }
  if (prices_nodes && !is_ranked_by_cost(machines)) return CostBasis::network;
  return has_lifetimes ? CostBasis::lifetime : CostBasis::purchase;
}

std::optional<double> cost_on(CostBasis basis, const Inventory& inventory) {
  if (basis == CostBasis::network) return inventory.network_cost;
  return basis == CostBasis::lifetime ? inventory.lifetime_cost : inventory.cost;
}

void find_price_doubts(Contestant& machine, CostBasis basis) {
  const std::shared_ptr<const System> system = machine.scenarios.front().machine.resolve();
  for (const auto& [key, value] : machine.assumed) {
    if (!is_of_bill(key) || key == "cost.currency" || key == "cost.years") continue;
    const Inventory dearer = inventory_of(*with_dearer(*system, key, 1 + assumed_change).resolve());
    machine.price_doubts[fmt::format("{}={}", key, value)] =
        cost_on(basis, dearer).value() / machine.comparable_cost.value() - 1;
  }
}

}  // namespace

// The geometric mean is the only one whose ranking depends neither on the runs' lengths nor on a reference machine.
double time_of_mix(const ComparePlan& plan, const std::vector<double>& times_s) {
  double mean = plan.shares.empty() ? 0 : 1;
  for (std::size_t i = 0; i < times_s.size(); ++i) {
    mean = plan.shares.empty() ? mean + times_s[i] * plan.share_of(i)
                               : mean * std::pow(std::max(times_s[i], 1e-12), plan.share_of(i));
  }
  return mean;
}

// By the network's cost alone, the cheapest would nearly always win.
bool is_ranked_by_cost(const std::vector<Contestant>& machines) {
  return currencies_of(machines).size() <= 1 && std::ranges::all_of(machines, [](const Contestant& one) {
           return one.inventory.cost && one.inventory.cost > one.inventory.network_cost;
         });
}

void rank_machines(Comparison& comparison) {
  std::vector<Contestant>& machines = comparison.machines;
  const bool has_one_currency = currencies_of(machines).size() <= 1;
  const ComparePlan& plan = comparison.plan;
  comparison.cost_basis = basis_of(machines);
  comparison.is_by_cost = is_ranked_by_cost(machines);
  for (Contestant& machine : machines) {
    if (has_one_currency) machine.comparable_cost = cost_on(comparison.cost_basis, machine.inventory);
    machine.standing = machine.mix = weigh_mix(machine, plan, std::vector<double>(plan.mix.size(), 1));
    const std::array<Sampled, conditions> node_seconds = weigh_mix(machine, plan, nodes_filled(machine));
    machine.work_rate = machine.compute_nodes / std::max(node_seconds[when_busy].mean(), 1e-12);
    if (!comparison.is_by_cost) continue;
    machine.standing = node_seconds;
    for (Sampled& sampled : machine.standing) {
      for (double& each : sampled.times_s) each *= machine.comparable_cost.value() / machine.compute_nodes;
    }
    if (plan.checks_robustness) find_price_doubts(machine, comparison.cost_basis);
  }
  for (Contestant& machine : machines) machine.on_frontier = is_on_frontier(machine, machines);
  std::ranges::stable_sort(machines, {}, [](const Contestant& one) { return one.standing[when_busy].mean(); });
}

double Sampled::mean() const {
  return std::accumulate(times_s.begin(), times_s.end(), 0.0,
                         [&](double sum, double time) { return sum + (time - times_s[0]); }) /
             static_cast<double>(times_s.size()) +
         times_s.at(0);
}
double Sampled::quantile(double share) const { return fabrisim::quantile(times_s, share); }
double Sampled::least() const { return *std::min_element(times_s.begin(), times_s.end()); }
double Sampled::most() const { return *std::max_element(times_s.begin(), times_s.end()); }

std::vector<std::string> currencies_of(const std::vector<Contestant>& machines) {
  std::set<std::string> all;
  for (const Contestant& machine : machines) all.insert(machine.currency);
  all.erase("");
  return {all.begin(), all.end()};
}

std::optional<double> speed_for_cost(const Contestant& machine) {
  const double cost = machine.comparable_cost.value_or(0);
  return cost > 0 && machine.work_rate > 0 ? std::optional(machine.work_rate / cost) : std::nullopt;
}

// All machines meet the same moments and allocations, so what slows both alike says nothing against a lead.
bool too_close_to_call(const Sampled& quicker, const Sampled& slower) {
  return !std::ranges::equal(quicker.times_s, slower.times_s, std::less()) ||
         slower.mean() < least_lead * quicker.mean();
}

std::string show_money(double amount, const std::string& currency) {
  return with_commas(std::llround(amount)) + (currency.empty() ? "" : " " + currency);
}

}  // namespace fabrisim
