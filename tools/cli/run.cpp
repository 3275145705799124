#include "sim/quantity.hpp"
#include "tools/cli/scenario_options.hpp"
#include "tools/report/run_report.hpp"

namespace fabrisim {
namespace {

Report run(const Arguments& arguments) {
  const Session session(arguments);
  const System system = system_from(arguments);
  const double compute_scale = arguments.value("--compute-scale", parse_number);
  if (compute_scale < 0) throw InputError("--compute-scale cannot be negative");
  const JobChoice where{arguments.has("--ppn") ? arguments.count("--ppn", 1) : 0};
  const auto workload = load_workload(arguments.text("WORKLOAD"));
  const Job job = place_job(system.machine, workload->info(), where);
  const Scenario scenario{system.machine,
                          system.library,
                          *workload,
                          job.placement,
                          seed_from(arguments),
                          compute_scale,
                          arguments.has("--allow-incomplete")};
  const Result result = simulate(scenario, session.execution());
  if (const Unreceived& lost = result.unreceived; lost.count.messages > 0) {
    warn(fmt::format("{} never received, such as {}",
                     counted(lost.count.messages, "message") + (lost.count.messages == 1 ? " was" : " were"),
                     lost.examples.front()));
  }
  return report_run(scenario, job, result);
}

}  // namespace

Command run_command() {
  return {
      "run", "Replay a trace or a generated workload on a machine",
      "run halo3d:ranks=512,size=64KiB,iterations=10 --on example-torus",
      with_simulation_options({
          {"WORKLOAD", "", "A trace's anchor file or folder, or a generator as NAME:key=value,...",
           Option::Kind::required},
          {"--ppn", "N", "Ranks a node; by default as recorded, at most node.cores"},
          {"--compute-scale", "F", "Multiplies compute times", Option::Kind::optional, "1"},
          {"--allow-incomplete", "", "Replay calls that lack their traffic as their recorded time", Option::Kind::flag},
      }),
      run};
}

}  // namespace fabrisim
