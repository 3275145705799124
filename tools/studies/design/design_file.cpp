#include "tools/studies/design/design_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "models/machine/component_costs.hpp"
#include "models/topology/registry.hpp"
#include "sim/settings/settings_yaml.hpp"
#include "sim/text.hpp"
#include "tools/studies/design/floor_plan.hpp"

namespace fabrisim {
namespace {

/// Whether the user's key leaves no room for one that the design would have.
bool displaces(const std::string& given, const std::string& key) {
  const std::vector<std::string_view> words = split(key, ".");
  if (key == given) return true;
  if (given == "cost.cable" || given == "cost.metre") return key.starts_with("cost.cables.");
  if (given == "routing.algorithm" || given == "flow_control.kind" || given == "congestion_control.kind")
    return words[0] == split(given, ".")[0];
  return words.size() == 3 && words[0] == "links" && given == fmt::format("links.{}", words[2]);
}

std::string quoted_text(const std::string& text) { return yaml_value({{text}, false, Source::file, "", ""}); }

class DesignFile {
 public:
  DesignFile(const std::string& name, const std::string& topology, const DesignBasis& basis)
      : basis_(basis), given_(basis.given()), lines_{{"name", name}, {"topology", topology}} {
    Settings shape(name);
    shape.overlay(read_assignment("topology=" + topology, name));
    shape.overlay(read_assignment(fmt::format("node.nics={}", basis.size.nics), name));
    topology_ = shape.pick({"topology.kind", "", ""}, topology_kinds()).read(shape);
    lines_.emplace_back("node.nics", std::to_string(basis.size.nics));
    lines_.emplace_back("switch.radix", std::to_string(basis.size.radix));
  }

  void add_technology() {
    for (const auto& [key, setting] : fabric_keys(basis_.technology, topology_->family(), basis_.catalog)) {
      if (setting.basis != assumed && !setting.basis.empty())
        tags_.try_emplace(setting.basis, fmt::format("source{}", tags_.size() + 1));
      const std::string tag = tags_.contains(setting.basis) ? tags_.at(setting.basis) : setting.basis;
      lines_.emplace_back(key, (tag.empty() ? "" : "!" + tag + " ") + yaml_value(setting));
    }
  }

  void add_switches_and_nics(std::int64_t ports) {
    const PartPrices& prices = basis_.prices;
    quote("cost.switch", prices.switch_of(ports));
    quote("cost.nic", prices.nic);
    if (!prices.watts_a_port) return;
    assume("power.switch", prices.watts_a_port->amount * static_cast<double>(ports), "W");
    assume("power.nic", prices.watts_a_port->amount, "W");
  }

  void add_cables() {
    const PartPrices& prices = basis_.prices;
    std::vector<std::vector<double>> lengths = cable_lengths(*topology_);
    bool has_optics = false;
    for (std::size_t i = 0; i < lengths.size(); ++i) {
      const std::string name = topology_->link_classes()[i];
      for (const std::string& key : {std::string("links.length"), fmt::format("links.{}.length", name)}) {
        if (given_.has({key, "", ""})) lengths[i] = {given_.measure({key, "", ""}, "m")};
      }
      const double optical = add_cable_class(name, lengths[i]);
      has_optics = has_optics || optical > 0 || given_.has({fmt::format("links.{}.optical", name), "", ""});
      if (prices.transceiver || !given_.names_in("cost.transceivers").empty() ||
          given_.has({"cost.transceiver", "", ""}))
        lines_.emplace_back(fmt::format("links.{}.optical", name), fmt::format("!assumed {:.9g}", optical));
    }
    if (!has_optics) return;
    if (prices.transceiver) quote("cost.transceiver", *prices.transceiver);
    if (prices.nic_transceiver) quote("cost.nic_transceiver", *prices.nic_transceiver);
    if (prices.watts_a_transceiver) assume("power.transceiver", prices.watts_a_transceiver->amount, "W");
  }

