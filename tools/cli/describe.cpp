#include "tools/cli/scenario_options.hpp"
#include "tools/report/reports.hpp"

namespace fabrisim {
namespace {

Report run_describe(const Arguments& arguments) {
  const MachineConfig machine = machine_from(arguments, "MACHINE");
  if (!arguments.has("--yaml")) return report_of(describe(machine));
  if (arguments.has("--fail-links"))
    throw InputError("--fail-links is no part of a machine file; leave it or --yaml out");
  const std::string yaml = machine_file(machine);
  return {{{"yaml", yaml}}, yaml};
}

}  // namespace

Command describe_command() {
  std::vector<Option> options = with_machine_options(
      {{"MACHINE", "", "A preset, a machine file, or a site's fabric description", Option::Kind::required},
       {"--yaml", "", "Print the whole resolved machine file", Option::Kind::flag}});
  for (const Option& option : with_simulation_options({})) {
    if (option.name == "--fail-links" || option.name == "--seed") options.push_back(option);
  }
  return {"describe", "Show a machine's size, distances, bisection and cost", "describe example-dragonfly", options,
          run_describe};
}

}  // namespace fabrisim
