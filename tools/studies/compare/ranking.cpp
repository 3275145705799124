#include "tools/studies/compare/ranking.hpp"

#include <numeric>
#include <set>

#include "sim/statistics/quantile.hpp"
#include "sim/text.hpp"
#include "tools/studies/compare/compare.hpp"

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

void weigh_mix(Contestant& machine, const ComparePlan& plan) {
  std::vector<double> each(plan.mix.size());
  for (std::size_t when = 0; when < conditions; ++when) {
    std::size_t samples = machine.workloads[0][when].times_s.size();
    for (const auto& workload : machine.workloads) samples = std::min(samples, workload[when].times_s.size());
    for (std::size_t sample = 0; sample < samples; ++sample) {
      for (std::size_t i = 0; i < each.size(); ++i) each[i] = machine.workloads[i][when].times_s[sample];
      machine.mix[when].times_s.push_back(time_of_mix(plan, each));
    }
  }
  for (std::size_t i = 0; i < each.size(); ++i)
    each[i] = machine.workloads[i][when_busy].mean() * machine.samples[i].nodes;
  machine.work_rate = machine.compute_nodes / std::max(time_of_mix(plan, each), 1e-12);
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
  comparison.counts_lifetime =
      std::ranges::all_of(machines, [](const Contestant& one) { return one.inventory.lifetime_cost.has_value(); });
  comparison.is_by_cost = is_ranked_by_cost(machines);
  for (Contestant& machine : machines) {
    if (has_one_currency)
      machine.comparable_cost = comparison.counts_lifetime ? machine.inventory.lifetime_cost : machine.inventory.cost;
    weigh_mix(machine, comparison.plan);
    machine.standing = machine.mix;
    if (!comparison.is_by_cost) continue;
    const double cost_of_a_second =
        1 / speed_for_cost(machine).value() / std::max(machine.mix[when_busy].mean(), 1e-12);
    for (Sampled& sampled : machine.standing) {
      for (double& time_s : sampled.times_s) time_s *= cost_of_a_second;
    }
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

bool too_close_to_call(const Sampled& quicker, const Sampled& slower) {
  return quicker.most() >= slower.least() || slower.mean() < least_lead * quicker.mean();
}

std::string show_money(double amount, const std::string& currency) {
  return with_commas(std::llround(amount)) + (currency.empty() ? "" : " " + currency);
}

}  // namespace fabrisim
