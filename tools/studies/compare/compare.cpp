#include "tools/studies/compare/compare.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <numeric>
#include <set>

#include "sim/error.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim {
namespace {

/// A time that is longer, or a rate that is lower, by that factor; nothing for any other value.
std::optional<std::string> worsened(const std::string& key, const std::string& value, double factor) {
  if (key.starts_with("routing.")) return std::nullopt;
  if (key == "links.efficiency") return fmt::format("{}", std::clamp(parse_number(value) / factor, 0.001, 1.0));
  const std::array<std::function<std::string()>, 3> forms{
      [&] {
        return fmt::format("{:.0f} ps",
                           std::max(parse_time(value).real() * factor, key.starts_with("links.") ? 1e3 : 0));
      },
      [&] { return fmt::format("{} B/s", parse_bandwidth(value).bytes_per_s / factor); },
      [&] { return fmt::format("{} /s", parse_rate(value).per_s / factor); }};
  for (const auto& form : forms) {
    try {
      return form();
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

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

Contestant contestant_of(const SystemChoice& choice, const Catalog& catalog) {
  const System system = load_system(choice, catalog);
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

class Contest {
 public:
  Contest(const ComparePlan& plan, const Catalog& catalog) : plan_(plan) {
    for (const Contender& contender : plan.contenders) {
      machines.push_back(contestant_of(contender.choices.front().system, catalog));
      machines.back().workloads.resize(plan.mix.size());
      for (std::size_t workload = 0; workload < plan.mix.size(); ++workload)
        add_trials(contender.choices[workload], workload);
    }
  }

  std::vector<Contestant> machines;
  std::vector<Trial> trials;
  std::vector<Sample> samples;

 private:
  ScenarioChoice& add(const ScenarioChoice& choice, std::size_t workload, Circumstances when) {
    samples.push_back({machines.size() - 1, workload, when});
    return trials.emplace_back(Trial{choice, plan_.mix[workload].workload}).choice;
  }

  void add_trials(const ScenarioChoice& base, std::size_t workload) {
    const std::size_t first = trials.size();
    for (const Circumstances when : {when_busy, when_idle}) {
      if (when == when_busy && plan_.copies == 0) continue;
      for (const std::string& allocation : when == when_busy ? plan_.busy_allocations : plan_.idle_allocations) {
        for (std::uint32_t more = 0; more < plan_.seeds; ++more) {
          ScenarioChoice& choice = add(base, workload, when);
          choice.job.allocation = allocation;
          choice.job.seed += more;
          choice.copies = when == when_busy ? plan_.copies : 0;
          choice.keeps_partitions = true;
        }
      }
    }
    if (!plan_.checks_robustness) return;
    const ScenarioChoice usual = trials[first].choice;
    add(usual, workload, faster_compute).compute_scale *= faster_compute_scale;
    for (const Circumstances when : {assumed_worse, assumed_better}) {
      ScenarioChoice& choice = add(usual, workload, when);
      for (const auto& [key, value] : machines.back().assumed) {
        if (const auto changed = worsened(key, value, when == assumed_worse ? 1 + assumed_change : 1 - assumed_change))
          choice.system.assignments.push_back(key + "=" + *changed);
      }
    }
  }

  const ComparePlan& plan_;
};

}  // namespace

double ComparePlan::share_of(std::size_t workload) const {
  return mix[workload].weight / std::accumulate(mix.begin(), mix.end(), 0.0,
                                                [](double sum, const MixPart& part) { return sum + part.weight; });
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

Comparison compare_machines(const ComparePlan& plan, const TrialRunner& runner) {
  Contest contest(plan, runner.catalog);
  // A job that does not fit one machine shows before the others have been run.
  for (const Contender& contender : plan.contenders) {
    for (std::size_t workload = 0; workload < plan.mix.size(); ++workload)
      Setup(contender.choices[workload], runner.catalog).arrange(*plan.mix[workload].workload);
  }
  Comparison comparison{std::move(contest.machines), runner.run(contest.trials)};
  for (std::size_t i = 0; i < contest.samples.size(); ++i) {
    const auto [index, workload, when] = contest.samples[i];
    Contestant& machine = comparison.machines[index];
    TrialResult& run = comparison.runs[i];
    run.why = fmt::format("{} on {}: {}", plan.mix[workload].workload->info().name, machine.name, run.why);
    machine.workloads[workload][when].times_s.push_back(to_seconds(run.required().time));
    if (machine.samples.size() == workload) machine.samples.push_back(run);
    if (when > when_idle) run.warnings.clear();
  }
  const bool has_one_currency = currencies_of(comparison.machines).size() <= 1;
  for (Contestant& machine : comparison.machines) {
    if (has_one_currency) machine.comparable_cost = machine.inventory.cost;
    for (std::size_t workload = 0; workload < plan.mix.size(); ++workload) {
      auto& own = machine.workloads[workload];
      if (plan.copies == 0) own[when_busy] = own[when_idle];
      for (std::size_t when = 0; when < conditions; ++when) {
        std::vector<double>& sums = machine.mix[when].times_s;
        sums.resize(own[when].times_s.size());
        for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += own[when].times_s[i] * plan.share_of(workload);
      }
    }
  }
  std::stable_sort(comparison.machines.begin(), comparison.machines.end(),
                   [](auto& a, auto& b) { return a.mix[when_busy].mean() < b.mix[when_busy].mean(); });
  return comparison;
}

}  // namespace fabrisim
