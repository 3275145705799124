#pragma once

#include "models/topology/wiring.hpp"

namespace fabrisim {

/// By breadth-first search, for any wiring. Pairs that cannot reach each other are left out.
Distances search_distances(const Wiring& wiring);

inline constexpr std::uint32_t unreachable = ~std::uint32_t{0};

inline bool leads_to_switch(const Wiring& wiring, const FailedLinks& failed, PortId port) {
  return wiring.joins_switches(port) && (failed.empty() || !failed[port]);
}

/// By switch: the links to the nearest of `starts`.
std::vector<std::uint32_t> distances_from(const Wiring& wiring, std::vector<SwitchId> starts,
                                          const FailedLinks& failed);
/// By switch: the links to the nearest switch that has a NIC.
std::vector<std::uint32_t> heights_above_hosts(const Wiring& wiring);
/// By switch: its connected component, named by the lowest switch in it.
std::vector<SwitchId> connected_components(const Wiring& wiring, const FailedLinks& failed);

}  // namespace fabrisim
