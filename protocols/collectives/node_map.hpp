#pragma once

#include <span>
#include <vector>

#include "protocols/communicator.hpp"

namespace fabrisim {

/// A communicator's members ordered by node: nodes by their first member, then members by position.
/// A member's index in that order is its place. One map serves all the members.
struct NodeMap {
  /// `nodes` has the node of each position.
  explicit NodeMap(std::span<const NodeId> nodes);

  [[nodiscard]] std::uint32_t nodes() const { return static_cast<std::uint32_t>(starts.size() - 1); }
  /// The places of a node, which is numbered in that order.
  [[nodiscard]] PositionRange places_of(std::uint32_t node) const {
    return {starts[node], starts[node + 1] - starts[node]};
  }
  [[nodiscard]] bool is_balanced() const { return std::size_t{most_on_a_node} * nodes() == place_of.size(); }
  [[nodiscard]] std::uint32_t node_at(std::uint32_t place) const;

  /// By place, and its inverse.
  std::vector<std::uint32_t> position_at;
  std::vector<std::uint32_t> place_of;
  /// Each node's first place, and then the number of members.
  std::vector<std::uint32_t> starts;
  std::uint32_t most_on_a_node = 0;
  /// Each node's members are consecutive.
  bool in_blocks = true;
};

}  // namespace fabrisim
