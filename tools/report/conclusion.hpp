#pragma once

#include "tools/api/study.hpp"
#include "tools/report/report.hpp"

/// How the report of a study begins and ends.
namespace fabrisim {

/// Starts a report with what was run, and where. `sample` adds the job's nodes and ranks a node.
void name_subject(Report& report, const Workload& workload, const std::string& machine,
                  const TrialResult* sample = nullptr);

/// Ends a report with its approximations, its verdict, and the `lines` for a job script.
void conclude(Report& report, const StudyResult& study, const std::vector<std::string>& verdict,
              const std::vector<std::string>& lines = {});

/// The text as one word of a shell's command.
std::string shell_word(const std::string& text);

}  // namespace fabrisim
