#pragma once

#include "protocols/collectives/layout.hpp"
#include "protocols/collectives/node_map.hpp"
#include "protocols/collectives/subgroup.hpp"

namespace fabrisim {

/// The two levels of a call whose ranks are in node order. A node's leader is its first rank, or the root.
class Levels {
 public:
  explicit Levels(const CollectiveCall& call)
      : call_(call),
        map_(*call.nodes),
        node_(map_.node_at(call.me)),
        root_node_(map_.node_at(call.root)),
        own_(map_.places_of(node_)) {}

  /// The ranks of the caller's node.
  [[nodiscard]] PositionRange own() const { return own_; }
  [[nodiscard]] std::uint32_t leader_of(std::uint32_t node) const {
    return node == root_node_ ? call_.root : map_.starts[node];
  }
  [[nodiscard]] std::uint32_t leader() const { return leader_of(node_); }
  [[nodiscard]] bool leads() const { return call_.me == leader(); }

  /// A collective of the caller's node, rooted at its leader. `algorithm` and `shift` are as for `run_within`.
  [[nodiscard]] Schedule in_node(Collective kind, Bytes bytes, Algorithm* algorithm = nullptr, Bytes shift = {}) const {
    CollectiveCall inner = call_within(call_, kind, own_.size, call_.me - own_.first, leader() - own_.first);
    inner.bytes = bytes;
    return run_within(
        std::move(inner), algorithm, [this](std::uint32_t rank) { return own_.first + rank; }, shift);
  }

  [[nodiscard]] CollectiveCall call_among_leaders(Collective kind) const {
    return call_within(call_, kind, map_.nodes(), node_, root_node_);
  }
  /// A collective of the leaders. Other ranks get an empty schedule.
  [[nodiscard]] Schedule among_leaders(CollectiveCall inner, Algorithm* algorithm = nullptr, Bytes shift = {}) const {
    if (!leads()) return {};
    return run_within(
        std::move(inner), algorithm, [this](std::uint32_t node) { return leader_of(node); }, shift);
  }
  /// With `blocks`, each leader's block is all those of its node.
  [[nodiscard]] Schedule among_leaders(Collective kind, Algorithm* algorithm = nullptr,
                                       const Layout* blocks = nullptr) const {
    CollectiveCall inner = call_among_leaders(kind);
    for (std::uint32_t node = 0; leads() && blocks != nullptr && node < map_.nodes(); ++node) {
      inner.sizes.push_back(blocks->slice(map_.places_of(node).first, map_.places_of(node).size).bytes);
    }
    return among_leaders(std::move(inner), algorithm);
  }

  /// Each rank's block, straight to or from its leader.
  [[nodiscard]] Schedule blocks_in_node(const Layout& blocks, StepMessage Step::*at_leader,
                                        StepMessage Step::*elsewhere) const {
    Step step{.waits = false};
    for (std::uint32_t rank = own_.first; own_.holds(rank); ++rank) {
      if (rank == leader() || (!leads() && rank != call_.me)) continue;
      step.*(leads() ? at_leader : elsewhere) =
          StepMessage{leads() ? rank : leader(), blocks.slice(rank)}.unless_empty();
      co_yield step;
    }
    co_yield Step{};
  }

 private:
  const CollectiveCall& call_;
  const NodeMap& map_;
  std::uint32_t node_;
  std::uint32_t root_node_;
  PositionRange own_;
};

}  // namespace fabrisim
