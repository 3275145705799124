#include "protocols/collectives/node_map.hpp"

#include <algorithm>

#include "sim/containers/hash_map.hpp"

namespace fabrisim {

NodeMap::NodeMap(std::span<const NodeId> nodes) : position_at(nodes.size()), place_of(nodes.size()), starts{0} {
  HashMap<std::uint32_t> number;
  for (const NodeId node : nodes) {
    const auto [found, fresh] = number.try_emplace(node, static_cast<std::uint32_t>(number.size()));
    if (fresh) starts.push_back(0);
    most_on_a_node = std::max(most_on_a_node, ++starts[found->second + 1]);
  }
  for (std::size_t node = 1; node < starts.size(); ++node) starts[node] += starts[node - 1];
  std::vector<std::uint32_t> next = starts;
  for (std::uint32_t position = 0; position < nodes.size(); ++position) {
    place_of[position] = next[number.at(nodes[position])]++;
    position_at[place_of[position]] = position;
    in_blocks = in_blocks && place_of[position] == position;
  }
}

std::uint32_t NodeMap::node_at(std::uint32_t place) const {
  return static_cast<std::uint32_t>(std::upper_bound(starts.begin(), starts.end(), place) - starts.begin() - 1);
}

}  // namespace fabrisim
