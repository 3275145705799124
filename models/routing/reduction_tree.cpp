#include "models/routing/reduction_tree.hpp"

#include <algorithm>

#include "models/topology/distances.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {

ReductionTree::ReductionTree(const Wiring& wiring, const FailedLinks& failed, std::span<const NicId> nics,
                             std::uint32_t variant) {
  for (const NicId nic : nics) id = static_cast<std::uint32_t>(hash_of(id, nic));
  std::vector<std::uint32_t> distance = distances_from(wiring, {wiring.switch_of(nics.front())}, failed);
  const auto next_switch = [&](PortId port) { return wiring.owner(wiring.peer(port)); };
  const auto way_from = [&](SwitchId here) {
    PortId best = no_port;
    const auto merit = [&](PortId port) {
      return std::pair(nodes.contains(next_switch(port)), hash_of(id, variant, port));
    };
    for (PortId port = wiring.first_port(here); port < wiring.first_port(here + 1); ++port) {
      if (!leads_to_switch(wiring, failed, port) || distance[next_switch(port)] >= distance[here]) continue;
      if (best == no_port || merit(port) > merit(best)) best = port;
    }
    return best;
  };

  SwitchId root =
      wiring.switch_of(std::ranges::max(nics, {}, [&](NicId nic) { return distance[wiring.switch_of(nic)]; }));
  for (std::uint32_t steps = distance[root] / 2; steps > 0; --steps) root = next_switch(way_from(root));
  distance = distances_from(wiring, {root}, failed);
  for (const NicId nic : nics) {
    for (PortId below = wiring.port_of_nic(nic); below != no_port;) {
      const SwitchId here = next_switch(below);
      const auto [node, is_new] = nodes.try_emplace(here);
      node->second.children.push_back(wiring.peer(below));
      below = is_new ? node->second.parent = way_from(here) : no_port;
    }
  }
  for (auto& [here, node] : nodes) std::ranges::sort(node.children);
}

}  // namespace fabrisim
