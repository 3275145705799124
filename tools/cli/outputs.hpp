#pragma once

#include "tools/cli/command.hpp"

/// What every command can do with its report: JSON, CSV, and a stored result with its page.
namespace fabrisim {

void add_output_options(Command& command);

/// Refuses before the work what could not be written after it.
void check_outputs(const Command& command, const Arguments& arguments);

/// Writes the files, and returns what is to be printed.
std::string deliver(const Command& command, const Arguments& arguments, Report report);

}  // namespace fabrisim
