#include "tools/studies/compare/compare.hpp"

#include <fmt/format.h>

#include <cmath>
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
#include "tools/studies/compare/contest.hpp"
#include "tools/studies/compare/ranking.hpp"
#include "tools/studies/describe/describe.hpp"
#include "tools/studies/point_cache.hpp"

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
  for (const auto& [key, setting] : system.settings.values()) {
    if (is_in_doubt(setting) && key != "name" && key != "about") machine.assumed.emplace_back(key, join(setting.words));
  }
  if (const auto& accuracy = system.machine.accuracy)
    machine.measured_as = fmt::format("{} with {}", accuracy->of, system.library.name);
  machine.compute_nodes = wiring.nodes() - system.storage.nodes;
  machine.cores = system.machine.node.cores;
  machine.file = write_yaml(system.settings);
  if (machine.inventory.cost) {
    machine.currency = system.machine.prices.currency;
    machine.cost_source = source_of_prices(system.settings);
  }
  return machine;
}

void check_plan(const ComparePlan& plan) {
  const auto weighs = [](const MixEntry& entry) { return entry.weight > 0; };
  const auto is_valid = [](const MixEntry& entry) { return entry.workload && entry.weight >= 0; };
  if (!std::all_of(plan.mix.begin(), plan.mix.end(), is_valid) ||
      std::none_of(plan.mix.begin(), plan.mix.end(), weighs))
    throw InputError("--weights needs a value for each of the {}, and not all 0",
                     counted(std::ssize(plan.mix), "workload"));
  if (plan.seeds == 0) throw InputError("--seeds must be at least 1");
  if (plan.seeds > 1000) throw InputError("--seeds: past the limit of 1,000");
  const auto is_negative = [](double share) { return !(share >= 0); };
  if (!plan.shares.empty() && (plan.shares.size() != plan.mix.size() || std::ranges::any_of(plan.shares, is_negative) ||
                               std::ranges::max(plan.shares) == 0))
    throw InputError("--shares needs a value for each of the {}, and not all 0",
                     counted(std::ssize(plan.mix), "workload"));
  if (plan.copies && plan.job_log) throw InputError("--jobs fills the machine; leave out --idle and --copies");
  if (!plan.is_busy() && (!plan.neighbours.empty() || plan.background > 0))
    throw InputError("--with and --background make the machine busy; leave out --idle");
  if (plan.allocations().empty()) throw InputError("--allocation needs at least one value");
  for (const std::string& policy : plan.allocations()) {
    if (!is_allocation_policy(policy))
      throw InputError("--allocation: '{}' is not one of: first, random, spread", policy);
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

/// The machine with the shorter life would seem the cheaper.
void require_one_lifetime(const std::map<double, std::string>& machine_by_years) {
  if (machine_by_years.size() < 2) return;
  const auto& [shortest, one] = *machine_by_years.begin();
  const auto& [longest, other] = *machine_by_years.rbegin();
  throw InputError("{} is costed over {:g} years and {} over {:g}; give all one period, as with --set cost.years={:g}",
                   one, shortest, other, longest, longest);
}

/// Each with its scenarios, but with no times yet.
std::vector<Contestant> contestants_of(const std::vector<MachineConfig>& configs, const ComparePlan& plan) {
  std::vector<Contestant> machines;
  // NCCL runs only on GPUs, and all machines have to run the same job.
  Buffers buffers = plan.buffers;
  std::vector<std::uint32_t> on_gpus;
  std::map<double, std::string> machine_by_years;
  std::vector<double> injection_bytes_per_s;
  for (const MachineConfig& config : configs) {
    const std::shared_ptr<const System> system = config.resolve();
    const Machine& machine = system->machine;
    if (std::any_of(machines.begin(), machines.end(), [&](const auto& other) { return other.name == machine.name; }))
      throw InputError("two machines are named {}; give each a `name` of its own", machine.name);
    if (system->library.ccl && buffers == Buffers::unstated) buffers = Buffers::gpu;
    machines.push_back(contestant_of(*system));
    on_gpus.push_back(default_ranks_per_node(machine, true));
    injection_bytes_per_s.push_back(machine.wiring().nics_of(0) * machine.links[host_links].bandwidth.bytes_per_s);
    if (machines.back().inventory.lifetime_cost)
      machine_by_years.emplace(machine.upkeep.years.value_or(0), machine.name);
  }
  require_one_lifetime(machine_by_years);
  for (std::size_t index = 0; index < machines.size(); ++index) {
    Contestant& machine = machines[index];
    machine.workloads.resize(plan.mix.size());
    // Cores that are paid for have to work, and a faster NIC must not bring more traffic of its own.
    const std::uint32_t cores =
        is_ranked_by_cost(machines) ? machine.cores : std::ranges::min(machines, {}, &Contestant::cores).cores;
    const double background = plan.background * std::ranges::min(injection_bytes_per_s) / injection_bytes_per_s[index];
    for (std::size_t i = 0; i < plan.mix.size(); ++i) {
      const WorkloadInfo& info = plan.mix[i].workload->info();
      const std::uint32_t on_cores =
          info.recorded_ranks_per_node == 0 ? cores : std::min(info.recorded_ranks_per_node, cores);
      const bool has_gpus = buffers == Buffers::gpu || info.needs_gpus;
      const std::uint32_t ppn = value_for(plan.ranks_per_node, i, machine.name, has_gpus ? on_gpus[index] : on_cores);
      if (ppn == 0) throw InputError("--ppn must be at least 1");
      machine.scenarios.push_back({.machine = configs[index],
                                   .workload = plan.mix[i].workload,
                                   .layout = {ppn},
                                   .buffers = buffers,
                                   .seed = plan.seed,
                                   .compute_scale = value_for(plan.compute_scale, i, machine.name, 1.0),
                                   .allow_incomplete = plan.allow_incomplete});
      machine.scenarios.back().background = background;
    }
  }
  refuse_unknown_scopes(plan, machines);
  return machines;
}

/// Checks the plan, and that each job fits each machine, before anything is run.
Comparison begin_comparison(const std::vector<MachineConfig>& machines, const ComparePlan& plan) {
  if (machines.empty() || plan.mix.empty())
    throw InputError("give workloads and machines, as in: compare fft:ranks=64 --on a.yaml --on b.yaml");
  check_plan(plan);
  Comparison comparison{{Scenario{MachineConfig(machines.front().data())}}, plan, contestants_of(machines, plan)};
  comparison.reference = comparison.machines.front().name;
  for (const Contestant& machine : comparison.machines) {
    for (const Scenario& scenario : machine.scenarios) require_trainable(place(scenario));
  }
  return comparison;
}

/// So many of the contest's runs, from the `first` on and a `stride` apart.
std::vector<CachedTrial> run_some(const Contest& contest, const PointCache& cache, std::size_t first, std::size_t count,
                                  std::size_t stride, const Execution& execution) {
  return hand_out(
      count, execution,
      [&](std::size_t index, const Execution& own) {
        return cache.run([&] { return contest.trials[first + index * stride]; }, own);
      },
      room_for([&] { return contest.trials.front(); }, execution));
}

PointCache cache_of(const ComparePlan& plan) {
  std::vector<const Workload*> workloads;
  workloads.reserve(plan.mix.size());
  for (const MixEntry& entry : plan.mix) workloads.push_back(entry.workload.get());
  return {plan.cache, workloads};
}

void note_run(Comparison& comparison, Contest::Sample sample, TrialResult& run) {
  Contestant& machine = comparison.machines[sample.machine];
  run.why =
      fmt::format("{} on {}: {}", comparison.plan.mix[sample.workload].workload->info().name, machine.name, run.why);
  auto& times = machine.workloads[sample.workload];
  if (sample.when > when_idle) run.warnings.clear();
  if (sample.when != same_library) {
    times[sample.when].times_s.push_back(to_seconds(run.required().time));
    if (machine.samples.size() == sample.workload) machine.samples.push_back(run);
    if (sample.when != (comparison.plan.is_busy() ? when_busy : when_idle)) return;
    times[least_real].times_s.push_back(to_seconds(run.least_real));
    times[most_real].times_s.push_back(to_seconds(run.most_real));
    return;
  }
  // Another machine's library may not run on this fabric at all.
  times[same_library].times_s.push_back(run.is_done() ? to_seconds(run.time) : std::nan(""));
  run = {};
}

void tell_first_ranking(const Comparison& comparison) {
  std::vector<std::pair<std::string, Time>> ranking;
  ranking.reserve(comparison.machines.size());
  for (const Contestant& machine : comparison.machines) {
    std::vector<double> times_s;
    times_s.reserve(machine.samples.size());
    for (const TrialResult& run : machine.samples) times_s.push_back(to_seconds(run.time));
    ranking.emplace_back(machine.name, from_seconds(time_of_mix(comparison.plan, times_s)));
  }
  std::ranges::stable_sort(ranking, {}, &std::pair<std::string, Time>::second);
  comparison.plan.on_first_ranking(ranking);
}

/// `alike_s` has the first seed of each allocation, or nothing if the library is the machine's own. Its ratio to the
/// own runs of that seed scales their mean over all seeds. Empty if a run failed.
std::vector<double> time_with_same_library(const std::vector<double>& alike_s, const Sampled& own, std::size_t seeds) {
  const double sum_s = std::reduce(alike_s.begin(), alike_s.end());
  if (std::isnan(sum_s)) return {};
  double own_s = 0;
  for (std::size_t allocation = 0; allocation < alike_s.size(); ++allocation) own_s += own.times_s[allocation * seeds];
  return {own.mean() * (own_s > 0 ? sum_s / own_s : 1)};
}

void finish_workloads(Contestant& machine, const ComparePlan& plan) {
  for (std::size_t workload = 0; workload < plan.mix.size(); ++workload) {
    auto& own = machine.workloads[workload];
    if (!plan.is_busy()) own[when_busy] = own[when_idle];
    own[same_library].times_s = time_with_same_library(own[same_library].times_s, own[when_busy], plan.seeds);
    std::optional<double>& mfu = machine.mfu.emplace_back();
    if (as_training(*plan.mix[workload].workload) != nullptr)
      mfu = mfu_of(place(machine.scenarios[workload]), from_seconds(own[when_busy].mean()));
  }
}

}  // namespace

double ComparePlan::share_of(std::size_t workload) const {
  if (!shares.empty()) return shares[workload] / std::reduce(shares.begin(), shares.end());
  return mix[workload].weight / std::accumulate(mix.begin(), mix.end(), 0.0,
                                                [](double sum, const MixEntry& entry) { return sum + entry.weight; });
}

std::vector<std::string> ComparePlan::allocations() const {
  if (!is_busy()) return idle_allocations;
  return busy_allocations.empty() ? std::vector<std::string>{has_job_mix() ? "first" : "random"} : busy_allocations;
}

Comparison compare(const std::vector<MachineConfig>& machines, const ComparePlan& plan, const Execution& execution) {
  Comparison comparison = begin_comparison(machines, plan);
  const Contest contest(plan, comparison.machines);
  const PointCache cache = cache_of(plan);
  std::vector<TrialResult> runs;
  runs.reserve(contest.trials.size());
  for (const std::size_t end : {contest.first_round, contest.trials.size()}) {
    for (auto& [run, was_stored] : run_some(contest, cache, runs.size(), end - runs.size(), 1, execution)) {
      comparison.cached += was_stored ? 1 : 0;
      note_run(comparison, contest.samples[runs.size()], run);
      runs.push_back(std::move(run));
    }
    if (end < contest.trials.size() && plan.on_first_ranking) tell_first_ranking(comparison);
  }
  for (Contestant& machine : comparison.machines) finish_workloads(machine, plan);
  rank_machines(comparison);
  comparison.approximations = sum_up(runs, execution);
  const auto runs_mpi = [](const MachineConfig& machine) { return !machine.resolve()->library.ccl; };
  if (comparison.machines.front().scenarios.front().buffers != plan.buffers && std::ranges::any_of(machines, runs_mpi))
    execution.warn(
        "one machine runs NCCL, so the others' MPI has its buffers on GPUs too; --mpi gives all one library");
  return comparison;
}

std::size_t run_part_of_comparison(const std::vector<MachineConfig>& machines, const ComparePlan& plan,
                                   std::size_t first, std::size_t stride, const Execution& execution) {
  const Contest contest(plan, begin_comparison(machines, plan).machines);
  const std::size_t all = contest.trials.size();
  if (stride > 0 && first < all)
    run_some(contest, cache_of(plan), first, (all - first + stride - 1) / stride, stride, execution);
  return all;
}

}  // namespace fabrisim
