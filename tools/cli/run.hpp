#pragma once

#include "tools/cli/scenario_options.hpp"

namespace fabrisim {

/// WORKLOAD with the options that change it, `own`, and those of a job.
std::vector<Option> with_workload_options(std::vector<Option> own);
Option region_option();
std::unique_ptr<Workload> workload_from(const Arguments& arguments, const std::string& text);
inline std::unique_ptr<Workload> workload_from(const Arguments& arguments) {
  return workload_from(arguments, arguments.text("WORKLOAD"));
}

/// One run, with its warnings, and with what `--out` and `--perfetto` need.
Report replay(const Arguments& arguments, Setup& setup, const Workload& workload, bool detailed = false);

}  // namespace fabrisim
