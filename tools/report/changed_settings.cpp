#include "tools/report/changed_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/settings/settings_yaml.hpp"
#include "sim/statistics/random.hpp"
#include "sim/text.hpp"
#include "tools/report/stored_scenario.hpp"

namespace fabrisim {
namespace {

std::string scenario_text(const Stored& result, const std::string& name) {
  return result.scenario.contains(name) ? result.scenario.at(name) : "{}";
}

/// A run is told by its scenario. So is a study that has no command line, since a program of the user's stored it.
bool is_told_by_scenario(const Stored& result) { return is_run(result) || !result.scenario.contains("arguments"); }

/// Gives the fields of a stored job the names of their options. One that is empty, 0 or false is not set.
void add_job(const Json& job, std::map<std::string, std::vector<std::string>>& all) {
  const auto set = [&](const std::string& option, const Json& value) {
    all.erase(option);
    if (value.is_array() && !value.empty()) all[option] = json_texts(value);
    if (const std::string text = json_text(value); !text.empty() && text != "unstated") all[option] = {text};
    if (value.is_number() && (value != 0 || option == "--seed" || option == "--compute-scale"))
      all[option] = {value.is_number_float() ? fmt::format("{}", json_number(value)) : value.dump()};
    if (json_flag(value)) all[option] = {"true"};
  };
  set("WORKLOAD", json_field(job, "workload", "source"));
  set("--region", json_field(job, "workload", "region"));
  all.erase("--from");  // the region says both
  all.erase("--to");
  set("--ppn", json_field(job, "ranks_per_node"));
  set("--fail-links", json_field(job, "failed_links"));
  for (const char* const field :
       {"placement", "allocation", "buffers", "seed", "compute_scale", "jitter", "allow_incomplete", "background",
        "copies", "traffic_class", "neighbour_class", "model", "slow_links"}) {
    std::string option = std::string("--") + field;
    std::replace(option.begin(), option.end(), '_', '-');
    set(option, json_field(job, field));
  }
  Json::array_t neighbours;
  for (const Json& other : json_list(job, "neighbours")) {
    const std::string allocation = json_text(other, "allocation");
    neighbours.emplace_back(json_text(other, "workload", "source") + (allocation == "first" ? "" : "@" + allocation));
  }
  set("--with", neighbours);
  if (const Json mix = job.value("jobs", Json()); mix.is_object())
    set("--jobs", Json::array_t{json_text(mix, "log").empty() ? "usual" : json_text(mix, "log")});
}

/// The keys and variables that its command line sets.
std::map<std::string, std::string> assignments_of(const Stored& result) {
  std::map<std::string, std::string> all;
  auto options = options_of(result);
  for (const char* const option : {"--set", "--env"}) {
    for (const std::string& text : options[option])
      all[text.substr(0, text.find('='))] = text.substr(text.find('=') + 1);
  }
  return all;
}

std::map<std::string, std::string> settings_of(const Stored& result) {
  std::map<std::string, std::string> all;
  std::set<std::string> taken_in{"--set", "--env"};
  if (is_told_by_scenario(result)) {
    // The resolved machine has taken in the options that change it.
    taken_in.insert({"--on", "--mpi", "--env-file", "RESULT"});
    for (const auto& [key, setting] :
         read_assignment("machine=" + scenario_text(result, "machine"), "the stored machine")) {
      if (key != "machine.about") all[key.substr(key.find('.') + 1)] = join(setting.words);
    }
  } else {
    all = assignments_of(result);
  }
  for (const auto& [name, values] : options_of(result)) {
    if (!taken_in.contains(name)) all[name] = join(values);
  }
  if (result.scenario.contains("placement"))
    all["the placement file's hash"] = fmt::format("{:016x}", hash_of_text(result.scenario.at("placement")));
  return all;
}

/// Of a path or a generator, the parts that the other lacks.
std::string own_parts(const std::string& text, const std::string& other) {
  const std::vector<std::string_view> parts = split(text, "/:,");
  const std::vector<std::string_view> others = split(other, "/:,");
  std::vector<std::string> own;
  for (const std::string_view part : parts) {
    if (std::find(others.begin(), others.end(), part) == others.end()) own.emplace_back(part);
  }
  return own.empty() ? text.substr(text.rfind('/') + 1) : join(own, ",");
}

std::string phrase_for(const ChangedSetting& change, std::size_t side) {
  const std::string& name = change.name;
  const std::string& value = change.values.at(side);
  const std::string label = name == "--with" ? "neighbour" : name.substr(name.starts_with("--") ? 2 : 0);
  const bool has_default = !name.starts_with("--") || name == "--ppn" || name == "--placement" || name == "--mpi";
  if (value.empty()) return (has_default ? "default " : "no ") + label;
  const bool names_itself = name == "WORKLOAD" || name == "name" || name == "--on";
  const bool is_path = name == "WORKLOAD" || name == "--on" || value.starts_with('/');
  const std::string shown = is_path ? own_parts(value, change.values.at(1 - side)) : value;
  const std::string cut = fmt::format("{:.40}", shown);
  return (names_itself ? "" : label + " ") + cut + (cut == shown ? "" : "...");
}

/// The changes that a user made, without those that follow from another, as a machine's keys do from its name.
std::vector<ChangedSetting> root_changes(const Stored& first, const Stored& second) {
  std::vector<ChangedSetting> changes = changed_settings(first, second);
  const auto is_changed = [&](std::string_view name) {
    return std::any_of(changes.begin(), changes.end(), [&](const ChangedSetting& one) { return one.name == name; });
  };
  std::map<std::string, std::string> assigned = assignments_of(first);
  assigned.merge(assignments_of(second));
  const auto is_root = [&](const ChangedSetting& change) {
    const std::string& name = change.name;
    if (name == "WORKLOAD" || name == "name" || name.starts_with("--") || assigned.contains(name)) return true;
    return (name == "mpi.library" || name == "topology.kind") && !is_changed("name");
  };
  std::vector<ChangedSetting> roots;
  std::copy_if(changes.begin(), changes.end(), std::back_inserter(roots), is_root);
  std::stable_partition(roots.begin(), roots.end(), [](const ChangedSetting& change) {
    return change.name == "WORKLOAD" || change.name == "name" || change.name == "--on";
  });
  return roots.empty() ? changes : roots;
}

}  // namespace

std::map<std::string, std::vector<std::string>> options_of(const Stored& result) {
  std::map<std::string, std::vector<std::string>> all;
  const Json arguments = parse_json(scenario_text(result, "arguments"));
  for (const auto& [name, values] : json_members(arguments)) all[name] = json_texts(values);
  if (is_told_by_scenario(result)) add_job(job_of(result), all);
  for (const char* const output :
       {"--out", "--force", "--json", "--csv", "-o", "--threads", "--perfetto", "--perfetto-ranks"})
    all.erase(output);
  return all;
}

std::vector<ChangedSetting> changed_settings(const Stored& first, const Stored& second) {
  std::array all{settings_of(first), settings_of(second)};
  // A default that was spelled out is no change.
  if (is_run(first) && is_run(second) && all[0]["--ppn"] != all[1]["--ppn"]) {
    all[0]["--ppn"] = fmt::format("{}", json_number(first.summary, "ppn"));
    all[1]["--ppn"] = fmt::format("{}", json_number(second.summary, "ppn"));
  }
  std::set<std::string> keys;
  for (const auto& settings : all) {
    for (const auto& [key, value] : settings) keys.insert(key);
  }
  std::vector<ChangedSetting> changes;
  for (const std::string& key : keys) {
    if (all[0][key] != all[1][key]) changes.push_back({key, {all[0][key], all[1][key]}});
  }
  return changes;
}

std::array<std::string, 2> names_by_difference(const Stored& first, const Stored& second) {
  if (!same_command(first, second)) return {first.command, second.command};
  constexpr std::size_t most_phrases = 3;
  const std::vector<ChangedSetting> changes = root_changes(first, second);
  std::array<std::string, 2> names;
  for (std::size_t side = 0; side < names.size(); ++side) {
    std::vector<std::string> phrases;
    for (std::size_t i = 0; i < std::min(changes.size(), most_phrases); ++i)
      phrases.push_back(phrase_for(changes[i], side));
    if (changes.size() > most_phrases) phrases.push_back(fmt::format("and {} more", changes.size() - most_phrases));
    names.at(side) = join(phrases);
  }
  if (names[0] != names[1]) return names;
  if (first.version != second.version) return {"version " + first.version, "version " + second.version};
  return {"first", "second"};
}

}  // namespace fabrisim
