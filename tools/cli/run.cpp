#include "mpi_replay/formats/formats.hpp"
#include "sim/quantity.hpp"
#include "tools/cli/scenario_options.hpp"
#include "tools/report/run_report.hpp"

namespace fabrisim {
namespace {

Report run_workload(const Arguments& arguments) {
  const Session session(arguments);
  Setup setup(scenario_from(arguments), arguments.catalog());
  const auto workload = arguments.has("--region") ? read_trace(arguments.text("WORKLOAD"), arguments.text("--region"))
                                                  : load_workload(arguments.text("WORKLOAD"));
  const Scenario scenario = setup.arrange(*workload);
  print_warnings(setup);
  if (scenario.surroundings.classes && !scenario.surroundings.any())
    warn("traffic classes have no effect without --with or --background");
  const Result result = simulate(scenario, session.execution());
  if (const Unreceived& lost = result.unreceived; lost.count.messages > 0) {
    warn(fmt::format("{} never received, such as {}",
                     counted(lost.count.messages, "message") + (lost.count.messages == 1 ? " was" : " were"),
                     lost.examples.front()));
  }
  session.warn_of_idle_variables(setup.system());
  return report_run(scenario, setup.job(), result);
}

}  // namespace

Command run_command() {
  return {
      "run", "Replay a trace or a generated workload on a machine",
      "run halo3d:ranks=512,size=64KiB,iterations=10 --on example-torus",
      with_job_options({
          {"WORKLOAD", "", "A trace's anchor file or folder, or a generator as NAME:key=value,...",
           Option::Kind::required},
          {"--region", "NAME", "Replay only this region of an OTF2 trace; our recorder calls its own `marked`"},
          {"--compute-scale", "F", "Multiplies compute times", Option::Kind::optional, "1"},
          {"--allow-incomplete", "", "Replay calls that lack their traffic as their recorded time", Option::Kind::flag},
      }),
      run_workload};
}

}  // namespace fabrisim
