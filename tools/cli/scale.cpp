#include "mpi_replay/scaling/fit_model.hpp"
#include "tools/cli/scenario_options.hpp"
#include "tools/report/reports.hpp"

namespace fabrisim {
namespace {

Report run_scale(const Arguments& arguments) {
  const std::string path = arguments.text("-o");
  if (!lower(path).ends_with(".yaml") && !lower(path).ends_with(".yml"))
    throw InputError("-o {}: a model file's name ends in .yaml", path);
  std::optional<bool> is_strong;
  if (arguments.has("--scaling")) is_strong = arguments.choice("--scaling", {"weak", "strong"}) == 1;
  std::vector<std::shared_ptr<const Workload>> traces;
  for (const std::string& text : arguments.all("TRACE")) traces.push_back(workload_from(arguments, text));
  // It is plain, quick to simulate, and has a core for each rank of the largest recording that is taken.
  MachineConfig machine(arguments.catalog().folder);
  machine.use_machine("example-fat-tree").use_model(NetworkModel::analytic);
  const ScaledModel model = scale(traces, machine, is_strong);
  Report report = report_of(model);
  report.files[path] = model.file;
  report.text += fmt::format("\nWrote {}, of {}\n", path, counted(std::ranges::count(model.file, '\n'), "line"));
  return report;
}

}  // namespace

Command scale_command() {
  using enum Option::Kind;
  return {"scale",
          "Make a model for any rank count from a few small recordings",
          "scale melt-8 melt-16 melt-27 -o melt.yaml",
          with_region_options(
              {{"TRACE", "", "Recordings of one program with different rank counts", repeated},
               {"-o", "MODEL.yaml", "The model file", required},
               {"--scaling", "KIND",
                "strong if more ranks share one problem, weak if each brings its own; by default a guess"}}),
          run_scale,
          Keeps::nothing,
          {std::string(scaling::model_signature)}};
}

}  // namespace fabrisim
