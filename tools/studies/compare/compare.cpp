#include "tools/studies/compare/compare.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <numeric>
#include <set>

#include "models/placement/allocation.hpp"
#include "mpi_replay/scenario/training_figures.hpp"
#include "mpi_replay/workloads/training/training.hpp"
#include "sim/error.hpp"
#include "sim/settings/settings_yaml.hpp"
#include "sim/text.hpp"
#include "tools/studies/assumed_values.hpp"
#include "tools/studies/describe/describe.hpp"
#include "tools/studies/trials.hpp"

namespace fabrisim {
namespace {

std::string source_of_prices(const Settings& settings) {
  std::map<std::string, std::vector<std::string>> keys_by_source;
  for (const auto& [key, setting] : settings.values()) {
    if (!key.starts_with("cost.") || key == "cost.currency") continue;
    const std::string origin = std::filesystem::path(setting.place.substr(0, setting.place.rfind(':'))).filename();
    keys_by_source[setting.basis.empty() ? fmt::format("given in {} without a source", origin) : setting.basis]
        .push_back(key);
  }
  std::vector<std::string> parts;
  parts.reserve(keys_by_source.size());
  for (const auto& [source, keys] : keys_by_source)
    parts.push_back(keys_by_source.size() == 1 ? source : fmt::format("{} ({})", source, join(keys)));
  return join(parts, "; ");
}

Contestant contestant_of(const System& system) {
  const Wiring& wiring = system.machine.wiring();
  Contestant machine{system.machine.name,
                     system.machine.topology->shape(),
                     wiring.nodes(),
                     wiring.switches(),
                     wiring.nics(),
                     inventory_of(system),
                     {},
                     {},
                     {},
                     {}};
  for (const auto* const keys : {&machine.inventory.assumed, &machine.inventory.defaulted}) {
    for (const std::string& key : *keys)
      machine.assumed.emplace_back(key, join(system.settings.values().at(key).words));
  }
  std::sort(machine.assumed.begin(), machine.assumed.end());
  machine.file = write_yaml(system.settings);
  if (machine.inventory.cost) {
    machine.currency = system.machine.prices.currency;
    machine.cost_source = source_of_prices(system.settings);
  }
  return machine;
}

struct Sample {
  std::size_t machine;
  std::size_t workload;
  Circumstances when;
};

/// All the runs of a comparison, and what each is a sample of.
struct Contest {
  std::vector<Scenario> trials;
  std::vector<Sample> samples;

  Scenario& add(const Scenario& scenario, Sample sample) {
    samples.push_back(sample);
    return trials.emplace_back(scenario);
  }