  std::string text() {
    // A general key replaces the design's lines for each class, but not the user's.
    KeyLines own;
    for (const auto& [key, setting] : given_.values()) {
      if (key == "cost.metre" && has_only_metre()) continue;
      std::erase_if(lines_, [&, &general = key](const auto& line) { return displaces(general, line.first); });
      own.emplace_back(key, (setting.basis == assumed ? "!assumed " : "") + yaml_value(setting));
    }
    cite_sources();
    lines_.insert(lines_.end(), own.begin(), own.end());
    std::string whole = "# Lengths, latencies and prices are means over a simple floor plan.\n";
    for (const auto& [key, value] : lines_) whole += fmt::format("{}: {}\n", key, value);
    return whole;
  }

 private:
  using KeyLines = std::vector<std::pair<std::string, std::string>>;

  void assume(const std::string& key, double number, std::string_view unit) {
    lines_.emplace_back(key, fmt::format("!assumed {:.1f} {}", number, unit));
  }
  void quote(const std::string& key, Price price) {
    lines_.emplace_back(key, fmt::format("!{} {:.2f}", price.is_assumed ? assumed : "prices", price.amount));
  }
  /// Without a price for the cable, a price for the metre stands only for the list's.
  bool has_only_metre() { return given_.has({"cost.metre", "", ""}) && !given_.has({"cost.cable", "", ""}); }

  /// Returns the share that is optical.
  double add_cable_class(const std::string& name, const std::vector<double>& lengths) {
    PartPrices prices = basis_.prices;
    if (has_only_metre()) prices.copper.each = prices.optical.each = {given_.number({"cost.metre", "", ""}, {0, 1e12})};
    const auto count = static_cast<double>(std::max<std::size_t>(lengths.size(), 1));
    double metres = 0;
    double optical = 0;
    Price mean;
    for (const double length : lengths) {
      const bool is_copper = length <= prices.longest_copper;
      const Price price = (is_copper ? prices.copper : prices.optical).of(length);
      mean = {mean.amount + price.amount / count, mean.is_assumed || price.is_assumed};
      metres += length / count;
      optical += is_copper ? 0 : 1;
    }
    assume(fmt::format("links.{}.length", name), metres, "m");
    assume(fmt::format("links.{}.latency", name), std::max(5 * metres, 1.0), "ns");
    quote("cost.cables." + name, mean);
    return optical / count;
  }

  void cite_sources() {
    const std::string& currency = basis_.list.currency();
    const std::string wanted = read_currency(given_, {"cost.currency", "", ""});
    const bool uses_list =
        std::ranges::any_of(lines_, [](const auto& line) { return line.first.starts_with("cost."); });
    if (uses_list && !currency.empty() && !wanted.empty() && wanted != currency)
      given_.refuse("cost.currency",
                    fmt::format("the price list is in {}; give --prices a list in {}", currency, wanted));
    if (wanted.empty() && !currency.empty()) lines_.emplace_back("cost.currency", currency);
    lines_.emplace_back("sources.prices", quoted_text(basis_.list.source()));
    for (const auto& [source, tag] : tags_) lines_.emplace_back("sources." + tag, quoted_text(source));
  }

  const DesignBasis& basis_;
  Settings given_;
  std::unique_ptr<Topology> topology_;
  KeyLines lines_;
  /// By the text of a source.
  std::map<std::string, std::string> tags_;
};

}  // namespace

Settings DesignBasis::given() const {
  Settings settings("--set");
  for (const Settings::Values& values : overrides) settings.overlay(values);
  return settings;
}

std::string machine_file_of(const std::string& name, const std::string& topology, std::int64_t ports,
                            const DesignBasis& basis) {
  DesignFile file(name, topology, basis);
  file.add_technology();
  file.add_switches_and_nics(ports);
  file.add_cables();
  return file.text();
}

}  // namespace fabrisim
