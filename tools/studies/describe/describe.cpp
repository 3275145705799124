#include "tools/studies/describe/describe.hpp"

#include <algorithm>

#include "models/topology/distances.hpp"
#include "models/topology/min_cut.hpp"
#include "models/topology/switch_graph.hpp"
#include "sim/settings/settings_yaml.hpp"
#include "tools/studies/run_log.hpp"

namespace fabrisim {

namespace {

std::optional<double> total_of(const PerComponent& each, const Wiring& wiring,
                               const std::vector<std::int64_t>& cables) {
  if (!each.per_switch || !each.per_nic) return std::nullopt;
  double total = *each.per_switch * wiring.switches() + *each.per_nic * wiring.nics();
  for (std::size_t i = 0; i < each.per_cable.size(); ++i) {
    if (cables[i] > 0 && !each.per_cable[i]) return std::nullopt;
    total += each.per_cable[i].value_or(0) * static_cast<double>(cables[i]);
  }
  return total;
}

}  // namespace

Inventory inventory_of(const System& system) {
  const Machine& machine = system.machine;
  const Wiring& wiring = machine.wiring();
  Inventory inventory;
  inventory.cables.resize(machine.links.size());
  for (PortId port = 0; port < wiring.ports(); ++port) {
    if (wiring.peer(port) == no_port || wiring.peer(port) < port) continue;
    ++inventory.cables[wiring.link_class(port)];
    inventory.switch_links += wiring.joins_switches(port) ? 1 : 0;
  }
  for (SwitchId id = 0; id < wiring.switches(); ++id) {
    ++inventory.switches_by_class[machine.topology->switch_class(id)];
    std::uint32_t cabled = 0;
    for (PortId port = wiring.first_port(id); port < wiring.first_port(id + 1); ++port)
      cabled += wiring.peer(port) != no_port ? 1 : 0;
    inventory.switch_ports = std::max(inventory.switch_ports, cabled);
  }
  inventory.cost = total_of(machine.prices, wiring, inventory.cables);
  inventory.power = total_of(machine.watts, wiring, inventory.cables);

  for (const auto& [key, setting] : system.settings.values()) {
    if (key == "name" || key == "about") continue;
    auto& by_basis = setting.basis.empty()      ? inventory.unmarked
                     : setting.basis == assumed ? inventory.assumed
                                                : inventory.sourced;
    (setting.source == Source::fallback ? inventory.defaulted : by_basis).push_back(key);
    if (setting.source == Source::inherited) inventory.inherited.push_back(key);
  }
  return inventory;
}

Description describe(const System& system) {
  const Machine& machine = system.machine;
  const Wiring& wiring = machine.wiring();
  const Distances distances =
      machine.failed.empty() ? machine.topology->distances() : search_distances(SwitchGraph(wiring, machine.failed));
  Description description{inventory_of(system), {}, distances, {}, count_islands(wiring, machine.failed)};
  if (description.islands > 1) return description;
  Bandwidth injection;
  for (NicId nic = 0; nic < wiring.nics(); ++nic)
    injection.bytes_per_s += machine.link_at(wiring.port_of_nic(nic)).bandwidth.bytes_per_s;
  // Cutting half of the NICs' own cables halves the machine too.
  description.bisection =
      std::min(machine.topology->narrowest_cut(machine.link_rates()), Bandwidth{injection.bytes_per_s / 2});
  if (machine.failed.empty() && machine.damaged_classes.empty()) return description;
  const auto bandwidth_at = [&](PortId port) {
    return !machine.failed.empty() && machine.failed[port] ? Bandwidth() : machine.link_at(port).bandwidth;
  };
  const auto group_of = [&](SwitchId id) { return machine.topology->group_of(id); };
  description.bisection = std::min(description.bisection, cut_between_halves(wiring, bandwidth_at, group_of));
  return description;
}

Description describe(const MachineConfig& machine, const Execution& execution) {
  StudyResult study = begin_study(Scenario{machine}, execution);
  Description description = describe(*study.system);
  static_cast<StudyResult&>(description) = std::move(study);
  return description;
}

std::string machine_file(const MachineConfig& machine, const Execution& execution) {
  return write_yaml(begin_study(Scenario{machine}, execution).system->settings);
}

}  // namespace fabrisim
