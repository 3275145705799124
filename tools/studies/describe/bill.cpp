#include "tools/studies/describe/bill.hpp"

#include <algorithm>
#include <cmath>

namespace fabrisim {
namespace {

std::vector<BillLine> lines_of(const Machine& machine, const PartCounts& parts) {
  std::vector<BillLine> lines;
  const auto add = [&](const char* item, const std::string& part_class, std::int64_t count, auto figure_in) {
    if (count > 0) lines.push_back({item, part_class, count, figure_in(machine.prices), figure_in(machine.watts)});
  };
  if (machine.prices.per_node || machine.watts.per_node)
    add("node", "", machine.wiring().nodes(), [](const PerComponent& each) { return each.per_node; });
  add("nic", "", machine.wiring().nics(), [](const PerComponent& each) { return each.per_nic; });
  for (const auto& [name, count] : parts.switches) {
    add("switch", name, count, [&, &own = name](const PerComponent& each) {
      return each.per_switch_class.contains(own) ? each.per_switch_class.at(own) : each.per_switch;
    });
  }
  for (std::size_t i = 0; i < parts.links.size(); ++i) {
    const std::string& name = machine.links[i].name;
    const auto optical = [&](std::int64_t ends) {
      return std::llround(machine.cabling[i].optical * static_cast<double>(ends));
    };
    add("cable", name, parts.links[i].cables, [&](const PerComponent& each) { return each.per_cable[i]; });
    add("transceiver", name, optical(parts.links[i].switch_ports),
        [&](const PerComponent& each) { return each.per_transceiver[i]; });
    add("nic-transceiver", name, optical(parts.links[i].nic_ports), [&](const PerComponent& each) {
      return each.per_nic_transceiver ? each.per_nic_transceiver : each.per_transceiver[i];
    });
  }
  return lines;
}

/// Notes the key of `section` that would give a line its figure.
void note_need(std::vector<std::string>& needs, const std::string& section, const BillLine& line) {
  const std::string classes = line.item == "switch"  ? ".switches."
                              : line.item == "cable" ? ".cables."
                                                     : ".transceivers.";
  const bool has_class = !line.part_class.empty() && line.part_class != "switch";
  const std::string key = section + (has_class ? classes + line.part_class : "." + line.item);
  if (std::ranges::find(needs, key) == needs.end()) needs.push_back(key);
}

void add_upkeep(Inventory& inventory, const Upkeep& upkeep) {
  constexpr double hours_a_year = 365.25 * 24;
  std::vector<std::string>& needs = inventory.lifetime_needs;
  if (!upkeep.years) needs.emplace_back("cost.years");
  if (!upkeep.support) needs.emplace_back("cost.support");
  if (!upkeep.price_of_kwh) needs.emplace_back("cost.kwh");
  if (upkeep.years && upkeep.support && inventory.cost)
    inventory.support_cost = *inventory.cost * *upkeep.support * *upkeep.years;
  if (upkeep.years && upkeep.price_of_kwh && inventory.power)
    inventory.energy_cost = *inventory.power / 1e3 * upkeep.pue * hours_a_year * *upkeep.years * *upkeep.price_of_kwh;
  if (needs.empty() && inventory.cost && inventory.support_cost && inventory.energy_cost)
    inventory.lifetime_cost = *inventory.cost + *inventory.support_cost + *inventory.energy_cost;
}

}  // namespace

void add_bill(Inventory& inventory, const Machine& machine, const PartCounts& parts) {
  inventory.bill = lines_of(machine, parts);
  double network = 0;
  double nodes = 0;
  double watts = 0;
  bool has_power = true;
  for (const BillLine& line : inventory.bill) {
    // Nodes may lack either figure, but a lifetime that buys them and does not power them would mislead.
    const bool is_node = line.item == "node";
    (is_node ? nodes : network) += line.cost().value_or(0);
    watts += line.watts.value_or(0) * static_cast<double>(line.count);
    if (!line.price) note_need(is_node ? inventory.lifetime_needs : inventory.cost_needs, "cost", line);
    if (!line.watts) note_need(inventory.lifetime_needs, "power", line);
    has_power = has_power && (line.watts || is_node);
  }
  if (inventory.cost_needs.empty()) {
    inventory.network_cost = network;
    inventory.cost = network + nodes;
  }
  if (has_power) inventory.power = watts;
  add_upkeep(inventory, machine.upkeep);
}

}  // namespace fabrisim
