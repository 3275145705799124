#pragma once

#include <memory>
#include <mutex>

#include "models/routing/layers.hpp"
#include "models/routing/routing.hpp"
#include "models/topology/switch_graph.hpp"

namespace fabrisim {

/// Routes on any wiring. The first channels take shortest paths, one channel for each Leg. A route that needs more
/// finishes on the last, which follows up*/down* from one root (Schroeder et al., 1991) and so may be longer.
/// A destination switch's tables are made when a packet first needs them.
class ShortestPaths {
 public:
  static constexpr std::uint32_t channels = 3;

  ShortestPaths(const Wiring& wiring, FailedLinks failed);

  [[nodiscard]] std::uint16_t distance(SwitchId from, SwitchId target) const { return table(target).shortest[from]; }
  [[nodiscard]] bool has_failed(PortId port) const { return !failed_.empty() && failed_[port]; }

  /// Lists copies of `way`, with the leg added to its channel and its route.
  void list(const Crossing& crossing, Leg leg, Candidate way, Candidates& candidates) const;

 private:
  using Distance = std::vector<std::uint16_t>;
  struct Table {
    std::once_flag made;
    Distance shortest;
    std::once_flag escape_made;
    /// In links of the last channel: going only down, and going up first if that helps.
    Distance down;
    Distance legal;
  };

  [[nodiscard]] const Table& table(SwitchId target) const;
  [[nodiscard]] const Table& escape_table(SwitchId target) const;
  template <class Visit>
  void for_each_neighbour(SwitchId here, Visit visit) const;

  const Wiring& wiring_;
  FailedLinks failed_;
  SwitchGraph graph_;
  Heights heights_;
  std::vector<SwitchId> from_root_;
  std::vector<std::uint32_t> place_from_root_;
  mutable std::vector<Table> tables_;
};

}  // namespace fabrisim
