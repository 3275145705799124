#include "models/placement/slots.hpp"

#include <algorithm>
#include <numeric>

#include "sim/error.hpp"

namespace fabrisim {
namespace {

std::uint32_t nearest_nic(const std::vector<std::uint32_t>& table, std::uint32_t place, std::uint32_t places,
                          std::uint32_t nics) {
  return table.empty() ? place * nics / places : table[place] % nics;
}

/// A domain's ranks take turns among its NICs.
std::uint32_t nic_in_domain(const Machine& machine, std::uint32_t domain, std::uint32_t local, std::uint32_t nics) {
  const std::uint32_t domains = machine.node.numa_domains;
  const std::uint32_t own = machine.node.nic_of_domain.empty() ? std::max(nics / domains, 1U) : 1;
  return nearest_nic(machine.node.nic_of_domain, domain, domains, nics) + local % own;
}

/// The NICs that are left out hand their ranks to the usable ones in turn.
std::uint32_t usable_for(std::uint32_t nic, const std::vector<std::uint32_t>& usable) {
  const auto next = std::lower_bound(usable.begin(), usable.end(), nic);
  if (next != usable.end() && *next == nic) return nic;
  return usable[(nic - static_cast<std::size_t>(next - usable.begin())) % usable.size()];
}

}  // namespace

std::vector<std::uint32_t> NicChoice::usable_among(std::uint32_t nics) const {
  std::vector<std::uint32_t> result;
  for (std::uint32_t nic = 0; nic < nics; ++nic) {
    if (usable.empty() || std::find(usable.begin(), usable.end(), nic) != usable.end()) result.push_back(nic);
  }
  if (result.empty()) throw InputError("mpi.nic.count: a node has only NICs 0 to {}", nics - 1);
  return result;
}

std::uint32_t usual_core(const NodeSpec& node, std::uint32_t local, std::uint32_t ranks) {
  return local * node.cores / (node.packs_ranks ? std::max(node.cores, ranks) : ranks);
}

Placement assign_slots(const Machine& machine, std::span<const NodeId> node_of_rank, const NicChoice& choice,
                       const LocalPlaces& places) {
  using enum NicChoice::Policy;
  const Wiring& wiring = machine.wiring();
  if (choice.policy == gpu && machine.gpu.count == 0)
    throw InputError("the NIC policy GPU needs a machine with GPUs; set gpu.count");
  std::vector<std::uint32_t> total(wiring.nodes());
  for (const NodeId node : node_of_rank) ++total[node];
  std::vector<std::uint32_t> occupied(wiring.nodes());
  std::vector<RankId> ranks(node_of_rank.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  if (!places.numbers.empty()) std::ranges::stable_sort(ranks, {}, [&](RankId rank) { return places.numbers[rank]; });
  Placement placement(ranks.size());
  for (const RankId rank : ranks) {
    const NodeId node = node_of_rank[rank];
    const std::uint32_t local = occupied[node]++;
    const std::uint32_t nics = wiring.nics_of(node);
    const std::vector<std::uint32_t> usable = choice.usable_among(nics);
    const std::uint32_t gpus = std::max(machine.gpu.count, 1U);
    // Ranks spread over the GPUs to reach all NICs. A job that needs none takes GPUs that are next to each other.
    const std::uint32_t own_gpu =
        total[node] == node_of_rank.size() && total[node] < gpus ? local : local * gpus / total[node];
    const std::uint32_t gpus_nic = nearest_nic(machine.gpu.nic_of_gpu, own_gpu, gpus, nics);
    const auto core = static_cast<std::uint16_t>(places.are_cores ? places.numbers[rank] % machine.node.cores
                                                                  : usual_core(machine.node, local, total[node]));
    std::uint32_t nic = 0;
    switch (choice.policy) {
      case block: nic = usable[local / static_cast<std::size_t>(divide_up(total[node], std::ssize(usable)))]; break;
      case round_robin: nic = usable[local % usable.size()]; break;
      case numa: nic = nic_in_domain(machine, machine.node.domain_of(core), local, nics); break;
      case gpu: nic = gpus_nic; break;
      case user:
        nic = local < choice.mapping.size() ? choice.mapping[local] : NicChoice::unmapped;
        if (nic >= nics)
          throw InputError("the NIC mapping must give a node's rank {} one of the NICs 0 to {}", local, nics - 1);
    }
    nic = usable_for(nic, usable);
    placement[rank] = {node, wiring.first_nic(node) + nic, static_cast<std::uint8_t>(own_gpu), nic == gpus_nic, core};
  }
  return placement;
}

}  // namespace fabrisim
