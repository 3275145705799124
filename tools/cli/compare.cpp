#include "tools/cli/compare_options.hpp"
#include "tools/report/reports.hpp"

namespace fabrisim {
namespace {

Report run_compare(const Arguments& arguments) {
  MachineConfig common = machine_from(arguments, "");
  std::vector<MachineConfig> machines;
  for (const std::string& name : arguments.all("--on")) machines.push_back(common.use_machine(name));
  ComparePlan plan = compare_plan_from(arguments);
  add_weights(plan, arguments);
  return storable_report(compare(machines, plan, execution_from(arguments)));
}

}  // namespace

Command compare_command() {
  return {"compare",
          "Rank machines on a mix of workloads, with their costs",
          "compare fft:ranks=64 halo3d:ranks=64 --on example-torus --on example-fat-tree --ppn 1",
          with_compare_options({{"--on", "MACHINE", "One of the machines", Option::Kind::repeated}}, "3"),
          run_compare,
          Keeps::result};
}

}  // namespace fabrisim
