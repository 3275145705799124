#include "mpi_replay/scenario/background.hpp"

#include <algorithm>
#include <set>

#include "models/machine/reach.hpp"
#include "models/routing/idle_route.hpp"

namespace fabrisim {
namespace {

std::vector<NicId> background_nics(const PlacedScenario& placed) {
  const Wiring& wiring = placed.machine().wiring();
  std::vector<NicId> nics;
  for (const NodeId node : placed.others.background_nodes) {
    for (std::uint32_t i = 0; i < wiring.nics_of(node); ++i) nics.push_back(wiring.first_nic(node) + i);
  }
  return nics;
}

NicId any_but(NicId own, const std::vector<NicId>& nics, Random& random) {
  const NicId other = nics[random.below(static_cast<std::uint32_t>(nics.size() - 1))];
  return other == own ? nics.back() : other;
}

/// Whether uniform traffic leaves room on every class of link, by a sample of its routes. If not, back pressure all
/// over the machine would decide how much of it reaches the jobs.
bool has_headroom(const Machine& machine, const std::vector<NicId>& nics, double load) {
  constexpr int samples = 2000;
  constexpr double most_utilization = 0.7;
  const Wiring& wiring = machine.wiring();
  std::vector<double> room(machine.links.size());
  for (PortId port = 0; port < wiring.ports(); ++port) {
    if (wiring.peer(port) != no_port)
      room[wiring.link_class(port)] += most_utilization * machine.link_at(port).bandwidth.bytes_per_s;
  }
  RouteFinder routes(wiring, *machine.routing);
  Random random(0, for_traffic, 0);
  for (int sample = 0; sample < samples; ++sample) {
    const NicId from = nics[random.below(static_cast<std::uint32_t>(nics.size()))];
    const auto [source, destination] = joined_nics(machine, {from, any_but(from, nics, random)});
    const double bytes_per_s = load * machine.link_at(wiring.port_of_nic(source)).bandwidth.bytes_per_s *
                               static_cast<double>(nics.size()) / samples;
    for (const PortId port : routes.find(source, destination)) room[wiring.link_class(port)] -= bytes_per_s;
  }
  return std::ranges::all_of(room, [](double left) { return left >= 0; });
}

/// Those of `nics` that are in the jobs' groups; nothing if all the traffic has to be simulated.
std::optional<std::vector<NicId>> near_the_jobs(const PlacedScenario& placed, const std::vector<NicId>& nics) {
  constexpr std::size_t least_nics = 2048;
  constexpr std::size_t least_gain = 4;
  const Machine& machine = placed.machine();
  if (machine.model != NetworkModel::hybrid || !machine.topology->groups_carry_no_transit() || placed.uses_storage() ||
      !machine.failed.empty() || nics.size() < least_nics)
    return std::nullopt;
  const Wiring& wiring = machine.wiring();
  const auto group_of = [&](NicId nic) { return machine.topology->group_of(wiring.switch_of(nic)); };
  std::set<std::uint32_t> groups;
  const auto add = [&](const Placement& placement) {
    for (const RankSlot slot : placement) {
      for (std::uint32_t i = 0; i < wiring.nics_of(slot.node); ++i)
        groups.insert(group_of(wiring.first_nic(slot.node) + i));
    }
  };
  add(placed.placement());
  for (const PlacedNeighbour& neighbour : placed.others.neighbours) add(neighbour.placement);
  std::vector<NicId> near = nics;
  std::erase_if(near, [&](NicId nic) { return !groups.contains(group_of(nic)); });
  if (near.empty() || 2 * near.size() * least_gain > nics.size()) return std::nullopt;
  if (!has_headroom(machine, nics, placed.others.background_load)) return std::nullopt;
  return near;
}

}  // namespace

bool background_is_local(const PlacedScenario& placed) {
  return near_the_jobs(placed, background_nics(placed)).has_value();
}

OfferedLoad background_load(const PlacedScenario& placed) {
  const std::vector<NicId> nics = background_nics(placed);
  const auto any_other = [nics](NicId from, Random& random) { return any_but(from, nics, random); };
  OfferedLoad load{any_other, placed.others.background_load, Time(), time_limit, nics, true};
  const auto near = near_the_jobs(placed, nics);
  if (!near) return load;
  load.destinations = [any_other, near = *near](NicId from, Random& random) {
    return std::ranges::binary_search(near, from) ? any_other(from, random)
                                                  : near[random.below(static_cast<std::uint32_t>(near.size()))];
  };
  const double share_to_near = static_cast<double>(near->size()) / static_cast<double>(nics.size() - 1);
  load.part_sent = [share_to_near, near = *near](NicId from) {
    return std::ranges::binary_search(near, from) ? 1 : share_to_near;
  };
  return load;
}

}  // namespace fabrisim
