#include "tools/studies/sweep/sweep.hpp"
#include "mpi_replay/scenario/training_library.hpp"
#include "mpi_replay/workloads/load.hpp"
#include "tools/cli/job_array.hpp"
#include "tools/cli/loaded_machine.hpp"
#include "tools/cli/scenario_options.hpp"
#include "tools/report/reports.hpp"

namespace fabrisim {
namespace {

std::vector<Option> sweep_options() {
  using enum Option::Kind;
  std::vector<Option> options = with_workload_options({
      {"--vary", "KEY=A,B,C",
       fmt::format("A machine key, a library's variable, a workload's option such as ranks, or one of {}; ranges as "
                   "1KiB..1MiB or 0..1+0.25",
                   options_to_vary),
       repeated},
      {"--seeds", "N", "Run each point with N seeds, from --seed on"},
  });
  return with_optional(with_array_options(options), "--on");
}

SweepPlan sweep_plan_from(const Arguments& arguments) {
  SweepPlan plan;
  for (const std::string& text : arguments.all("--vary")) plan.axes.push_back(parse_axis(text));
  if (arguments.has("--seeds")) plan.axes.push_back(vary_seed(seed_from(arguments), arguments.count("--seeds", 1)));
  const auto machines = std::ranges::find(plan.axes, "on", [](const SweepAxis& axis) { return lower(axis.name); });
  if (machines != plan.axes.end()) {
    for (SweepValue& value : machines->values) {
      if (const auto loaded = loaded_machine(arguments, value.label))
        value.apply = [loaded](Scenario& scenario) { scenario.machine.use_machine_of(loaded->plain()); };
    }
  } else if (!arguments.has("--on")) {
    throw InputError("give --on MACHINE, or --vary on=A,B");
  }
  const ArrayPart part = array_part_from(arguments);
  plan.cache = part.cache;
  plan.first = part.first;
  plan.stride = part.stride;
  return plan;
}

Report run_sweep(const Arguments& arguments) {
  Scenario scenario = scenario_from(arguments);
  const SweepPlan plan = sweep_plan_from(arguments);
  std::string workload = arguments.text("WORKLOAD");
  if (const auto loaded = loaded_workload(arguments, workload);
      loaded && std::ranges::any_of(plan.axes, &SweepAxis::is_of_workload))
    require_unchanged(*loaded);
  // It may lack its ranks until it has the first point's.
  for (const SweepAxis& axis : plan.axes) {
    if (axis.is_of_workload && lower(axis.name) == "ranks")
      workload = with_option(workload, "ranks", axis.values.front().label);
  }
  try {
    scenario.workload = workload_from(arguments, workload);
  } catch (const InputError&) {
    // Its options may fit each other only with those that are varied, as a batch does with the degrees of `train`.
    workload = first_valid_workload(workload, plan.axes);
    if (workload.empty()) throw;
    scenario.workload = workload_from(arguments, workload);
  }
  if (lacks_its_ccl(*scenario.workload, scenario.machine)) scenario.machine.use_library("nccl");
  if (arguments.has("--emit")) return emit_job_array("sweep", arguments, sweep_options(), check_sweep(scenario, plan));
  Report report = storable_report(sweep(scenario, plan, execution_from(arguments)));
  report.is_partial = arguments.has("--part");
  return report;
}

}  // namespace

Command sweep_command() {
  return {"sweep",
          "Run a workload over a grid of settings; it resumes where it was stopped",
          "sweep halo3d:ranks=64 --on example-torus --vary mpi.eager_limit=4KiB..256KiB --out sweep",
          sweep_options(),
          run_sweep,
          Keeps::growing_result};
}

}  // namespace fabrisim
