#pragma once

#include "sim/settings/settings.hpp"

namespace fabrisim {

/// Reads the fields of one variable or constraint in a library's profile.
class ProfileEntry {
 public:
  ProfileEntry(Settings& profile, std::string section) : profile_(profile), section_(std::move(section)) {}

  [[nodiscard]] Parameter field(const std::string& name) const { return {section_ + "." + name, "", name}; }
  std::vector<std::string> list(const std::string& name) {
    return profile_.has(field(name)) ? profile_.texts(field(name)) : std::vector<std::string>();
  }
  std::int64_t number(const std::string& name, std::int64_t otherwise = 0, Range<double> range = {-1e12, 1e12}) {
    return profile_.has(field(name)) ? static_cast<std::int64_t>(profile_.number(field(name), range)) : otherwise;
  }

 private:
  Settings& profile_;
  std::string section_;
};

/// Removes a section of such entries, and refuses a field that was not read.
inline void take_section(Settings& profile, const std::string& section) {
  for (const auto& [key, setting] : profile.values()) {
    if (key.starts_with(section + ".") && !profile.is_declared(key)) profile.refuse(key, "there is no such field");
  }
  profile.erase_section(section);
}

}  // namespace fabrisim
