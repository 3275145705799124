#include "models/machine/damage.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "models/machine/reach.hpp"
#include "models/routing/around_failures.hpp"
#include "models/topology/distances.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim {
namespace {

std::vector<PortId> random_cables(const Machine& machine, double share, Random random) {
  if (share < 0 || share > 1) throw InputError("a share of the links is from 0 to 100%");
  const Wiring& wiring = machine.wiring();
  std::vector<PortId> cables;
  for (PortId port = 0; port < wiring.ports(); ++port) {
    if (leads_to_switch(wiring, machine.failed, port) && port < wiring.peer(port)) cables.push_back(port);
  }
  if (cables.empty() && share > 0) throw InputError("the machine has no links between switches");
  random.shuffle(cables);
  // Any share above 0 takes at least one.
  const auto count = static_cast<std::size_t>(std::llround(share * static_cast<double>(cables.size())));
  cables.resize(share > 0 ? std::max<std::size_t>(count, 1) : 0);
  return cables;
}

/// "a -> b" is every cable between the two, and "a -> b #2" one of them.
std::vector<PortId> named_cables(const Topology& topology, std::string_view name) {
  const std::size_t arrow = name.find("->");
  if (arrow == std::string_view::npos)
    throw InputError("'{}' is neither a share such as 5% nor a link such as 'a -> b'", name);
  const std::string_view from = trim(name.substr(0, arrow));
  const std::size_t hash = name.rfind('#');
  const std::int64_t number = hash == std::string_view::npos ? 0 : to_integer(name.substr(hash + 1)).value_or(0);
  const std::string_view to = trim(name.substr(arrow + 2, number > 0 ? hash - arrow - 2 : std::string_view::npos));
  const Wiring& wiring = topology.wiring();
  std::vector<PortId> cables;
  std::vector<std::string> others;
  for (PortId port = 0; port < wiring.ports(); ++port) {
    if (wiring.peer(port) == no_port || topology.end_name(port) != from) continue;
    others.push_back(topology.link_name(port));
    if (topology.end_name(wiring.peer(port)) == to) cables.push_back(port);
  }
  if (others.empty())
    throw InputError("no switch is called '{}' in the {}; the first is '{}'", from, topology.shape(),
                     topology.switch_name(0));
  if (cables.empty() || number > std::ssize(cables)) {
    throw InputError("there is no link '{}' in the {}; the nearest is '{}'", name, topology.shape(),
                     nearest(name, others));
  }
  return number > 0 ? std::vector{cables[static_cast<std::size_t>(number - 1)]} : cables;
}

std::vector<PortId> cables_in(const Machine& machine, std::string_view text, Random random) {
  if (text.ends_with('%') || to_real(text)) return random_cables(machine, parse_number(text), random);
  std::vector<PortId> cables;
  for (const std::string_view name : split(text, ",")) {
    for (const PortId port : named_cables(*machine.topology, name)) cables.push_back(port);
  }
  return cables;
}

void fail(Machine& machine, std::string_view text, std::uint64_t seed) {
  const Wiring& wiring = machine.wiring();
  if (to_real(text) >= 1.0) throw InputError("{} would be every link; give a share such as 1%, or links by name", text);
  const std::vector<PortId> cables = cables_in(machine, trim(text), Random(seed, for_failures, 0));
  if (cables.empty()) return;
  machine.failed.resize(wiring.ports());
  for (const PortId port : cables) {
    if (!wiring.joins_switches(port))
      throw InputError("'{}' is a NIC's link; only links between switches can fail", machine.topology->link_name(port));
    machine.failed[port] = machine.failed[wiring.peer(port)] = true;
  }
  machine.routing = route_around_failures(machine.routing, wiring, machine.failed);
  machine.islands = islands_of(wiring, machine.failed);
}

void slow(Machine& machine, std::string_view text, Random random) {
  const std::size_t colon = text.rfind(':');
  const double factor = colon == std::string_view::npos ? 0 : parse_number(text.substr(colon + 1));
  if (factor <= 0) throw InputError("'{}' is not LINKS:FACTOR, such as 5%:0.5 for half the bandwidth", text);
  const Wiring& wiring = machine.wiring();
  for (auto port = static_cast<PortId>(machine.damaged_classes.size()); port < wiring.ports(); ++port) {
    machine.damaged_classes.push_back(wiring.link_class(port));
  }
  std::map<LinkClass, LinkClass> slowed;
  for (const PortId port : cables_in(machine, trim(text.substr(0, colon)), random)) {
    const auto [entry, fresh] =
        slowed.try_emplace(wiring.link_class(port), static_cast<LinkClass>(machine.links.size()));
    if (fresh) {
      LinkSpec link = machine.links[entry->first];
      link.name += ", slowed";
      link.bandwidth.bytes_per_s *= std::min(factor, 1 / factor);
      if (machine.packet.full() / link.bandwidth > longest_packet || machine.links.size() == 256) {
        throw InputError("'{}' is past the limit of 4.2 ms for a packet, or of 256 kinds of link", text);
      }
      machine.links.push_back(link);
    }
    machine.damaged_classes[port] = machine.damaged_classes[wiring.peer(port)] = entry->second;
  }
}

}  // namespace

void apply_damage(Machine& machine, const Damage& damage) {
  if (!damage.failed_links.empty()) at_place("--fail-links", [&] { fail(machine, damage.failed_links, damage.seed); });
  for (std::size_t i = 0; i < damage.slow_links.size(); ++i)
    at_place("--slow-links", [&] { slow(machine, damage.slow_links[i], Random(damage.seed, for_slow_links, i)); });
}

}  // namespace fabrisim
