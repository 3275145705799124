#include "models/routing/reduction_tree.hpp"

#include <algorithm>

#include "models/topology/distances.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {

ReductionTree::ReductionTree(const Wiring& wiring, const FailedLinks& failed, std::span<const NicId> nics,
                             std::span<const ReductionTree* const> beside) {
  std::map<PortId, int> trees_on_link;
  std::map<SwitchId, int> load_of_switch;
  for (const ReductionTree* const tree : beside) {
    id = static_cast<std::uint32_t>(hash_of(id, tree->id));
    for (const auto& [here, node] : tree->nodes) {
      if (node.parent == no_port) continue;
      // Data goes up a link, and the result comes down it.
      for (const PortId end : {node.parent, wiring.peer(node.parent)}) {
        ++trees_on_link[end];
        ++load_of_switch[wiring.owner(end)];
      }
    }
  }
  for (const NicId nic : nics) id = static_cast<std::uint32_t>(hash_of(id, nic));
  std::vector<std::uint32_t> distance = distances_from(wiring, {wiring.switch_of(nics.front())}, failed);
  const auto next_switch = [&](PortId port) { return wiring.owner(wiring.peer(port)); };
  const auto way_from = [&](SwitchId here) {
    PortId best = no_port;
    const auto merit = [&](PortId port) {
      const SwitchId next = next_switch(port);
      return std::tuple(-trees_on_link[port], nodes.contains(next), -load_of_switch[next],
                        hash_of(id, beside.size(), port));
    };
    for (PortId port = wiring.first_port(here); port < wiring.first_port(here + 1); ++port) {
      if (!leads_to_switch(wiring, failed, port) || distance[next_switch(port)] >= distance[here]) continue;
      if (best == no_port || merit(port) > merit(best)) best = port;
    }
    return best;
  };

  // Where switches are joined directly, trees that had one root would have the same links too.
  const auto as_far_end = [&](NicId nic) {
    const SwitchId here = wiring.switch_of(nic);
    return std::pair(distance[here], -load_of_switch[here]);
  };
  SwitchId root = wiring.switch_of(std::ranges::max(nics, {}, as_far_end));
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
