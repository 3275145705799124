#include "tools/cli/study_file.hpp"

#include "sim/settings/settings_yaml.hpp"
#include "tools/studies/sweep/sweep.hpp"

namespace fabrisim {
namespace {

/// A file's name is relative to the study, if the file is there.
std::string located(const std::string& value, const std::filesystem::path& folder) {
  std::error_code ignored;
  return !value.empty() && std::filesystem::exists(folder / value, ignored) ? (folder / value).string() : value;
}

std::string key_of(const Option& option) { return lower(option.name.substr(option.name.find_first_not_of('-'))); }

void add_words(const Option& option, const std::string& key, Settings& study, std::vector<std::string>& words,
               std::vector<std::string>& positional) {
  const Parameter parameter{key, "", option.help};
  if (!study.has(parameter)) return;
  if (option.kind == Option::Kind::flag) {
    if (study.flag(parameter)) words.push_back(option.name);
    return;
  }
  std::vector<std::string> values = study.texts(parameter);
  if (values.empty()) study.refuse(key, "has no value; give one, or remove the key");
  if (option.kind != Option::Kind::repeated) values = {join(values, ",")};
  const bool is_output = option.name == "-o" || option.name == "--out";
  for (const std::string& value : values) {
    if (option.name.starts_with('-')) words.push_back(option.name);
    (option.name.starts_with('-') ? words : positional)
        .push_back(is_output ? value : located(value, study.values().at(key).folder));
  }
}

/// `set` and `vary` may be sections of machine keys, as in a machine file.
void add_section(const Option& option, const std::string& key, Settings& study, std::vector<std::string>& words) {
  for (const auto& [inner, setting] : study.values()) {
    if (!inner.starts_with(key + ".") || !study.has({inner, "", ""})) continue;
    const std::string name = inner.substr(key.size() + 1);
    std::vector<std::string> values = setting.words;
    for (std::string& value : values) value = name == "on" ? located(value, setting.folder) : value;
    words.insert(words.end(), {option.name, (is_variable(name) ? upper(name) : name) + "=" +
                                                (option.name == "--set" ? yaml_value(setting) : join(values, ","))});
  }
}

}  // namespace

std::vector<std::string> words_of_study(const std::string& path, const std::vector<Command>& commands,
                                        const std::vector<std::string>& further) {
  Settings study(path);
  study.overlay(read_yaml_file(path, Source::file));
  study.has({"about", "", "what it is for"});
  const Command& command = study.pick({"command", "", "such as sweep, or tune thresholds"}, commands);
  std::vector<std::string> words;
  for (const std::string_view word : split(command.name, " ")) words.emplace_back(word);
  std::vector<std::string> named;
  for (const Option& option : command.options) {
    const auto names_it = [&](const std::string& word) { return word.substr(0, word.find('=')) == option.name; };
    if (option.kind != Option::Kind::repeated && std::any_of(further.begin(), further.end(), names_it)) {
      study.has({key_of(option), "", option.help});
      continue;
    }
    add_words(option, key_of(option), study, named, words);
    if (option.name == "WORKLOAD") add_words(option, "workloads", study, named, words);
    if (option.name == "--set" || option.name == "--vary" || option.name == "--env")
      add_section(option, key_of(option), study, named);
  }
  study.refuse_unknown_keys();
  words.insert(words.end(), named.begin(), named.end());
  return words;
}

}  // namespace fabrisim
