#include "models/fabric/traffic_pattern.hpp"

#include <map>
#include <numeric>

#include "models/topology/torus.hpp"
#include "sim/error.hpp"

namespace fabrisim {
namespace {

/// Each NIC sends to its twin on the node that `partner` gives for its own.
Destinations by_node(const Wiring& wiring, const std::function<NodeId(NodeId)>& partner) {
  std::vector<NicId> table;
  for (NodeId node = 0; node < wiring.nodes(); ++node) {
    const NodeId other = partner(node) < wiring.nodes() ? partner(node) : node;
    for (std::uint32_t nic = 0; nic < wiring.nics_of(node); ++nic) {
      table.push_back(wiring.first_nic(other) + nic % wiring.nics_of(other));
    }
  }
  return [table = std::move(table)](NicId from, Random& /*random*/) { return table[from]; };
}

/// Moves each node along every dimension of a torus. Any other topology counts as one ring.
Destinations shifted(const Topology& topology, std::uint32_t (*step_for_length)(std::uint32_t)) {
  const auto* torus = dynamic_cast<const Torus*>(&topology);
  const std::vector<Torus::Dimension> ring{{topology.wiring().nodes()}};
  const auto& dimensions = torus != nullptr ? torus->dimensions() : ring;
  return by_node(topology.wiring(), [&](NodeId node) {
    NodeId partner = 0;
    std::uint32_t stride = 1;
    for (std::size_t d = dimensions.size(); d-- > 0;) {
      const std::uint32_t length = dimensions[d].length;
      partner += (node / stride + step_for_length(length)) % length * stride;
      stride *= length;
    }
    return partner;
  });
}

Destinations uniform(const Topology& topology, std::uint64_t /*seed*/) {
  return [nics = topology.wiring().nics()](NicId from, Random& random) {
    const NicId other = random.below(nics - 1);
    return other + (other >= from && nics > 1 ? 1 : 0);
  };
}

Destinations tornado(const Topology& topology, std::uint64_t /*seed*/) {
  return shifted(topology, [](std::uint32_t length) { return (length - 1) / 2; });
}

Destinations transpose(const Topology& topology, std::uint64_t /*seed*/) {
  const std::uint32_t nodes = topology.wiring().nodes();
  std::uint32_t rows = 1;
  for (std::uint32_t divisor = 2; divisor * divisor <= nodes; ++divisor) {
    if (nodes % divisor == 0) rows = divisor;
  }
  const std::uint32_t columns = nodes / rows;
  return by_node(topology.wiring(), [=](NodeId node) { return node % columns * rows + node / columns; });
}

Destinations group_shift(const Topology& topology, std::uint64_t /*seed*/) {
  const Wiring& wiring = topology.wiring();
  std::map<std::uint32_t, std::vector<NicId>> by_group;
  for (NicId nic = 0; nic < wiring.nics(); ++nic) by_group[topology.group_of(wiring.switch_of(nic))].push_back(nic);
  if (by_group.size() < 2) throw InputError("--pattern group-shift needs nodes in at least two groups");
  std::vector<std::vector<NicId>> groups;
  std::vector<std::size_t> next_group(wiring.nics());
  for (auto& [group, members] : by_group) {
    for (const NicId nic : members) next_group[nic] = (groups.size() + 1) % by_group.size();
    groups.push_back(std::move(members));
  }
  return [groups = std::move(groups), next_group = std::move(next_group)](NicId from, Random& random) {
    const std::vector<NicId>& members = groups[next_group[from]];
    return members[random.below(static_cast<std::uint32_t>(members.size()))];
  };
}

Destinations neighbour(const Topology& topology, std::uint64_t /*seed*/) {
  return shifted(topology, [](std::uint32_t /*length*/) { return 1U; });
}

// For a power of two this flips every bit; on a torus it mirrors every coordinate.
Destinations bit_complement(const Topology& topology, std::uint64_t /*seed*/) {
  return by_node(topology.wiring(), [last = topology.wiring().nodes() - 1](NodeId node) { return last - node; });
}

Destinations permutation(const Topology& topology, std::uint64_t seed) {
  std::vector<NodeId> ring(topology.wiring().nodes());
  std::iota(ring.begin(), ring.end(), 0);
  Random(seed, for_pattern, 0).shuffle(ring);
  std::vector<NodeId> next(ring.size());
  for (std::size_t i = 0; i < ring.size(); ++i) next[ring[i]] = ring[(i + 1) % ring.size()];
  return by_node(topology.wiring(), [&](NodeId node) { return next[node]; });
}

Destinations hot_spot(const Topology& topology, std::uint64_t seed) {
  return [others = uniform(topology, seed)](NicId from, Random& random) {
    return from != 0 && random.below(10) == 0 ? 0 : others(from, random);
  };
}

}  // namespace

std::span<const TrafficPattern> traffic_patterns() {
  static constexpr auto patterns = std::to_array<TrafficPattern>({
      {"uniform", "to any other NIC, at random", uniform},
      {"tornado", "just under half-way round each dimension", tornado},
      {"transpose", "the nodes as a near-square matrix; the diagonal is silent", transpose},
      {"group-shift", "to a random NIC of the next group", group_shift},
      {"neighbour", "one further in each dimension", neighbour},
      {"bit-complement", "node i to the i-th from the end", bit_complement},
      {"permutation", "each node to one other, drawn once", permutation},
      {"hot-spot", "a tenth of the packets to NIC 0, the rest uniform", hot_spot},
  });
  return patterns;
}

}  // namespace fabrisim
