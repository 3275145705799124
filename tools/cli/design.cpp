#include "sim/units/quantity.hpp"
#include "tools/cli/compare_options.hpp"
#include "tools/report/reports.hpp"

namespace fabrisim {
namespace {

Report run_design(const Arguments& arguments) {
  DesignPlan plan{arguments.count("--nodes", 2),
                  arguments.count("--radix", 4),
                  {},
                  arguments.text("--prices"),
                  compare_plan_from(arguments)};
  if (arguments.has("--budget")) plan.budget = arguments.value("--budget", parse_number);
  if (plan.comparison.mix.empty()) use_usual_mix(plan);
  add_weights(plan.comparison, arguments);
  plan.comparison.checks_robustness = false;
  const Designs designs = design(machine_from(arguments), plan, execution_from(arguments));
  Report report = storable_report(designs);
  for (const auto& [name, text] : designs.files) {
    if (arguments.has("--out")) report.files[std::filesystem::path(arguments.text("--out")) / (name + ".yaml")] = text;
  }
  report.text += arguments.has("--out") ? "\nThe machine files are beside the result.\n"
                                        : "\n--out DIR writes the machine files.\n";
  return report;
}

}  // namespace

Command design_command() {
  using enum Option::Kind;
  return {
      "design",
      "Propose fabrics of a size, and compare their cost and time",
      "design --nodes 256 --radix 16 --out designs",
      with_compare_options({{"--nodes", "N", "Nodes, with one NIC each", required},
                            {"--radix", "R", "Ports on a switch", required},
                            {"--budget", "B", "The most that the network may cost, in the currency of the prices"},
                            {"--prices", "MODEL", "slim-fly, mudigonda, or a file like theirs", optional, "slim-fly"}},
                           "2"),
      run_design,
      Keeps::result};
}

}  // namespace fabrisim
