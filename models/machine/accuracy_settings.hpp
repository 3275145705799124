#pragma once

#include "models/machine/machine.hpp"

namespace fabrisim {

/// Nothing if the section is missing, or is of `none`.
std::optional<Accuracy> read_accuracy(Settings& settings, const std::string& section);

}  // namespace fabrisim