  void add_trials(const ComparePlan& plan, const Contestant& machine, std::size_t index, std::size_t workload) {
    const std::size_t first = trials.size();
    for (const Circumstances when : {when_busy, when_idle}) {
      if (when == when_busy && !plan.is_busy()) continue;
      for (const std::string& allocation : when == when_busy ? plan.busy_allocations : plan.idle_allocations) {
        for (std::uint32_t more = 0; more < plan.seeds; ++more) {
          Scenario& scenario = add(machine.scenarios[workload], {index, workload, when});
          scenario.layout.allocation = allocation;
          scenario.seed += more;
          scenario.copies = when == when_busy ? plan.copies.value_or(~std::uint32_t{0}) : 0;
          scenario.keeps_partitions = true;
        }
      }
    }
    if (!plan.checks_robustness) return;
    const Scenario usual = trials[first];
    add(usual, {index, workload, faster_compute}).compute_scale *= faster_compute_scale;
    for (const Circumstances when : {assumed_worse, assumed_better}) {
      const double factor = when == assumed_worse ? 1 + assumed_change : 1 - assumed_change;
      add(usual, {index, workload, when}).machine = with_assumed_values(*usual.machine.resolve(), {factor, factor});
    }
  }
};

void check_plan(const ComparePlan& plan) {
  const auto weighs = [](const MixEntry& entry) { return entry.weight > 0; };
  const auto is_valid = [](const MixEntry& entry) { return entry.workload && entry.weight >= 0; };
  if (!std::all_of(plan.mix.begin(), plan.mix.end(), is_valid) ||
      std::none_of(plan.mix.begin(), plan.mix.end(), weighs))
    throw InputError("--weights needs a value for each of the {}, and not all 0",
                     counted(std::ssize(plan.mix), "workload"));
  if (plan.seeds == 0) throw InputError("--seeds must be at least 1");
  if (plan.seeds > 1000) throw InputError("--seeds: past the limit of 1,000");
  for (const auto* const policies : {&plan.busy_allocations, &plan.idle_allocations}) {
    if (policies->empty()) throw InputError("--allocation needs at least one value");
    for (const std::string& policy : *policies) {
      if (!is_allocation_policy(policy))
        throw InputError("--allocation: '{}' is not one of: first, random, spread", policy);
    }
  }
}

/// From the widest to the narrowest.
std::array<std::string, 4> scopes_of(std::size_t workload, const std::string& machine) {
  return {"", std::to_string(workload + 1), machine, fmt::format("{}@{}", workload + 1, machine)};
}

template <class Value>
Value value_for(const Scoped<Value>& values, std::size_t workload, const std::string& machine, Value otherwise) {
  for (const std::string& scope : scopes_of(workload, machine)) {
    if (values.contains(scope)) otherwise = values.at(scope);
  }
  return otherwise;
}

void refuse_unknown_scopes(const ComparePlan& plan, const std::vector<Contestant>& machines) {
  std::set<std::string> known;
  for (const Contestant& machine : machines) {
    for (std::size_t workload = 0; workload < plan.mix.size(); ++workload) {
      for (const std::string& scope : scopes_of(workload, machine.name)) known.insert(scope);
    }
  }
  const auto check = [&](std::string_view option, const auto& values) {
    for (const auto& [scope, value] : values) {
      if (!known.contains(scope))
        throw InputError("{}: '{}' is not a machine's name, a workload's number from 1, or NUMBER@MACHINE", option,
                         scope);
    }
  };
  check("--ppn", plan.ranks_per_node);
  check("--compute-scale", plan.compute_scale);
}

/// Each with its scenarios, but with no times yet.
std::vector<Contestant> contestants_of(const std::vector<MachineConfig>& configs, const ComparePlan& plan,
                                       const Execution& execution) {
  std::vector<Contestant> machines;
  std::vector<std::uint32_t> on_gpus;
  std::uint32_t cores = ~std::uint32_t{0};
  for (const MachineConfig& config : configs) {
    const std::shared_ptr<const System> system = config.resolve();
    const Machine& machine = system->machine;
    if (std::any_of(machines.begin(), machines.end(), [&](const auto& other) { return other.name == machine.name; }))
      throw InputError("two machines are named {}; give each a `name` of its own", machine.name);
    if (machine.wiring().nodes() > 2048 && !plan.copies)
      execution.warn(fmt::format("filling the {} of {} with copies may take long; --copies or --idle is quicker",
                                 counted(machine.wiring().nodes(), "node"), machine.name));
    machines.push_back(contestant_of(*system));
    on_gpus.push_back(default_ranks_per_node(machine, true));
    cores = std::min(cores, machine.node.cores);
  }
  for (std::size_t index = 0; index < machines.size(); ++index) {
    Contestant& machine = machines[index];
    machine.workloads.resize(plan.mix.size());
    for (std::size_t i = 0; i < plan.mix.size(); ++i) {
      const WorkloadInfo& info = plan.mix[i].workload->info();
      const std::uint32_t on_cores =
          info.recorded_ranks_per_node == 0 ? cores : std::min(info.recorded_ranks_per_node, cores);
      const bool has_gpus = plan.buffers == Buffers::gpu || info.needs_gpus;
      const std::uint32_t ppn = value_for(plan.ranks_per_node, i, machine.name, has_gpus ? on_gpus[index] : on_cores);
      if (ppn == 0) throw InputError("--ppn must be at least 1");
      machine.scenarios.push_back({.machine = configs[index],
                                   .workload = plan.mix[i].workload,
                                   .layout = {ppn},
                                   .buffers = plan.buffers,
                                   .seed = plan.seed,
                                   .compute_scale = value_for(plan.compute_scale, i, machine.name, 1.0),
                                   .allow_incomplete = plan.allow_incomplete});
    }
  }
  refuse_unknown_scopes(plan, machines);
  return machines;
}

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
  for (std::size_t workload = 0; workload < plan.mix.size(); ++workload) {
    auto& own = machine.workloads[workload];
    if (!plan.is_busy()) own[when_busy] = own[when_idle];
    std::optional<double>& mfu = machine.mfu.emplace_back();
    if (as_training(*plan.mix[workload].workload) != nullptr)
      mfu = mfu_of(place(machine.scenarios[workload]), from_seconds(own[when_busy].mean()));
    for (std::size_t when = 0; when < conditions; ++when) {
      std::vector<double>& sums = machine.mix[when].times_s;
      sums.resize(own[when].times_s.size());
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += own[when].times_s[i] * plan.share_of(workload);
    }
  }
}

}  // namespace

