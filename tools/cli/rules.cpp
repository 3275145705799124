#include "sim/units/quantity.hpp"
#include "tools/cli/bench_options.hpp"
#include "tools/report/reports.hpp"

namespace fabrisim {
namespace {

Report run_rules(const Arguments& arguments) {
  const double tolerance = arguments.value("--tolerance", parse_number);
  if (arguments.has("FILE")) {
    refuse_given(arguments, with_job_options({}), "the model; give files or --on, not both");
    const std::string first = arguments.text("FILE");
    return report_of(arguments.has("NEWER") ? check_rules(arguments.text("NEWER"), first, tolerance)
                                            : check_rules(first, "", tolerance));
  }
  if (!arguments.has("--on")) throw InputError("give an output of mpiBench, or --on MACHINE");
  return report_of(check_rules(scenario_from(arguments), arguments.count("--nodes", 1), sizes_from(arguments),
                               tolerance, execution_from(arguments)));
}

}  // namespace

Command rules_command() {
  using enum Option::Kind;
  std::vector<Option> options = with_job_options({
      {"FILE", "", "An output of mpiBench"},
      {"NEWER", "", "A second output, to compare with the first"},
      {"--tolerance", "SHARE", "By which two outputs, or two placements, may differ", optional, "10%"},
      {"--nodes", "N", "Nodes of the model", optional, "4"},
      sizes_option("8,1KiB,64KiB"),
  });
  options = with_optional(without(options, {"--placement"}), "--on");
  for (Option& option : options) {
    if (option.name == "--ppn")
      option.help = "Ranks a node of the model; by default 4, or one for each GPU with --buffers gpu";
  }
  return {"rules", "Check mpiBench's consistency rules, on its output or on the model", "rules --on sierra --nodes 4",
          options, run_rules};
}

}  // namespace fabrisim
