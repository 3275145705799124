#include "models/machine/partitioning.hpp"

namespace fabrisim {

std::vector<PartitionId> partition_units(const Wiring& wiring, std::span<const NodeId> busy, PartitionId partitions) {
  constexpr PartitionId undecided = std::numeric_limits<PartitionId>::max();
  std::vector<PartitionId> owners(wiring.units(), undecided);
  std::size_t passed = 0;
  for (NodeId node = 0; node < wiring.nodes(); ++node) {
    // Routes may lead through idle regions too, which are shared out evenly.
    const bool beyond = passed == busy.size();
    owners[wiring.unit_of_node(node)] = static_cast<PartitionId>(
        beyond ? std::size_t{node - busy.back() - 1} * partitions / (wiring.nodes() - busy.back())
               : passed * partitions / busy.size());
    if (!beyond && busy[passed] == node) ++passed;
  }
  std::vector<PartitionId> below;
  for (bool changed = true; std::exchange(changed, false);) {
    const std::vector<PartitionId> decided = owners;
    for (SwitchId id = 0; id < wiring.switches(); ++id) {
      if (decided[id] != undecided) continue;
      below.clear();
      for (PortId port = wiring.first_port(id); port < wiring.first_port(id + 1); ++port) {
        const PartitionId partition =
            wiring.peer(port) == no_port ? undecided : decided[wiring.unit_at(wiring.peer(port))];
        if (partition != undecided) below.push_back(partition);
      }
      if (below.empty()) continue;
      owners[id] = below[id % below.size()];
      changed = true;
    }
  }
  std::replace(owners.begin(), owners.end(), undecided, PartitionId{0});
  return owners;
}

}  // namespace fabrisim
