#pragma once

#include <array>

#include "tools/report/stored.hpp"

/// Finds what differs between the settings and options of two stored results, to explain and label a comparison.
namespace fabrisim {

struct ChangedSetting {
  /// A machine key, or an option.
  std::string name;
  /// Empty where it is not set.
  std::array<std::string, 2> values;
};

/// The options that a result's command was given, except those that only say where its output goes. A run's placement
/// is the one that it used.
std::map<std::string, std::vector<std::string>> options_of(const Stored& result);

std::vector<ChangedSetting> changed_settings(const Stored& first, const Stored& second);

/// A short name for each result, made from what differs, such as "allocation first" and "allocation random". The two
/// are never equal.
std::array<std::string, 2> names_by_difference(const Stored& first, const Stored& second);

}  // namespace fabrisim
