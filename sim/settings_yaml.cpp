#include "sim/settings_yaml.hpp"

#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

class Flattener {
 public:
  Flattener(std::string origin, Source source) : origin_(std::move(origin)), source_(source) {}

  void add(const std::string& key, const YAML::Node& node, const YAML::Mark& mark, int depth, std::string basis = "") {
    if (node.Tag().size() > 1 && node.Tag().starts_with('!')) basis = lower(node.Tag().substr(1));
    const bool in_file = source_ != Source::command_line;
    const std::string place = in_file ? fmt::format("{}:{}", origin_, mark.line + 1) : origin_;
    // Aliases can make a small file endless.
    if (depth > 8 || ++nodes_ > 100'000) throw InputError("{}: past the limit of 8 levels or 100,000 keys", place);
    if (const auto [earlier, fresh] = places_.emplace(key, place); !fresh) {
      throw InputError("{}: duplicate key {}, already set at {}; keep one", place, key, earlier->second);
    }
    if (node.IsMap()) {
      for (const auto& entry : node) {
        if (!entry.first.IsScalar()) throw InputError("{}: a key must be a plain word", place);
        const std::string name = lower(trim(entry.first.Scalar()));
        add(key.empty() ? name : fmt::format("{}.{}", key, name), entry.second, entry.first.Mark(), depth + 1, basis);
      }
      return;
    }
    Setting setting{{}, node.IsSequence(), source_, place, in_file ? std::filesystem::path(origin_).parent_path() : ""};
    setting.basis = std::move(basis);
    if (node.IsScalar()) setting.words.push_back(node.Scalar());
    for (const YAML::Node& item : node) {
      if (!item.IsScalar()) throw InputError("{}: {}: a list holds plain values only", place, key);
      setting.words.push_back(item.Scalar());
    }
    refuse_split_number(key, setting);
    previous_key_ = key;
    values_[key] = std::move(setting);
  }

  Settings::Values take() { return std::move(values_); }

 private:
  // Between braces, YAML reads "12,5 GB/s" as the value 12 and a key "5 GB/s".
  void refuse_split_number(const std::string& key, const Setting& setting) const {
    const std::string_view name = std::string_view(key).substr(key.rfind('.') + 1);
    if (setting.words.empty() && !setting.is_list && name.find_first_of("0123456789") == 0) {
      throw InputError("{}: {}: a comma splits the number; use a decimal point and no thousands separator",
                       setting.place, previous_key_);
    }
  }

  std::string origin_;
  Source source_;
  int nodes_ = 0;
  std::string previous_key_;
  std::map<std::string, std::string> places_;
  Settings::Values values_;
};

/// The parser's own message does not name the commonest causes, which cannot be seen in an editor.
std::string_view likely_cause(const std::string& path) {
  std::ostringstream whole;
  whole << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string text = whole.str();
  const auto holds = [&](std::string_view part) { return text.find(part) != std::string::npos; };
  if (holds("```")) return "remove the Markdown fence";
  if (holds("\r") && !holds("\n")) return "lines end in a bare CR; save the file with LF or CRLF";
  if (holds(":\u00a0") || holds("\n\u00a0")) return "replace the no-break spaces with plain ones";
  return holds("\n\t") ? "indent with spaces, not tabs" : "check the brackets, quotes and indentation";
}

/// Replaces each value's tag with the text that `sources` gives for it.
Settings::Values with_sources_resolved(Settings::Values values) {
  for (auto& [key, setting] : values) {
    if (setting.basis.empty() || setting.basis == assumed) continue;
    const auto source = values.find("sources." + setting.basis);
    if (source == values.end()) {
      throw InputError("{}: {}: !{} is neither !assumed nor an entry of `sources`", setting.place, key, setting.basis);
    }
    setting.basis = join(source->second.words);
  }
  std::erase_if(values, [](const auto& entry) { return entry.first.starts_with("sources."); });
  return values;
}

}  // namespace

Settings::Values read_yaml_file(const std::string& path, Source source) {
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path)) throw InputError("{}: cannot read this file", path);
  std::vector<YAML::Node> documents;
  try {
    documents = YAML::LoadAll(file);
  } catch (const YAML::Exception& error) {
    throw InputError("{}:{}: not valid YAML: {}; {}", path, error.mark.line + 1, error.msg, likely_cause(path));
  }
  std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
  if (documents.size() > 1) throw InputError("{}: holds several YAML documents; keep one", path);
  if (documents.empty() || !documents[0].IsMap())
    throw InputError("{}: is empty, or is not lines of `key: value`", path);
  Flattener flattener(path, source);
  flattener.add("", documents[0], documents[0].Mark(), 0);
  return with_sources_resolved(flattener.take());
}

Settings::Values read_assignment(const std::string& assignment, const std::string& place) {
  const std::size_t equals = assignment.find('=');
  const std::string key = lower(trim(assignment.substr(0, equals)));
  if (equals == std::string::npos || key.empty()) throw InputError("{}: '{}' is not KEY=VALUE", place, assignment);
  Flattener flattener(place, Source::command_line);
  try {
    flattener.add(key, YAML::Load(assignment.substr(equals + 1)), {}, 0);
  } catch (const YAML::Exception& error) {
    throw InputError("{}: {}: the value is not valid YAML: {}", place, key, error.msg);
  }
  return flattener.take();
}

std::string write_yaml(const Settings& settings) {
  const YAML::Node root(YAML::NodeType::Map);
  for (const Parameter& parameter : settings.declared()) {
    const auto found = settings.values().find(parameter.key);
    if (found == settings.values().end()) continue;
    YAML::Node node = root;
    for (const std::string_view name : split(parameter.key, ".")) node.reset(node[std::string(name)]);
    const Setting& setting = found->second;
    if (setting.is_list) {
      node = setting.words;
      node.SetStyle(YAML::EmitterStyle::Flow);
    } else {
      node = join(setting.words);
    }
  }
  return YAML::Dump(root) + "\n";
}

}  // namespace fabrisim
