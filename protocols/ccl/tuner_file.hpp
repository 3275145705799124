#pragma once

#include <span>
#include <string>

#include "protocols/ccl/profile.hpp"

/// The CSV file of NCCL's example tuner plug-in, which NCCL_TUNER_CONFIG_FILE names.
namespace fabrisim {

/// Refuses a name that the plug-in would silently take for another, and warns of columns that are not modelled.
std::vector<TunerRule> read_tuner_file(const std::string& path, Settings& settings);
std::string tuner_file_text(std::span<const TunerRule> rules);

/// A row's choice in one word: `tree/ll128`, or with its channels `tree/ll128/4`.
std::string name_of(CclChoice choice);
/// The other way round. Throws InputError.
CclChoice ccl_choice_named(std::string_view name);

}  // namespace fabrisim
