#pragma once

#include "models/placement/slots.hpp"
#include "protocols/ccl/profile.hpp"
#include "protocols/collectives/node_map.hpp"

namespace fabrisim {

/// Where a communicator's GPUs are, as NCCL's search for rings and trees finds it. A domain is a node, or the nodes
/// that NVLink joins. Rings and trees run between domains on rails: the same NIC of each.
struct CclLayout {
  /// One end of a rail: a NIC, and the member whose proxy drives it.
  struct RailEnd {
    std::uint32_t position = 0;
    NicId nic = 0;
  };

  /// The first three must outlive it.
  CclLayout(const Machine& its_machine, const CclProfile& its_profile, const Placement& its_placement,
            std::vector<RankId> its_members);

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(members.size()); }
  [[nodiscard]] const RankSlot& slot_of(std::uint32_t position) const { return placement[members[position]]; }
  [[nodiscard]] std::uint32_t domain_of(std::uint32_t position) const {
    return domains.node_at(domains.place_of[position]);
  }
  [[nodiscard]] const RailEnd& end_of(std::uint32_t domain, std::uint32_t rail) const {
    return rail_ends[std::size_t{domain} * rails + rail];
  }
  /// Of the links from one GPU to the other members of its domain.
  [[nodiscard]] Bandwidth link_bandwidth() const;
  [[nodiscard]] Bandwidth nic_bandwidth() const { return machine.links[host_links].bandwidth; }
  /// How many rings or trees the search finds, and the channels that NCCL makes of them.
  [[nodiscard]] std::uint32_t rings() const;
  [[nodiscard]] std::uint32_t channels(CclAlgorithm algorithm) const;

  const Machine& machine;
  const CclProfile& profile;
  const Placement& placement;
  /// By position.
  std::vector<RankId> members;
  NodeMap domains;
  /// 0 with one domain.
  std::uint32_t rails = 0;
  std::vector<RailEnd> rail_ends;
  /// Some domain has NICs that go unused, as another has fewer.
  bool is_ragged = false;
  /// The members in each domain are at most two, which have the link of `gpu.twin_bandwidth` between them.
  bool are_twins = false;
};

}  // namespace fabrisim
