#include "tools/studies/compare/contest.hpp"

#include "mpi_replay/scenario/system.hpp"
#include "sim/io/files.hpp"
#include "sim/settings/settings_yaml.hpp"
#include "sim/text.hpp"
#include "tools/studies/assumed_values.hpp"

namespace fabrisim {
namespace {

/// How many NICs there are, and which is nearest, belongs to the fabric.
bool is_of_node_or_library(const std::string& key) {
  if (key == "node.nics" || key == "node.nic_of_domain" || key == "gpu.nic_of_gpu") return false;
  return key.starts_with("node.") || key.starts_with("gpu.") || key.starts_with("mpi.") || key.starts_with("ccl.");
}

bool forces_offload(const System& system, const std::string& key) {
  const Settings::Values& values = system.settings.values();
  return key.starts_with("mpi.collectives.") && values.contains(key) && join(values.at(key).words) == "offload";
}

/// Nothing if it has the reference's already.
std::optional<MachineConfig> with_node_and_library_of(const System& reference, const System& system) {
  // Unless the switches of both can reduce, a collective that is forced into them goes with its fabric.
  const bool both_reduce = reference.machine.offload && system.machine.offload;
  const auto is_swapped = [&](const std::string& key) {
    return is_of_node_or_library(key) &&
           (both_reduce || !(forces_offload(reference, key) || forces_offload(system, key)));
  };
  const auto text_of = [&](const System& from, bool swapped) {
    std::string text;
    for (const auto& [key, setting] : from.settings.values()) {
      if (is_swapped(key) == swapped && from.settings.is_declared(key) && setting.source != Source::fallback &&
          key != "node.hwloc")
        text += fmt::format("{}: {}\n", key, yaml_value(setting));
    }
    return text;
  };
  if (text_of(reference, true) == text_of(system, true)) return std::nullopt;
  const TemporaryFolder folder;
  write_whole(folder.path() / "machine.yaml", text_of(system, false) + text_of(reference, true));
  MachineConfig machine(system.config.data());
  machine.use_machine(folder.path() / "machine.yaml")
      .use_model(system.config.model())
      .set_damage(system.config.damage());
  // A profile's values are all there, and its file may have been named from another folder.
  if (std::filesystem::path(reference.library.name).has_extension()) machine.set("mpi.library", "ideal");
  return machine;
}

/// What a machine is run as besides itself, whatever the workload.
struct MachineVariants {
  std::optional<MachineConfig> alike;
  /// With its assumed values changed, if the plan checks robustness.
  MachineConfig worse{};
  MachineConfig better{};
};

MachineVariants variants_of(const System& system, const System& reference, const ComparePlan& plan) {
  MachineVariants variants{with_node_and_library_of(reference, system)};
  if (!plan.checks_robustness) return variants;
  variants.worse = with_assumed_values(system, {1 + assumed_change, 1 + assumed_change});
  variants.better = with_assumed_values(system, {1 - assumed_change, 1 - assumed_change});
  return variants;
}

Scenario under(Circumstances when, const ComparePlan& plan, const Contestant& machine, std::size_t workload) {
  Scenario scenario = machine.scenarios[workload];
  scenario.keeps_partitions = true;
  if (plan.has_job_mix()) {
    JobMix& mix = scenario.jobs.emplace(JobMix{plan.job_log, {}, when == when_idle});
    for (std::size_t i = 0; i < plan.mix.size(); ++i) {
      const Scenario& other = machine.scenarios[i];
      mix.workloads.push_back({other.workload, plan.share_of(i), other.layout.ranks_per_node, other.compute_scale});
    }
  }
  if (when == when_idle) {
    scenario.background = 0;
    return scenario;
  }
  scenario.copies = plan.copies.value_or(0);
  scenario.neighbours = plan.neighbours;
  return scenario;
}

}  // namespace

Contest::Contest(const ComparePlan& plan, const std::vector<Contestant>& machines) {
  const auto add = [&](const Scenario& scenario, Sample sample) -> Scenario& {
    samples.push_back(sample);
    return trials.emplace_back(scenario);
  };
  const auto for_each_pair = [&](const auto& visit) {
    for (std::size_t pair = 0; pair < machines.size() * plan.mix.size(); ++pair)
      visit(pair / plan.mix.size(), pair % plan.mix.size());
  };
  for (const Circumstances when : {when_busy, when_idle}) {
    if (when == when_busy && !plan.is_busy()) continue;
    for (const std::string& allocation : plan.allocations()) {
      for (std::uint32_t more = 0; more < plan.seeds; ++more) {
        for_each_pair([&](std::size_t machine, std::size_t workload) {
          Scenario& scenario = add(under(when, plan, machines[machine], workload), {machine, workload, when});
          scenario.layout.allocation = allocation;
          scenario.seed += more;
        });
      }
    }
  }
  first_round = machines.size() * plan.mix.size();
  const std::shared_ptr<const System> reference = machines.front().scenarios.front().machine.resolve();
  std::vector<MachineVariants> variants;
  variants.reserve(machines.size());
  for (const Contestant& machine : machines)
    variants.push_back(variants_of(*machine.scenarios.front().machine.resolve(), *reference, plan));
  for_each_pair([&](std::size_t machine, std::size_t workload) {
    const Scenario usual = trials[machine * plan.mix.size() + workload];
    const Scenario& first = machines.front().scenarios[workload];
    const std::optional<MachineConfig>& alike = variants[machine].alike;
    if (alike || usual.layout.ranks_per_node != first.layout.ranks_per_node ||
        usual.compute_scale != first.compute_scale) {
      for (const std::string& allocation : plan.allocations()) {
        Scenario& scenario = add(usual, {machine, workload, same_library});
        scenario.layout.allocation = allocation;
        scenario.machine = alike.value_or(usual.machine);
        scenario.layout.ranks_per_node = first.layout.ranks_per_node;
        scenario.compute_scale = first.compute_scale;
        if (scenario.jobs) scenario.jobs = trials[workload].jobs;
      }
    }
    if (!plan.checks_robustness) return;
    add(usual, {machine, workload, faster_compute}).compute_scale *= faster_compute_scale;
    add(usual, {machine, workload, assumed_worse}).machine = variants[machine].worse;
    add(usual, {machine, workload, assumed_better}).machine = variants[machine].better;
  });
}

}  // namespace fabrisim
