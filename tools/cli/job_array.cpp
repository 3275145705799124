#include "tools/cli/job_array.hpp"

#include "sim/io/files.hpp"
#include "tools/report/conclusion.hpp"

namespace fabrisim {

std::vector<Option> with_array_options(std::vector<Option> own) {
  own.push_back({"--emit", "slurm", "Write a job array over the runs, and run none"});
  own.push_back({"--part", "I/N", "Run only every Nth run from the Ith, as that array's tasks do"});
  return own;
}

ArrayPart array_part_from(const Arguments& arguments) {
  if ((arguments.has("--emit") || arguments.has("--part")) && !arguments.has("--out"))
    throw InputError("--emit and --part need --out DIR, which keeps the points");
  if (arguments.has("--emit") && arguments.choice("--emit", {"slurm"}) == 0 && arguments.has("--part"))
    throw InputError("give --emit or --part, not both");
  ArrayPart part;
  if (arguments.has("--out")) part.cache = std::filesystem::path(arguments.text("--out")) / "points";
  if (!arguments.has("--part")) return part;
  std::tie(part.first, part.stride) = arguments.value("--part", [](std::string_view text) {
    const auto numbers = split(text, "/");
    if (numbers.size() != 2 || parse_count(numbers[0]) >= parse_count(numbers[1]))
      throw InputError("'{}' is not I/N, with I from 0 to N - 1", text);
    return std::pair(parse_count(numbers[0]), parse_count(numbers[1]));
  });
  return part;
}

Report emit_job_array(const std::string& name, const Arguments& arguments, const std::vector<Option>& own_options,
                      std::size_t points) {
  // Slurm's default limit on an array.
  const std::size_t tasks = std::min<std::size_t>(points, 1000);
  std::string command = shell_word(this_program()) + " " + name;
  for (const std::string& workload : arguments.all("WORKLOAD")) command += " " + shell_word(workload);
  std::vector<Option> options = without(own_options, {"WORKLOAD", "--emit"});
  options.push_back({"--out", "", ""});
  for (const Option& option : options) {
    for (const std::string& value : arguments.all(option.name)) {
      command += " \\\n  " + option.name + (option.kind == Option::Kind::flag ? "" : " " + shell_word(value));
    }
  }
  const std::string path = std::filesystem::path(arguments.text("--out")) / (name + ".sbatch");
  Report report{{{"script", path}, {"points", points}, {"tasks", tasks}},
                fmt::format("Wrote {} for {}. Submit it with sbatch, adding your account and time limit.\nThen give "
                            "this command again without --emit, which gathers them.\n",
                            path, counted(static_cast<std::int64_t>(points), "point"))};
  report.files[path] = fmt::format(
      "#!/bin/sh\n#SBATCH --job-name=fabrisim-{}\n#SBATCH --array=0-{}\n#SBATCH --ntasks=1\ncd {} || exit 1\nexec "
      "{} \\\n  --part \"$SLURM_ARRAY_TASK_ID/{}\"\n",
      name, tasks - 1, shell_word(std::filesystem::current_path()), command, tasks);
  report.is_partial = true;
  return report;
}

}  // namespace fabrisim
