#include "tools/cli/compare.hpp"

#include <set>

#include "models/placement/allocation.hpp"
#include "sim/units/quantity.hpp"
#include "tools/cli/run.hpp"
#include "tools/cli/study_report.hpp"
#include "tools/report/compare_report.hpp"

namespace fabrisim {
namespace {

/// The last of an option's values that is for this workload and machine: `VALUE`, or `SCOPE=VALUE`, where a scope is a
/// machine's name, a workload's number, or `NUMBER@MACHINE`. The narrowest scope wins.
class ScopedValues {
 public:
  ScopedValues(const Arguments& arguments, std::string option) : option_(std::move(option)) {
    for (const std::string& text : arguments.all(option_)) {
      const std::size_t equals = text.rfind('=');
      values_[equals == std::string::npos ? "" : text.substr(0, equals)] = text.substr(equals + 1);
    }
  }

  template <class Parse>
  auto at(std::size_t workload, const std::string& machine, Parse parse) {
    std::optional<decltype(parse(""))> found;
    for (const std::string& scope :
         {std::string(), std::to_string(workload + 1), machine, fmt::format("{}@{}", workload + 1, machine)}) {
      met_.insert(scope);
      if (values_.contains(scope)) found = at_place(option_, [&] { return parse(values_.at(scope)); });
    }
    return found;
  }

  void refuse_unused() const {
    for (const auto& [scope, value] : values_) {
      if (!met_.contains(scope))
        throw InputError("{}: '{}' is not a machine's name, a workload's number from 1, or NUMBER@MACHINE", option_,
                         scope);
    }
  }

