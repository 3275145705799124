#pragma once

#include "mpi_replay/scenario/setup.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/session.hpp"

namespace fabrisim {

/// `--set`, `--mpi` and the library's variables, after `own`.
std::vector<Option> with_machine_options(std::vector<Option> own);
/// Those, `--on`, damage, `--seed` and `--threads`.
std::vector<Option> with_simulation_options(std::vector<Option> own);

/// Those, and the options that place a job and surround it.
std::vector<Option> with_job_options(std::vector<Option> own);

ScenarioChoice scenario_from(const Arguments& arguments);
Option threads_option();
Option buffers_option();
Buffers buffers_from(const Arguments& arguments);
void print_warnings(const Setup& setup);
/// Loads the machine that the option `name` gives, and prints its warnings.
System system_from(const Arguments& arguments, const std::string& name = "--on");
std::uint64_t seed_from(const Arguments& arguments);

}  // namespace fabrisim
