#include "models/machine/component_costs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "sim/text.hpp"

namespace fabrisim {
namespace {

using Figure = std::optional<double>;

Figure given_number(Settings& settings, const Parameter& key, Range<double> range = {0, 1e12}) {
  return settings.has(key) ? Figure(settings.number(key, range)) : std::nullopt;
}

Figure given_measure(Settings& settings, const Parameter& key, std::string_view unit) {
  return settings.has(key) ? Figure(settings.measure(key, unit)) : std::nullopt;
}

/// `SECTION.switches.CLASS`, for each class.
template <class Read>
std::map<std::string, double> read_by_switch_class(Settings& settings, const std::string& section,
                                                   const std::set<std::string>& classes, Read read) {
  std::map<std::string, double> figures;
  std::vector<std::string> keys;
  keys.reserve(classes.size());
  for (const std::string& name : classes) {
    keys.push_back(fmt::format("{}.switches.{}", section, name));
    const Figure own = read({keys.back(), "", fmt::format("overrides {}.switch", section)});
    if (own) figures[name] = *own;
  }
  settings.warn_if_overridden(section + ".switch", keys);
  return figures;
}

PerComponent read_prices(Settings& settings, const std::vector<LinkSpec>& links, const std::set<std::string>& classes) {
  const auto price = [&](const Parameter& key) { return given_number(settings, key); };
  const auto metres = [&](const Parameter& key) { return given_measure(settings, key, "m"); };
  PerComponent prices{
      price({"cost.switch", "", "the price of a switch"}), price({"cost.nic", "", "the price of a NIC"}), {}};
  prices.per_switch_class = read_by_switch_class(settings, "cost", classes, price);
  prices.per_node = price({"cost.node", "", "the price of a node, without its NICs"});
  const auto cable = price({"cost.cable", "", "the price of a cable, NICs' included"});
  const auto metre = price({"cost.metre", "", "added to a cable's price for each metre"});
  const auto usual_length = metres({"links.length", "", "of a cable, for cost.metre"});
  const auto transceiver = price({"cost.transceiver", "", "the price of one; an optical cable has one at each end"});
  for (const LinkSpec& link : links) {
    const auto own = price({fmt::format("cost.cables.{}", link.name), "", "overrides cost.cable and cost.metre"});
    const auto own_length = metres({fmt::format("links.{}.length", link.name), "", "overrides links.length"});
    const auto length = own_length ? own_length : usual_length;
    if (!own && metre && !length)
      settings.refuse("cost.metre", fmt::format("needs links.length or links.{}.length", link.name));
    prices.per_cable.push_back(own ? own : metre ? cable.value_or(0) + *metre * *length : cable);
    const auto own_end = price({fmt::format("cost.transceivers.{}", link.name), "", "overrides cost.transceiver"});
    prices.per_transceiver.push_back(own_end ? own_end : transceiver);
  }
  prices.per_nic_transceiver = price({"cost.nic_transceiver", "", "the price of one in a NIC, if that is another"});
  prices.currency = read_currency(settings, {"cost.currency", "", "of all prices, as a code such as EUR"});
  return prices;
}

PerComponent read_watts(Settings& settings, std::size_t link_classes, const std::set<std::string>& classes) {
  const auto draw = [&](const Parameter& key) { return given_measure(settings, key, "W"); };
  const auto for_all_links = [&](const Parameter& key) {
    return std::vector<Figure>(link_classes, draw(key).value_or(0));
  };
  PerComponent watts{draw({"power.switch", "", "that a switch draws"}), draw({"power.nic", "", "that a NIC draws"}),
                     for_all_links({"power.cable", "", "that a cable draws; by default none"})};
  watts.per_switch_class = read_by_switch_class(settings, "power", classes, draw);
  watts.per_node = draw({"power.node", "", "that a node draws on average, without its NICs"});
  watts.per_transceiver = for_all_links({"power.transceiver", "", "that a transceiver draws; by default none"});
  return watts;
}

std::vector<Cabling> read_cabling(Settings& settings, const Machine& machine) {
  std::vector<Cabling> all(machine.links.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::string& name = machine.links[i].name;
    const Parameter split{fmt::format("links.{}.split", name), "", "links that share a switch's port; by default 1"};
    const Parameter optical{fmt::format("links.{}.optical", name), "",
                            "the share of the cables that have transceivers; by default all, if those have a price"};
    if (settings.has(split)) all[i].split = settings.count(split, {1, 16});
    all[i].optical = given_number(settings, optical, {0, 1}).value_or(machine.prices.per_transceiver[i] ? 1 : 0);
    if (all[i].optical == 0) settings.warn_unused("cost.transceivers." + name, optical.key);
  }
  if (std::ranges::none_of(all, [](const Cabling& cabling) { return cabling.optical > 0; })) {
    for (const char* const key : {"cost.transceiver", "cost.nic_transceiver", "power.transceiver"})
      settings.warn_unused(key, fmt::format("links.{}.optical", machine.links[host_links].name));
  }
  return all;
}

Upkeep read_upkeep(Settings& settings) {
  return {
      given_number(settings, {"cost.years", "", "the machine's lifetime"}, {0, 100}),
      given_number(settings, {"cost.support", "", "the share of the purchase price that is paid each year"}, {0, 1}),
      given_number(settings, {"cost.kwh", "", "the price of a kilowatt-hour"}),
      given_number(settings, {"power.pue", "", "the site's watts for each of the machine's; by default 1"}, {1, 10})
          .value_or(1)};
}

void check_radix(Settings& settings, const Machine& machine) {
  const Parameter key{"switch.radix", "", "a switch's ports; a topology that needs more is refused"};
  if (!settings.has(key)) return;
  const std::uint32_t radix = settings.count(key, {1, 1 << 20});
  const PartCounts parts = count_parts(machine);
  if (parts.most_ports <= radix) return;
  settings.refuse(key.key, fmt::format("the switch {} needs {} ports, but has {}; change the topology, or set "
                                       "links.CLASS.split where links share a port",
                                       machine.topology->switch_name(parts.fullest), parts.most_ports, radix));
}

}  // namespace

PartCounts count_parts(const Machine& machine) {
  const Wiring& wiring = machine.wiring();
  PartCounts parts;
  parts.links.resize(machine.cabling.size());
  for (SwitchId id = 0; id < wiring.switches(); ++id) {
    ++parts.switches[machine.topology->switch_class(id)];
    // By class, and by whether they lead to NICs.
    std::map<std::pair<LinkClass, bool>, std::int64_t> links;
    for (PortId port = wiring.first_port(id); port < wiring.first_port(id + 1); ++port) {
      if (wiring.peer(port) == no_port) continue;
      ++links[{wiring.link_class(port), !wiring.joins_switches(port)}];
      if (wiring.joins_switches(port) && port < wiring.peer(port)) ++parts.links[wiring.link_class(port)].cables;
    }
    std::uint32_t cabled = 0;
    for (const auto& [kind, count] : links) {
      const auto [link_class, to_nics] = kind;
      const std::int64_t ports = divide_up(count, machine.cabling[link_class].split);
      PartCounts::OfLinks& own = parts.links[link_class];
      own.switch_ports += ports;
      own.cables += to_nics ? ports : 0;
      own.nic_ports += to_nics ? count : 0;
      cabled += static_cast<std::uint32_t>(ports);
    }
    if (cabled <= parts.most_ports) continue;
    parts.most_ports = cabled;
    parts.fullest = id;
  }
  return parts;
}

std::string read_currency(Settings& settings, const Parameter& key) {
  if (!settings.has(key)) return "";
  const std::string code = settings.text(key);
  const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0; };
  if (code.size() != 3 || !std::all_of(code.begin(), code.end(), is_letter))
    settings.refuse(key.key, fmt::format("'{}' is not a currency's code of three letters, such as EUR or USD", code));
  return upper(code);
}

void read_component_costs(Settings& settings, Machine& machine) {
  std::set<std::string> classes;
  for (SwitchId id = 0; id < machine.wiring().switches(); ++id) classes.insert(machine.topology->switch_class(id));
  machine.prices = read_prices(settings, machine.links, classes);
  machine.watts = read_watts(settings, machine.links.size(), classes);
  machine.cabling = read_cabling(settings, machine);
  machine.upkeep = read_upkeep(settings);
  check_radix(settings, machine);
}

}  // namespace fabrisim
