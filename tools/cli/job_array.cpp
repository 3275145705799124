#include "tools/cli/job_array.hpp"

#include "sim/io/files.hpp"
#include "tools/report/conclusion.hpp"

namespace fabrisim {

Report emit_job_array(const Arguments& arguments, const std::vector<Option>& sweep_options, std::size_t points) {
  // Slurm's default limit on an array.
  const std::size_t tasks = std::min<std::size_t>(points, 1000);
  std::string command = shell_word(this_program()) + " sweep " + shell_word(arguments.text("WORKLOAD"));
  std::vector<Option> options = without(sweep_options, {"WORKLOAD", "--emit"});
  options.push_back({"--out", "", ""});
  for (const Option& option : options) {
    for (const std::string& value : arguments.all(option.name)) {
      command += " \\\n  " + option.name + (option.kind == Option::Kind::flag ? "" : " " + shell_word(value));
    }
  }
  const std::string path = std::filesystem::path(arguments.text("--out")) / "sweep.sbatch";
  Report report{{{"script", path}, {"points", points}, {"tasks", tasks}},
                fmt::format("Wrote {} for {}. Submit it with sbatch, adding your account and time limit.\nThen give "
                            "this command again without --emit, which gathers them.\n",
                            path, counted(static_cast<std::int64_t>(points), "point"))};
  report.files[path] = fmt::format(
      "#!/bin/sh\n#SBATCH --job-name=fabrisim-sweep\n#SBATCH --array=0-{}\n#SBATCH --ntasks=1\ncd {} || exit 1\nexec "
      "{} \\\n  --part \"$SLURM_ARRAY_TASK_ID/{}\"\n",
      tasks - 1, shell_word(std::filesystem::current_path()), command, tasks);
  report.is_partial = true;
  return report;
}

}  // namespace fabrisim
