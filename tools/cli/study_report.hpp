#pragma once

#include "tools/report/report.hpp"
#include "tools/studies/trials.hpp"

/// What the studies' reports share.
namespace fabrisim {

/// Puts the workload and the machine in front, and how `sample` was placed.
void name_subject(Report& report, const Workload& workload, const std::string& machine,
                  const TrialResult* sample = nullptr);

/// Prints the runs' warnings, and ends the report with their approximations, the verdict, and lines to paste.
void conclude(Report& report, const std::vector<std::string>& verdict, std::span<const TrialResult> runs,
              const std::vector<std::string>& lines = {});

/// Quoted if need be, so that a shell takes it as it is.
std::string shell_word(const std::string& text);

}  // namespace fabrisim
