#pragma once

#include <array>

#include "tools/report/stored.hpp"

/// How two stored results were asked for differently.
namespace fabrisim {

struct ChangedSetting {
  /// A machine key, or an option.
  std::string name;
  /// Empty where it is not set.
  std::array<std::string, 2> values;
};

/// What the command was given, by option, but for where its output goes. A run's placement is the one that it used.
std::map<std::string, std::vector<std::string>> options_of(const Stored& result);

std::vector<ChangedSetting> changed_settings(const Stored& first, const Stored& second);

/// A short name for each from what differs, such as "allocation first" and "allocation random". They are never equal.
std::array<std::string, 2> names_by_difference(const Stored& first, const Stored& second);

}  // namespace fabrisim
