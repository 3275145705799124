#pragma once

#include "tools/api/study.hpp"
#include "tools/cli/command.hpp"

/// The options that many commands share, and the interface's values that they stand for.
namespace fabrisim {

// Each adds a set of options to a command's `own`, and includes the set above it.
std::vector<Option> with_machine_options(std::vector<Option> own);
std::vector<Option> with_simulation_options(std::vector<Option> own);
std::vector<Option> with_job_options(std::vector<Option> own);
std::vector<Option> with_workload_options(std::vector<Option> own);

Option threads_option();
Option jobs_option();
/// Null for the usual sizes.
std::shared_ptr<const JobLog> job_log_from(const Arguments& arguments);
std::vector<Neighbour> neighbours_from(const Arguments& arguments);
Option buffers_option();
/// `--region`, `--from` and `--to`, which `workload_from` reads.
std::vector<Option> with_region_options(std::vector<Option> own);

/// The machine that the argument `name` gives, if it is given, with all that the options change in it.
MachineConfig machine_from(const Arguments& arguments, const std::string& name = "--on");
/// Without a workload.
Scenario scenario_from(const Arguments& arguments);
/// The caller's machine or workload that `text` stands for; null if there is none.
std::shared_ptr<LoadedMachine> loaded_machine(const Arguments& arguments, const std::string& text);
std::shared_ptr<const Workload> loaded_workload(const Arguments& arguments, const std::string& text);
std::shared_ptr<const Workload> workload_from(const Arguments& arguments, const std::string& text);
Execution execution_from(const Arguments& arguments);
Buffers buffers_from(const Arguments& arguments);
std::uint64_t seed_from(const Arguments& arguments);

/// A scenario with the workload that `text` names, if there is one. Its machine is checked before a long trace is
/// read, and stays resolved while this lives.
struct GivenScenario {
  GivenScenario(const Arguments& arguments, const std::string& text);
  explicit GivenScenario(const Arguments& arguments) : GivenScenario(arguments, arguments.text("WORKLOAD")) {}

  Scenario scenario;
  std::shared_ptr<const System> resolved;
};

}  // namespace fabrisim
