#include "sim/settings/settings_yaml.hpp"

#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <set>
#include <sstream>
#include <utility>

#include "sim/error.hpp"
#include "sim/io/format_names.hpp"
#include "sim/io/text_file.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

class Flattener {
 public:
  Flattener(std::string origin, Source source, bool numbers_lists = false)
      : origin_(std::move(origin)), source_(source), numbers_lists_(numbers_lists) {}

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
    if (numbers_lists_ && node.IsSequence() && node.size() > 0 && node.begin()->IsMap()) {
      add_entries(key, node, depth);
      return;
    }
    Setting setting{{}, node.IsSequence(), source_, place, in_file ? std::filesystem::path(origin_).parent_path() : ""};
    setting.basis = std::move(basis);
    if (node.IsScalar()) setting.words.push_back(node.Scalar());
    for (const YAML::Node& item : node) {
      if (!item.IsScalar()) throw InputError("{}: {}: a list holds plain values only", place, key);
      setting.words.push_back(item.Scalar());
    }
    bytes_ += key.size() + setting.basis.size();
    for (const std::string& word : setting.words) bytes_ += sizeof(std::string) + word.size();
    if (bytes_ > std::size_t{64} << 20U) throw InputError("{}: aliases expand past the limit of 64 MiB", place);
    refuse_split_number(key, setting);
    previous_key_ = key;
    values_[key] = std::move(setting);
  }

  Settings::Values take() { return std::move(values_); }

 private:
  void add_entries(const std::string& key, const YAML::Node& list, int depth) {
    std::size_t number = 0;
    for (const YAML::Node& item : list)
      add(fmt::format("{}{}{}", key, key.empty() ? "" : ".", number++), item, item.Mark(), depth + 1);
  }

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
  bool numbers_lists_;
  int nodes_ = 0;
  std::size_t bytes_ = 0;
  std::string previous_key_;
  std::map<std::string, std::string> places_;
  Settings::Values values_;
};

/// The parser's own message does not name the commonest causes, which cannot be seen in an editor.
std::string_view likely_cause(const std::string& text) {
  const auto holds = [&](std::string_view part) { return text.find(part) != std::string::npos; };
  if (holds("```")) return "remove the Markdown fence";
  if (holds(":\u00a0") || holds("\n\u00a0")) return "replace the no-break spaces with plain ones";
  return holds("\n\t") || holds("-\t") ? "indent with spaces, not tabs" : "check the brackets, quotes and indentation";
}

