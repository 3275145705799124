#pragma once

#include <map>
#include <span>

#include "models/topology/wiring.hpp"

namespace fabrisim {

/// The links that join some NICs for a reduction in the switches: shortest paths over working links to one root. Paths
/// merge as early as they can, so that each link carries the data once.
struct ReductionTree {
  struct Node {
    /// The port towards the root; `no_port` at the root.
    PortId parent = no_port;
    /// The ports to the switches and NICs below it, in order.
    std::vector<PortId> children{};
  };

  /// Its root lies halfway between the first NIC and the one furthest from that. All must be able to reach each other.
  /// Among equal ways it avoids the links, and then the switches, of the trees that carry data `beside` it.
  ReductionTree(const Wiring& wiring, const FailedLinks& failed, std::span<const NicId> nics,
                std::span<const ReductionTree* const> beside);

  /// The same for the same NICs beside the same trees.
  std::uint32_t id = 0;
  std::map<SwitchId, Node> nodes;
};

}  // namespace fabrisim
