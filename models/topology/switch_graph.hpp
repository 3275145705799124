#pragma once

#include <span>
#include <vector>

#include "models/topology/distances.hpp"

namespace fabrisim {

/// The graph of switches, with parallel cables merged and interchangeable switches found, which makes searches on large
/// machines quick.
class SwitchGraph {
 public:
  /// All the cables to one neighbour.
  struct Bundle {
    SwitchId to;
    std::vector<PortId> ports;
  };

  explicit SwitchGraph(const Wiring& wiring, const FailedLinks& failed = {});

  [[nodiscard]] std::size_t size() const { return bundles_.size(); }
  /// In the order of the neighbours.
  [[nodiscard]] std::span<const Bundle> bundles(SwitchId id) const { return bundles_[id]; }
  [[nodiscard]] std::uint32_t nics_at(SwitchId id) const { return nics_[id]; }
  /// The switches that have NICs, in sets with the same neighbours, such as the leaves of a pod. Twins are two links
  /// apart, and equally far from every other switch.
  [[nodiscard]] const std::vector<std::vector<SwitchId>>& twins() const { return twins_; }
  /// By switch: the links to this one.
  [[nodiscard]] std::vector<std::uint32_t> distances_to(SwitchId target) const;

 private:
  std::vector<std::vector<Bundle>> bundles_;
  std::vector<std::uint32_t> nics_;
  std::vector<std::vector<SwitchId>> twins_;
};

/// Pairs that cannot reach each other are left out.
Distances search_distances(const SwitchGraph& graph);

/// How many pieces with nodes the fabric has that no cable joins. Rails count as joined by the nodes that they share.
std::uint32_t count_islands(const Wiring& wiring, const FailedLinks& failed);

}  // namespace fabrisim
