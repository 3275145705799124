#pragma once

#include "tools/cli/command.hpp"

namespace fabrisim {

/// The command line that a study file stands for. Its keys are `command`, and that command's options without their
/// dashes.
std::vector<std::string> words_of_study(const std::string& path, const std::vector<Command>& commands);

}  // namespace fabrisim
