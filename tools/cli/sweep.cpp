#include "tools/studies/sweep/sweep.hpp"

#include <set>

#include "tools/cli/job_array.hpp"
#include "tools/cli/run.hpp"
#include "tools/cli/study_report.hpp"
#include "tools/report/sweep_report.hpp"

namespace fabrisim {
namespace {

std::vector<Option> sweep_options() {
  using enum Option::Kind;
  std::vector<Option> options = with_workload_options({
      {"--vary", "KEY=A,B,C",
       fmt::format("A machine key, a library's variable, or one of {}; ranges as 1KiB..1MiB or 0..1+0.25",
                   options_to_vary),
       repeated},
      {"--seeds", "N", "Run each point with N seeds, from --seed on"},
      {"--emit", "slurm", "Write a job array over the points, and run none"},
      {"--part", "I/N", "Run only every Nth point from the Ith, as that array's tasks do"},
  });
  return with_optional(options, "--on");
}

Report report_sweep(const std::vector<SweepAxis>& axes, const std::vector<SweepPoint>& points,
                    const std::vector<SweepResult>& results) {
  std::vector<TrialResult> all;
  std::transform(results.begin(), results.end(), std::back_inserter(all), [](auto& point) { return point.result; });
  std::vector<std::string> verdict = sweep_verdict(axes, points, results);
  if (const auto left = std::count_if(all.begin(), all.end(), [](const TrialResult& run) { return !run.is_done(); });
      left > 0) {
    verdict.push_back(
        fmt::format("{} of {} failed or deadlocked; see the table.", left, counted(std::ssize(all), "point")));
    warn(verdict.back());
  }
  Report report = sweep_report(axes, points, results);
  conclude(report, verdict, all);
  return report;
}

std::string machines_of(const std::vector<SweepResult>& results) {
  std::set<std::string> names;
  for (const SweepResult& point : results) names.insert(point.result.machine);
  names.erase("");
  return join({names.begin(), names.end()});
}

Report sweep(const Arguments& arguments) {
  const ScenarioChoice base = scenario_from(arguments);
  std::vector<SweepAxis> axes;
  for (const std::string& text : arguments.all("--vary"))
    axes.push_back(at_place("--vary", [&] { return parse_axis(text); }));
  if (arguments.has("--seeds")) {
    axes.push_back({"seed", {}});
    for (std::uint32_t more = 0; more < std::min(arguments.count("--seeds", 1), 1U << 20U); ++more)
      axes.back().values.push_back(std::to_string(base.job.seed + more));
  }
  if (axes.empty()) throw InputError("say what to vary, as in --vary links.latency=50ns,100ns");
  std::vector<SweepPoint> points = sweep_points(base, axes);
  if (points.front().choice.system.machine.empty()) throw InputError("give --on MACHINE, or --vary on=A,B");
  if ((arguments.has("--emit") || arguments.has("--part")) && !arguments.has("--out"))
    throw InputError("--emit and --part need --out DIR, which keeps the points");
  const auto workload = workload_from(arguments);
  if (arguments.has("--emit")) {
    if (arguments.choice("--emit", {"slurm"}) == 0 && arguments.has("--part"))
      throw InputError("give --emit or --part, not both");
    Setup(points.front().choice, arguments.catalog()).arrange(*workload);
    return emit_job_array(arguments, sweep_options(), points.size());
  }
  if (arguments.has("--part")) points = own_part(arguments, points);

  const Session session(arguments);
  const std::filesystem::path folder =
      arguments.has("--out") ? std::filesystem::path(arguments.text("--out")) / "points" : "";
  const std::vector<SweepResult> results =
      run_sweep(points, *workload, folder, {arguments.catalog(), session.execution()});
  const auto has_failed = [](const SweepResult& point) { return point.result.status == TrialResult::Status::failed; };
  if (!results.empty() && std::all_of(results.begin(), results.end(), has_failed)) results.front().result.required();
  Report report = report_sweep(axes, points, results);
  name_subject(report, *workload, machines_of(results));
  report.is_partial = arguments.has("--part");
  return report;
}

}  // namespace

Command sweep_command() {
  return {"sweep",
          "Run a workload over a grid of settings; it resumes where it was stopped",
          "sweep halo3d:ranks=64 --on example-torus --vary mpi.eager_limit=4KiB..256KiB --out sweep",
          sweep_options(),
          sweep,
          Keeps::growing_result};
}

}  // namespace fabrisim
