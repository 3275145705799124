#pragma once

#include "protocols/mpi/environment/shell_variables.hpp"

/// What the options of launchers, of `env` and of schedulers do to a job's environment.
namespace fabrisim {

bool is_launcher(const ShellWord& word);

/// Turns the shell's variables into those that the ranks get. `words` is the whole command, whose launcher may follow
/// assignments, `env` and the like.
void apply_launch(ShellWords words, ShellVariables& variables);

/// For a directive such as `#PBS -v`, or the same options of a command such as `qsub`.
void apply_scheduler_options(ShellWords words, ShellVariables& variables);

/// Those among `words` that place ranks.
std::vector<std::string> placement_options_in(ShellWords words);

}  // namespace fabrisim
