#include "sim/io/files.hpp"
#include "tools/cli/run.hpp"
#include "tools/report/difference.hpp"

namespace fabrisim {
namespace {

Report run_again(const Arguments& arguments) {
  const Stored stored = read_stored(arguments.text("RESULT"));
  if (!is_run(stored) || !stored.scenario.contains("machine") || !stored.scenario.contains("options"))
    throw InputError("{} holds a result of `{}`, not a run", arguments.text("RESULT"), stored.command);
  const TemporaryFolder folder;
  Arguments again = arguments;
  const Json options = parse_json(stored.scenario.at("options"));
  for (const Option& option : with_workload_options({})) {
    if (!arguments.has(option.name)) again.set(option.name, json_texts(options, option.name));
  }
  for (const auto& [text, option] : {std::pair("machine", "--on"), std::pair("placement", "--placement")}) {
    if (!stored.scenario.contains(text)) continue;
    write_whole(folder.path() / text, stored.scenario.at(text));
    again.set(option, {folder.path() / text});
  }
  // A profile from a file may be gone, and the machine holds all its values.
  const std::vector<std::string> profiles = arguments.catalog().libraries.names();
  if (std::find(profiles.begin(), profiles.end(), json_text(stored.summary, "library")) == profiles.end())
    again.set("--set", {"mpi.library=ideal"});

  Setup setup(scenario_from(again), again.catalog());
  Report report = replay(again, setup, *workload_from(again), true);
  const bool same = json_text(report.data, "digest") == json_text(stored.summary, "digest");
  report.data["same_digest"] = same;
  report.text += same ? "\nThe result is the stored one, to the last bit.\n" : "";
  if (!same)
    warn(fmt::format(
        "the result differs from the stored one: the trace or a site's file has changed, or the model since version {}",
        stored.version));
  return report;
}

}  // namespace

Command rerun_command() {
  return {"rerun",
          "Run a stored result's scenario again",
          "rerun out/result.h5",
          {{"RESULT", "", "A result.h5 of `run`", Option::Kind::required},
           {"WORKLOAD", "", "Where the trace is now, if it has moved"},
           threads_option()},
          run_again,
          Keeps::result};
}

}  // namespace fabrisim
