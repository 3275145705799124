#pragma once

#include "tools/cli/command.hpp"

namespace fabrisim {

/// The command line that a study file stands for. Its keys are `command`, and that command's options without their
/// dashes. The options among the `further` words replace the file's.
std::vector<std::string> words_of_study(const std::string& path, const std::vector<Command>& commands,
                                        const std::vector<std::string>& further);

}  // namespace fabrisim
