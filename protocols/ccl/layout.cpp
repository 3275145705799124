#include "protocols/ccl/layout.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace fabrisim {
namespace {

NodeMap domains_of(const Machine& machine, const CclProfile& profile, const Placement& placement,
                   std::span<const RankId> members) {
  std::vector<NodeId> domains;
  domains.reserve(members.size());
  for (const RankId rank : members)
    domains.push_back(placement[rank].node / (profile.joins_nodes ? machine.gpu.domain_nodes : 1));
  return NodeMap(domains);
}

/// Each member brings its nearest NIC, or several where a node has more NICs than GPUs.
std::vector<CclLayout::RailEnd> nics_in(const CclLayout& layout, std::uint32_t domain) {
  const Wiring& wiring = layout.machine.wiring();
  std::vector<CclLayout::RailEnd> ends;
  const PositionRange places = layout.domains.places_of(domain);
  for (std::uint32_t place = places.first; places.holds(place); ++place) {
    const std::uint32_t position = layout.domains.position_at[place];
    const RankSlot& slot = layout.slot_of(position);
    const std::uint32_t nics = wiring.nics_of(slot.node);
    const NicId first = wiring.first_nic(slot.node);
    for (std::uint32_t more = 0; more < std::max(nics / layout.machine.gpu.count, 1U); ++more) {
      const NicId nic = first + (slot.nic - first + more) % nics;
      if (std::ranges::count(ends, nic, &CclLayout::RailEnd::nic) == 0) ends.push_back({position, nic});
    }
  }
  return ends;
}

bool has_only_twins(const CclLayout& layout) {
  if (!layout.machine.gpu.twin_bandwidth || layout.domains.most_on_a_node != 2) return false;
  std::map<std::uint32_t, int> pair_by_domain;
  for (std::uint32_t position = 0; position < layout.size(); ++position) {
    const int pair = layout.slot_of(position).gpu / 2;
    if (pair_by_domain.try_emplace(layout.domain_of(position), pair).first->second != pair) return false;
  }
  return true;
}

}  // namespace

CclLayout::CclLayout(const Machine& its_machine, const CclProfile& its_profile, const Placement& its_placement,
                     std::vector<RankId> its_members)
    : machine(its_machine),
      profile(its_profile),
      placement(its_placement),
      members(std::move(its_members)),
      domains(domains_of(machine, profile, placement, members)) {
  are_twins = has_only_twins(*this);
  if (domains.nodes() == 1) return;
  std::vector<std::vector<RailEnd>> by_domain(domains.nodes());
  rails = most_ccl_channels / 2;
  for (std::uint32_t domain = 0; domain < domains.nodes(); ++domain) {
    by_domain[domain] = nics_in(*this, domain);
    rails = std::min(rails, static_cast<std::uint32_t>(by_domain[domain].size()));
  }
  for (const std::vector<RailEnd>& ends : by_domain) {
    rail_ends.insert(rail_ends.end(), ends.begin(), ends.begin() + rails);
    is_ragged = is_ragged || std::min<std::size_t>(ends.size(), most_ccl_channels / 2) > rails;
  }
}

Bandwidth CclLayout::link_bandwidth() const {
  const GpuSpec& gpu = machine.gpu;
  if (gpu.switched) return gpu.link_bandwidth;
  if (are_twins) return gpu.twin_bandwidth.value();
  const double peers = std::max(domains.most_on_a_node, 2U) - 1;
  return std::min(gpu.link_bandwidth, Bandwidth{peers * gpu.peer_bandwidth.bytes_per_s});
}

std::uint32_t CclLayout::rings() const {
  // Within a domain there is a ring for each link of 25 GB/s, until the rings get wider instead.
  const double most = machine.gpu.architecture == GpuArchitecture::blackwell ? 16 : 12;
  const auto within =
      static_cast<std::uint32_t>(std::clamp(std::round(link_bandwidth().bytes_per_s / 25e9), 1.0, most));
  return std::min(rails > 0 ? rails : within, profile.most_channels);
}

std::uint32_t CclLayout::channels(CclAlgorithm algorithm) const {
  const std::uint32_t of_nvls = machine.gpu.architecture == GpuArchitecture::blackwell ? 32 : 16;
  const bool is_nvls = algorithm == CclAlgorithm::nvls || algorithm == CclAlgorithm::nvls_tree;
  // NVLS spreads its data evenly over the rails, and over both trees on each.
  const std::uint32_t shares = std::max(2 * rails, 1U);
  const std::uint32_t usual = is_nvls ? static_cast<std::uint32_t>(divide_up(of_nvls, shares)) * shares : 2 * rings();
  return std::min(std::max(usual, profile.least_channels), profile.most_channels);
}

}  // namespace fabrisim
