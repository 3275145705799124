#include "tools/cli/scenario_options.hpp"
#include "tools/report/difference.hpp"
#include "tools/report/reports.hpp"

namespace fabrisim {
namespace {

Stored stored_run(const std::string& path) {
  Stored stored = read_stored(path);
  if (!is_run(stored)) throw InputError("{} holds a result of `{}`, not a run", path, stored.command);
  return stored;
}

Report explain_stored(const Arguments& arguments) {
  const std::filesystem::path first = arguments.text("WORKLOAD");
  if (!arguments.has("OTHER") && first.extension() != ".h5" && !exists(first / "result.h5"))
    throw InputError("give --on MACHINE with a workload, or one or two stored results");
  refuse_given(arguments, with_workload_options({}), "a workload, not for stored results");
  const Stored run = stored_run(first);
  return arguments.has("OTHER") ? difference(run, stored_run(arguments.text("OTHER"))) : explanation_of(run);
}

Report run_explain(const Arguments& arguments) {
  if (!arguments.has("--on")) return explain_stored(arguments);
  if (arguments.has("OTHER")) throw InputError("give a workload and --on, or two stored results");
  return report_of(explain(GivenScenario(arguments).scenario, execution_from(arguments)));
}

}  // namespace

Command explain_command() {
  const std::vector<Option> options =
      with_workload_options({{"OTHER", "", "With a stored result in place of the workload: a second one"}});

  return {"explain", "Say why a run takes its time, or why two stored runs differ",
          "explain halo3d:ranks=512 --on example-dragonfly --ppn 1", with_optional(options, "--on"), run_explain};
}

}  // namespace fabrisim