double ComparePlan::share_of(std::size_t workload) const {
  return mix[workload].weight / std::accumulate(mix.begin(), mix.end(), 0.0,
                                                [](double sum, const MixEntry& entry) { return sum + entry.weight; });
}

double Sampled::mean() const {
  return std::accumulate(times_s.begin(), times_s.end(), 0.0,
                         [&](double sum, double time) { return sum + (time - times_s[0]); }) /
             static_cast<double>(times_s.size()) +
         times_s.at(0);
}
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
  return cost > 0 && machine.mix[when_busy].mean() > 0 ? std::optional(1 / machine.mix[when_busy].mean() / cost)
                                                       : std::nullopt;
}

bool too_close_to_call(const Sampled& quicker, const Sampled& slower) {
  return quicker.most() >= slower.least() || slower.mean() < least_lead * quicker.mean();
}

Comparison compare(const std::vector<MachineConfig>& machines, const ComparePlan& plan, const Execution& execution) {
  if (machines.empty() || plan.mix.empty())
    throw InputError("give workloads and machines, as in: compare fft:ranks=64 --on a.yaml --on b.yaml");
  check_plan(plan);
  Comparison comparison{
      {Scenario{MachineConfig(machines.front().data())}}, plan, contestants_of(machines, plan, execution)};
  Contest contest;
  for (std::size_t index = 0; index < machines.size(); ++index) {
    for (std::size_t workload = 0; workload < plan.mix.size(); ++workload) {
      // A job that does not fit one machine shows before the others have been run.
      require_trainable(place(comparison.machines[index].scenarios[workload]));
      contest.add_trials(plan, comparison.machines[index], index, workload);
    }
  }
  std::vector<TrialResult> runs = run_trials(contest.trials, execution);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const auto [index, workload, when] = contest.samples[i];
    Contestant& machine = comparison.machines[index];
    TrialResult& run = runs[i];
    run.why = fmt::format("{} on {}: {}", plan.mix[workload].workload->info().name, machine.name, run.why);
    machine.workloads[workload][when].times_s.push_back(to_seconds(run.required().time));
    if (machine.samples.size() == workload) machine.samples.push_back(run);
    if (when > when_idle) run.warnings.clear();
  }
  const bool has_one_currency = currencies_of(comparison.machines).size() <= 1;
  for (Contestant& machine : comparison.machines) {
    if (has_one_currency) machine.comparable_cost = machine.inventory.cost;
    weigh_mix(machine, plan);
  }
  for (Contestant& machine : comparison.machines) machine.on_frontier = is_on_frontier(machine, comparison.machines);
  std::stable_sort(comparison.machines.begin(), comparison.machines.end(),
                   [](auto& a, auto& b) { return a.mix[when_busy].mean() < b.mix[when_busy].mean(); });
  comparison.approximations = sum_up(runs, execution);
  return comparison;
}

std::string show_money(double amount, const std::string& currency) {
  return with_commas(std::llround(amount)) + (currency.empty() ? "" : " " + currency);
}

}  // namespace fabrisim
