#include "models/topology/site/site_file.hpp"
#include "models/topology/site/slurm.hpp"
#include "sim/settings/settings_yaml.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

/// A section of topology.yaml.
class YamlSection {
 public:
  YamlSection(const Settings::Values& values, std::string key) : values_(&values), key_(std::move(key)) {}

  YamlSection operator[](const std::string& name) const { return {*values_, key_.empty() ? name : key_ + "." + name}; }
  [[nodiscard]] bool exists() const { return first() != values_->end(); }
  [[nodiscard]] const std::string& place() const { return first()->second.place; }
  /// A list has commas between its words.
  [[nodiscard]] std::string text() const { return values_->contains(key_) ? join(values_->at(key_).words, ",") : ""; }
  [[nodiscard]] bool is_true() const {
    const std::string word = lower(text());
    return word == "true" || word == "yes" || word == "on" || word == "1";
  }
  [[nodiscard]] std::string required(const std::string& name) const {
    if ((*this)[name].text().empty()) throw InputError("{}: this entry has no `{}`", place(), name);
    return (*this)[name].text();
  }
  [[nodiscard]] std::vector<YamlSection> entries() const {
    std::vector<YamlSection> all;
    while ((*this)[std::to_string(all.size())].exists()) all.push_back((*this)[std::to_string(all.size())]);
    return all;
  }

 private:
  [[nodiscard]] Settings::Values::const_iterator first() const {
    const auto inner = values_->lower_bound(key_ + ".");
    return inner != values_->end() && inner->first.starts_with(key_ + ".") ? inner : values_->find(key_);
  }

  const Settings::Values* values_;
  std::string key_;
};

YamlSection chosen_topology(const std::vector<YamlSection>& all, const std::string& path, Settings& settings) {
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const YamlSection& one : all) names.push_back(one.required("topology"));
  const Parameter key{"topology.name", "", "which of a topology.yaml's topologies, if not the cluster's default"};
  if (settings.has(key)) return all[settings.choice(key, names)];
  for (const YamlSection& one : all) {
    if (one["cluster_default"].is_true()) return one;
  }
  if (all.size() != 1)
    throw InputError("{}: no topology is the cluster_default; set topology.name to one of: {}", path, join(names));
  return all.front();
}

[[noreturn]] void refuse_kind(const YamlSection& chosen) {
  const std::string subject = fmt::format("{}: the topology {}", chosen.place(), chosen["topology"].text());
  constexpr std::string_view mend = "choose another with topology.name";
  if (chosen["flat"].exists()) throw InputError("{} is flat, which names no nodes or switches; {}", subject, mend);
  if (chosen["ring"].exists())
    throw InputError("{} is a ring, which does not say what joins its rings; {}", subject, mend);
  if (chosen["torus3d"].exists()) {
    throw InputError(
        "{} is a torus3d, which is not read; write a machine file with `topology: {{kind: torus, dims: [Z, Y, X], "
        "hosts: NODES}}`, or {}",
        subject, mend);
  }
  throw InputError("{} has none of tree, block, flat, ring and torus3d", subject);
}

}  // namespace

std::unique_ptr<Topology> read_slurm_yaml(const std::string& path, Settings& settings) {
  const Settings::Values values = read_yaml_tree(path);
  const YamlSection chosen = chosen_topology(YamlSection(values, "").entries(), path, settings);
  if (!chosen["tree"].exists() && !chosen["block"].exists()) refuse_kind(chosen);
  SlurmTopology topology(settings);
  for (const YamlSection& one : chosen["tree"]["switches"].entries())
    topology.add_switch(one.place(), one.required("switch"), one["nodes"].text(), one["children"].text());
  for (const YamlSection& one : chosen["block"]["blocks"].entries())
    topology.add_block(one.place(), one.required("block"), one["nodes"].text());
  if (const YamlSection sizes = chosen["block"]["block_sizes"]; sizes.exists())
    topology.add_block_sizes(sizes.place(), sizes.text());
  return topology.build(path);
}

}  // namespace fabrisim
