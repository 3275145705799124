#include "models/topology/distances.hpp"

#include "models/topology/switch_graph.hpp"

namespace fabrisim {
namespace {

/// Gives each unlabelled switch that `queue` reaches the label of its predecessor plus `step`.
void flood(const Wiring& wiring, const FailedLinks& failed, std::vector<SwitchId> queue, std::uint32_t step,
           std::vector<std::uint32_t>& labels) {
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const SwitchId here = queue[next];
    for (PortId port = wiring.first_port(here); port < wiring.first_port(here + 1); ++port) {
      if (!leads_to_switch(wiring, failed, port)) continue;
      const SwitchId there = wiring.owner(wiring.peer(port));
      if (labels[there] != unreachable) continue;
      labels[there] = labels[here] + step;
      queue.push_back(there);
    }
  }
}

}  // namespace

std::vector<std::uint32_t> distances_from(const Wiring& wiring, std::vector<SwitchId> starts,
                                          const FailedLinks& failed) {
  std::vector<std::uint32_t> distance(wiring.switches(), unreachable);
  for (const SwitchId start : starts) distance[start] = 0;
  flood(wiring, failed, std::move(starts), 1, distance);
  return distance;
}

std::vector<std::uint32_t> heights_above_hosts(const Wiring& wiring) {
  std::vector<SwitchId> leaves;
  for (NicId nic = 0; nic < wiring.nics(); ++nic) {
    if (leaves.empty() || leaves.back() != wiring.switch_of(nic)) leaves.push_back(wiring.switch_of(nic));
  }
  return distances_from(wiring, std::move(leaves), {});
}

std::vector<SwitchId> connected_components(const Wiring& wiring, const FailedLinks& failed) {
  std::vector<SwitchId> components(wiring.switches(), unreachable);
  for (SwitchId id = 0; id < wiring.switches(); ++id) {
    if (components[id] != unreachable) continue;
    components[id] = id;
    flood(wiring, failed, {id}, 0, components);
  }
  return components;
}

Distances search_distances(const Wiring& wiring) { return search_distances(SwitchGraph(wiring)); }

}  // namespace fabrisim
