#include "tools/studies/describe.hpp"

#include <algorithm>

namespace fabrisim {

namespace {

std::vector<std::int64_t> cables_of(const Machine& machine) {
  const Wiring& wiring = machine.wiring();
  std::vector<std::int64_t> cables(machine.links.size());
  for (PortId port = 0; port < wiring.ports(); ++port) {
    if (wiring.peer(port) != no_port && port < wiring.peer(port)) ++cables[wiring.link_class(port)];
  }
  return cables;
}

}  // namespace

std::optional<double> total_of(const PerPart& each, const Machine& machine) {
  const Wiring& wiring = machine.wiring();
  const std::vector<std::int64_t> cables = cables_of(machine);
  if (!each.per_switch || !each.per_nic) return std::nullopt;
  double total = *each.per_switch * wiring.switches() + *each.per_nic * wiring.nics();
  for (std::size_t i = 0; i < each.per_cable.size(); ++i) {
    if (cables[i] > 0 && !each.per_cable[i]) return std::nullopt;
    total += each.per_cable[i].value_or(0) * static_cast<double>(cables[i]);
  }
  return total;
}

Description describe(const System& system) {
  const Machine& machine = system.machine;
  const Wiring& wiring = machine.wiring();
  Description description;
  description.cables = cables_of(machine);
  Bandwidth injection;
  for (PortId port = 0; port < wiring.ports(); ++port) {
    if (wiring.is_nic(port)) injection.bytes_per_s += machine.link_at(port).bandwidth.bytes_per_s;
    description.switch_links += wiring.joins_switches(port) && port < wiring.peer(port) ? 1 : 0;
  }
  for (SwitchId id = 0; id < wiring.switches(); ++id) {
    ++description.switches_by_class[machine.topology->switch_class(id)];
    std::uint32_t cabled = 0;
    for (PortId port = wiring.first_port(id); port < wiring.first_port(id + 1); ++port)
      cabled += wiring.peer(port) != no_port ? 1 : 0;
    description.switch_ports = std::max(description.switch_ports, cabled);
  }
  description.distances = machine.topology->distances();

  std::vector<Bandwidth> by_class;
  by_class.reserve(machine.links.size());
  for (const LinkSpec& link : machine.links) by_class.push_back(link.bandwidth);
  // Cutting half of the NICs' own cables halves the machine too.
  description.bisection = std::min(machine.topology->narrowest_cut(by_class), Bandwidth{injection.bytes_per_s / 2});

  description.cost = total_of(machine.prices, machine);
  description.power = total_of(machine.watts, machine);

  for (const auto& [key, setting] : system.settings.values()) {
    if (key == "name" || key == "about") continue;
    auto& by_basis = setting.basis.empty()      ? description.unmarked
                     : setting.basis == assumed ? description.assumed
                                                : description.sourced;
    (setting.source == Source::fallback ? description.defaulted : by_basis).push_back(key);
    if (setting.source == Source::inherited) description.inherited.push_back(key);
  }
  return description;
}

}  // namespace fabrisim
