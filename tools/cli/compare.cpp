#include "tools/studies/compare/compare.hpp"
#include "mpi_replay/scenario/training_library.hpp"
#include "sim/units/quantity.hpp"
#include "tools/cli/compare_options.hpp"
#include "tools/cli/job_array.hpp"
#include "tools/cli/loaded_machine.hpp"
#include "tools/cli/progress_meter.hpp"
#include "tools/report/reports.hpp"

namespace fabrisim {
namespace {

std::vector<Option> compare_options() {
  return with_array_options(
      with_compare_options({{"--on", "MACHINE", "One of the machines", Option::Kind::repeated}}, "3"));
}

Report run_compare(const Arguments& arguments) {
  MachineConfig common = machine_from(arguments, "");
  std::vector<MachineConfig> machines;
  for (const std::string& name : arguments.all("--on")) {
    const std::shared_ptr<LoadedMachine> loaded = loaded_machine(arguments, name);
    machines.push_back(loaded ? common.use_machine_of(loaded->plain()) : common.use_machine(name));
  }
  ComparePlan plan = compare_plan_from(arguments);
  add_weights(plan, arguments);
  for (MachineConfig& machine : machines) {
    const auto trains = [&](const auto& part) { return lacks_its_ccl(*part.workload, machine); };
    if (!plan.mix.empty() && std::ranges::all_of(plan.mix, trains)) machine.use_library("nccl");
  }
  const ArrayPart part = array_part_from(arguments);
  const Execution execution = execution_from(arguments);
  plan.cache = part.cache;
  if (arguments.has("--emit"))
    return emit_job_array("compare", arguments, compare_options(),
                          run_part_of_comparison(machines, plan, 0, 0, execution));
  if (arguments.has("--part")) {
    const std::size_t runs = run_part_of_comparison(machines, plan, part.first, part.stride, execution);
    Report report{{{"points", runs}},
                  fmt::format("Kept part {} of {}.\n", arguments.text("--part"),
                              counted(static_cast<std::int64_t>(runs), "run"))};
    report.is_partial = true;
    return report;
  }
  if (ProgressMeter* const meter = arguments.meter()) {
    plan.on_first_ranking = [meter](const std::vector<std::pair<std::string, Time>>& ranking) {
      std::vector<std::string> places;
      places.reserve(ranking.size());
      for (const auto& [name, time] : ranking) places.push_back(fmt::format("{} {}", name, show(time)));
      meter->tell_if_slow("a first ranking by time, from one run each: " + join(places));
    };
  }
  return storable_report(compare(machines, plan, execution));
}

}  // namespace

Command compare_command() {
  return {"compare",
          "Rank machines on a mix of workloads, with their costs",
          "compare fft:ranks=64 halo3d:ranks=64 --on example-torus --on example-fat-tree --ppn 1",
          compare_options(),
          run_compare,
          Keeps::growing_result};
}

}  // namespace fabrisim