YAML::Node node_of(const Setting& setting) {
  YAML::Node node = setting.is_list ? YAML::Node(setting.words) : YAML::Node(join(setting.words));
  node.SetStyle(YAML::EmitterStyle::Flow);
  return node;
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

/// Goes through a text before its nodes are built, which takes hundreds of bytes for each.
class Precheck final : public YAML::EventHandler {
 public:
  explicit Precheck(std::string path) : path_(std::move(path)) {}

  // At a comma outside brackets, yaml-cpp 0.7 finds empty documents for ever.
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(start_, mark.pos) == mark.pos) throw YAML::ParserException(mark, "a stray comma or other mark");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override { count(); }
  void OnAlias(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override { count(); }
  void OnScalar(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                const std::string& /*value*/) override {
    count();
  }
  void OnSequenceStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                       YAML::EmitterStyle::value /*style*/) override {
    count();
  }
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {
    count();
  }
  void OnMapEnd() override {}

 private:
  void count() {
    if (++nodes_ > 500'000) throw InputError("{}: past the limit of 500,000 keys and values", path_);
  }

  std::string path_;
  int start_ = -1;
  int nodes_ = 0;
};

/// By its name, or because its first line starts with a key.
bool is_meant_as_yaml(const std::string& path, const std::string& text) {
  if (lower(path).ends_with(".yaml") || lower(path).ends_with(".yml")) return true;
  for (const std::string_view line : split(text, "\n")) {
    if (line.starts_with('#') || line.starts_with("```")) continue;
    const std::size_t end = lower(line).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.-");
    return line.starts_with("---") || line.starts_with('{') || (end != std::string::npos && line[end] == ':');
  }
  return true;
}

[[noreturn]] void refuse_unknown_format(const std::string& path) {
  throw InputError("{}: this is in a format that is not read here; expected YAML's lines of `key: value`", path);
}

YAML::Node parse_document(const std::string& text, const std::string& path, bool may_be_list = false) {
  std::vector<YAML::Node> documents;
  try {
    std::istringstream stream(text);
    Precheck precheck(path);
    for (YAML::Parser parser(stream); parser.HandleNextDocument(precheck);) {
    }
    documents = YAML::LoadAll(text);
  } catch (const YAML::DeepRecursion&) {
    throw InputError("{}: nested past the limit of 8 levels", path);
  } catch (const YAML::Exception& error) {
    if (!is_meant_as_yaml(path, text)) refuse_unknown_format(path);
    throw InputError("{}:{}: not valid YAML: {}; {}", path, error.mark.line + 1, error.msg, likely_cause(text));
  }
  std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
  if (documents.size() > 1) throw InputError("{}: holds several YAML documents; keep one", path);
  if (documents.empty()) throw InputError("{}: is empty; expected lines of `key: value`", path);
  if (!documents[0].IsMap() && !(may_be_list && documents[0].IsSequence())) refuse_unknown_format(path);
  return documents[0];
}

YAML::Node load_document(const std::string& path, bool may_be_list = false) {
  return parse_document(read_text(path, mebibytes(16)), path, may_be_list);
}

void fill_tree(YamlTree& tree, const YAML::Node& node, const std::string& path, int depth, std::size_t& size) {
  // Aliases can make a small file endless.
  size += 100 + (node.IsScalar() ? node.Scalar().size() : 0) + tree.key.size();
  if (depth > 32 || size > std::size_t{16} << 20U)
    throw InputError("{}: past the limit of 32 levels or 16 MiB", tree.place);
  tree.kind = node.IsMap() ? YamlTree::Kind::section : node.IsSequence() ? YamlTree::Kind::list : YamlTree::Kind::value;
  if (node.IsScalar()) tree.value = node.Scalar();
  std::set<std::string> keys;
  for (const auto& entry : node) {
    YamlTree& item = tree.items.emplace_back();
    item.place = fmt::format("{}:{}", path, (node.IsMap() ? entry.first.Mark() : entry.Mark()).line + 1);
    if (node.IsMap()) {
      if (!entry.first.IsScalar()) throw InputError("{}: a key must be a plain word", item.place);
      item.key = lower(trim(entry.first.Scalar()));
      if (!keys.insert(item.key).second) throw InputError("{}: duplicate key {}; keep one", item.place, item.key);
    }
    fill_tree(item, node.IsMap() ? entry.second : YAML::Node(entry), path, depth + 1, size);
  }
}

Settings::Values flattened(const YAML::Node& section, const std::string& path, Source source) {
  Flattener flattener(path, source);
  flattener.add("", section, section.Mark(), 0);
  return with_sources_resolved(flattener.take());
}

}  // namespace

Settings::Values read_yaml_file(const std::string& path, Source source) {
  const auto read = [&] { return flattened(load_document(path), path, source); };
  return naming_other_formats(path, "a machine, library, study or price file", read);
}

std::vector<Settings::Values> read_yaml_list(const std::string& path, const std::string& key) {
  const YAML::Node document = naming_other_formats(path, "a list of " + key, [&] { return load_document(path); });
  const bool has_key =
      document.size() == 1 && document.begin()->first.IsScalar() && lower(document.begin()->first.Scalar()) == key;
  const YAML::Node list = has_key ? document.begin()->second : YAML::Node();
  if (!list.IsSequence() || list.size() == 0)
    throw InputError("{}: expected the one key `{}`, once, with a list", path, key);
  if (list.size() > 10'000) throw InputError("{}: past the limit of 10,000 entries", path);
  std::vector<Settings::Values> all;
  for (const YAML::Node& entry : list) {
    if (!entry.IsMap())
      throw InputError("{}:{}: each entry is a section, as in {{file: osu_bw.out, nodes: 2}}", path,
                       entry.Mark().line + 1);
    all.push_back(flattened(entry, path, Source::file));
  }
  return all;
}

Settings::Values read_yaml_tree(const std::string& path) {
  const YAML::Node document = load_document(path, true);
  Flattener flattener(path, Source::file, true);
  flattener.add("", document, document.Mark(), 0);
  return flattener.take();
}

YamlTree parse_yaml(const std::string& text, const std::string& path) {
  YamlTree tree;
  tree.place = path;
  std::size_t size = 0;
  fill_tree(tree, parse_document(text, path), path, 0, size);
  return tree;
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

std::string yaml_value(const Setting& setting) { return YAML::Dump(node_of(setting)); }

std::string write_yaml(const Settings& settings) {
  const YAML::Node root(YAML::NodeType::Map);
  for (const Parameter& parameter : settings.declared()) {
    const auto found = settings.values().find(parameter.key);
    if (found == settings.values().end()) continue;
    YAML::Node node = root;
    for (const std::string_view name : split(parameter.key, ".")) node.reset(node[std::string(name)]);
    node = node_of(found->second);
  }
  return YAML::Dump(root) + "\n";
}

}  // namespace fabrisim
