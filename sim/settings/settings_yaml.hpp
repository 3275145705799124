#pragma once

#include <string>

#include "sim/settings/settings.hpp"

namespace fabrisim {

/// A YAML file's values by dotted, lower-case key. A tag on a value or a section gives its basis: `!assumed`, or the
/// name of an entry in the file's `sources`.
Settings::Values read_yaml_file(const std::string& path, Source source);

/// A file whose one key holds a list of sections.
std::vector<Settings::Values> read_yaml_list(const std::string& path, const std::string& key);

/// A file of any shape, in which the sections in a list are named 0, 1 and so on.
Settings::Values read_yaml_tree(const std::string& path);

/// YAML in the order of its text, for files in which that matters.
struct YamlTree {
  enum class Kind : std::uint8_t { value, list, section };
  Kind kind = Kind::value;
  /// Within a section, in lower case.
  std::string key;
  /// As "file.yaml:4".
  std::string place;
  std::string value;
  std::vector<YamlTree> items;
};

/// `path` only names the text in errors.
YamlTree parse_yaml(const std::string& text, const std::string& path);

/// `KEY=VALUE`, where the value is YAML.
Settings::Values read_assignment(const std::string& assignment, const std::string& place);

/// As it would stand after a key.
std::string yaml_value(const Setting& setting);

/// Every declared key that has a value, as a file that reads back to the same settings.
std::string write_yaml(const Settings& settings);

}  // namespace fabrisim
