#include "models/placement/seats.hpp"

#include "sim/units.hpp"

namespace fabrisim {

Placement seat_ranks(const Wiring& wiring, std::span<const NodeId> node_of_rank) {
  std::vector<std::uint32_t> total(wiring.nodes());
  for (const NodeId node : node_of_rank) ++total[node];
  std::vector<std::uint32_t> seated(wiring.nodes());
  Placement placement;
  placement.reserve(node_of_rank.size());
  for (const NodeId node : node_of_rank) {
    const auto ranks_per_nic = static_cast<std::uint32_t>(divide_up(total[node], wiring.nics_of(node)));
    placement.push_back({node, wiring.first_nic(node) + seated[node]++ / ranks_per_nic});
  }
  return placement;
}

}  // namespace fabrisim
