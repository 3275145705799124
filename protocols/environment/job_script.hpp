#pragma once

#include "protocols/environment/variables.hpp"

namespace fabrisim {

struct JobScript {
  /// As they stand when the first launcher starts, or at the end if there is none.
  std::vector<Assignment> exported;
  /// Set but never exported, and changed for a later launch. The library sees neither.
  std::vector<Assignment> unexported;
  std::vector<Assignment> later;
  /// Every `NAME=` in a command, in whatever form.
  std::vector<Assignment> mentioned;
  std::vector<std::string> warnings;
};

/// Reads a shell script's exported variables without running any of it.
JobScript read_job_script(const std::string& path);

}  // namespace fabrisim