 private:
  std::string option_;
  std::map<std::string, std::string> values_;
  std::set<std::string> met_;
};

double parse_not_negative(std::string_view text) {
  if (parse_number(text) < 0) throw InputError("{} cannot be negative", text);
  return parse_number(text);
}

void add_contenders(ComparePlan& plan, const Arguments& arguments, const std::vector<std::string>& machines) {
  Arguments common = arguments;
  for (const char* const scoped : {"--ppn", "--compute-scale", "--allocation"}) common.set(scoped, {});
  std::vector<std::pair<std::string, ScenarioChoice>> named;
  std::map<std::string, std::uint32_t> on_gpus;
  std::uint32_t cores = ~std::uint32_t{0};
  for (const std::string& machine : machines) {
    common.set("--on", {machine});
    ScenarioChoice choice = scenario_from(common);
    choice.job.allocation = "first";
    const Machine loaded = load_system(choice.system, arguments.catalog()).machine;
    if (std::any_of(named.begin(), named.end(), [&](const auto& other) { return other.first == loaded.name; }))
      throw InputError("two machines are named {}; give each a `name` of its own", loaded.name);
    if (loaded.wiring().nodes() > 2048 && !arguments.has("--idle") && !arguments.has("--copies"))
      warn(fmt::format("filling the {} of {} with copies may take long; --copies or --idle is quicker",
                       counted(loaded.wiring().nodes(), "node"), loaded.name));
    named.emplace_back(loaded.name, choice);
    on_gpus[loaded.name] = default_ranks_per_node(loaded, true);
    cores = std::min(cores, loaded.node.cores);
  }
  ScopedValues ppn(arguments, "--ppn");
  ScopedValues scale(arguments, "--compute-scale");
  for (const auto& [name, base] : named) {
    Contender& contender = plan.contenders.emplace_back();
    for (std::size_t i = 0; i < plan.mix.size(); ++i) {
      ScenarioChoice& choice = contender.choices.emplace_back(base);
      const WorkloadInfo& info = plan.mix[i].workload->info();
      const std::uint32_t on_cores =
          info.recorded_ranks_per_node == 0 ? cores : std::min(info.recorded_ranks_per_node, cores);
      const bool has_gpus = choice.buffers == Buffers::gpu || info.needs_gpus;
      choice.job.ranks_per_node = ppn.at(i, name, parse_count).value_or(has_gpus ? on_gpus.at(name) : on_cores);
      if (choice.job.ranks_per_node == 0) throw InputError("--ppn must be at least 1");
      choice.compute_scale = scale.at(i, name, parse_not_negative).value_or(1);
    }
  }
  ppn.refuse_unused();
  scale.refuse_unused();
}

}  // namespace

std::vector<Option> with_compare_options(std::vector<Option> own, const std::string& seeds) {
  using enum Option::Kind;
  own.insert(own.begin(), {"WORKLOAD", "", "Traces or generators", repeated});
  own.insert(own.end(),
             {
                 {"--weights", "A,B,...", "How often each workload runs; by default equally"},
                 {"--seeds", "N", "Seeds for each allocation", optional, seeds},
                 {"--allocation", "A,B,...", "Policies; by default random when busy, and first and random when idle"},
                 {"--idle", "", "Leave the rest of each machine empty", flag},
                 {"--copies", "N",
                  "At most so many copies of a job fill a machine, which is quicker; by default all that fit"},
                 {"--ppn", "[SCOPE=]N",
                  "Ranks a node; by default the same on all, or one for each GPU. A scope is MACHINE, a workload's "
                  "NUMBER, or NUMBER@MACHINE",
                  repeated},
                 {"--compute-scale", "[SCOPE=]F", "Multiplies compute times", repeated},
                 {"--allow-incomplete", "", "Replay calls that lack their traffic as their recorded time", flag},
                 region_option(),
                 buffers_option(),
             });
  for (const Option& option : without(with_simulation_options({}), {"--on"})) own.push_back(option);
  return own;
}

Report compare_on(const Arguments& arguments, const std::vector<std::string>& machines, bool checks_robustness) {
  ComparePlan plan;
  std::vector<std::unique_ptr<Workload>> workloads;
  for (const std::string& text : arguments.all("WORKLOAD"))
    plan.mix.push_back({workloads.emplace_back(workload_from(arguments, text)).get()});
  if (arguments.has("--weights")) {
    const std::vector<double> weights = arguments.list("--weights", parse_not_negative);
    if (weights.size() != workloads.size() || *std::max_element(weights.begin(), weights.end()) == 0)
      throw InputError("--weights needs a value for each of the {}, and not all 0",
                       counted(std::ssize(workloads), "workload"));
    for (std::size_t i = 0; i < weights.size(); ++i) plan.mix[i].weight = weights[i];
  }
  plan.seeds = arguments.count("--seeds", 1);
  if (plan.seeds > 1000) throw InputError("--seeds: past the limit of 1,000");
  if (arguments.has("--allocation")) {
    plan.busy_allocations = plan.idle_allocations = arguments.list("--allocation", [](std::string_view policy) {
      if (!is_allocation_policy(policy)) throw InputError("'{}' is not one of: first, random, spread", policy);
      return lower(policy);
    });
  }
  if (arguments.has("--idle") && arguments.has("--copies")) throw InputError("give --idle or --copies, not both");
  if (arguments.has("--idle") || arguments.has("--copies"))
    plan.copies = arguments.has("--idle") ? 0 : arguments.count("--copies", 0);
  plan.checks_robustness = checks_robustness;
  add_contenders(plan, arguments, machines);

  const Session session(arguments);
  const Comparison comparison = compare_machines(plan, {arguments.catalog(), session.execution()});
  std::vector<std::string> verdict;
  Report report = report_comparison(plan, comparison, verdict);
  conclude(report, verdict, comparison.runs);
  return report;
}

Command compare_command() {
  const auto compare = [](const Arguments& arguments) {
    if (!arguments.has("WORKLOAD") || !arguments.has("--on"))
      throw InputError("give workloads and machines, as in: compare fft:ranks=64 --on a.yaml --on b.yaml");
    return compare_on(arguments, arguments.all("--on"), true);
  };
  return {"compare",
          "Rank machines on a mix of workloads, with their costs",
          "compare fft:ranks=64 halo3d:ranks=64 --on example-torus --on example-fat-tree --ppn 1",
          with_compare_options({{"--on", "MACHINE", "One of the machines", Option::Kind::repeated}}, "3"),
          compare,
          Keeps::result};
}

}  // namespace fabrisim
