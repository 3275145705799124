#pragma once

#include <string>
#include <vector>

namespace fabrisim {

struct ShellWord {
  /// Without its quotes.
  std::string text;
  bool substituted = false;
};

/// One simple command of a script.
struct ShellCommand {
  std::vector<ShellWord> words;
  int line = 0;
  /// It follows `&&` or `||`, or is inside parentheses or a pipe.
  bool guarded = false;
};

/// Splits a script into commands, leaving out comments and here-documents. A `#SBATCH` line is a command of that name.
std::vector<ShellCommand> split_commands(std::string_view script);

}  // namespace fabrisim
