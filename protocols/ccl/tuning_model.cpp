#include "protocols/ccl/tuning_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace fabrisim {
namespace {

/// For LL, LL128 and Simple; or for one domain, two, and more.
using Three = std::array<double, 3>;

/// In GB/s. The first is of a whole domain, and the others of a channel.
struct Caps {
  double ll_in_domain;
  double ring_ll128;
  Three tree_ll128;
  Three tree;
  Three nvls_tree;
  double nvls_efficiency;
  double nvls_head;
};

const Caps& caps_of(GpuArchitecture architecture) {
  static constexpr Caps ampere{87.7, 20, {20, 20, 20}, {24, 23.6, 17.8}, {}, 0, 0};
  static constexpr Caps hopper{141, 36.7, {36.7, 36.7, 29}, {38.7, 41.4, 36}, {0, 57.7, 45.5}, 0.85, 60};
  static constexpr Caps blackwell{282, 40, {55.6, 31.67, 20}, {70, 42.8, 24}, {0, 96, 80}, 0.74, 90};
  if (architecture == GpuArchitecture::hopper) return hopper;
  return architecture == GpuArchitecture::blackwell ? blackwell : ampere;
}

/// Trees fall short of their bandwidth at middle sizes. These are tenths, one for each doubling from 64 bytes.
double tree_correction(CclProtocol protocol, Bytes bytes) {
  static constexpr std::array<std::array<std::uint8_t, 23>, 3> tenths{
      {{10, 10, 10, 10, 9, 8, 7, 7, 7, 7, 6, 5, 4, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10},
       {10, 10, 10, 10, 10, 9, 8, 8, 8, 7, 6, 6, 6, 6, 6, 6, 8, 9, 9, 9, 9, 10, 10},
       {9, 9, 9, 9, 9, 9, 9, 8, 7, 6, 6, 5, 5, 5, 5, 6, 7, 8, 7, 7, 8, 9, 9}}};
  const auto doublings = static_cast<std::size_t>(std::ilogb(std::max(bytes.real() / 64, 1.0)));
  return doublings < tenths[0].size() ? tenths[static_cast<std::size_t>(protocol)][doublings] / 10.0 : 1;
}

/// NCCL's estimate, in its own units: microseconds and GB/s.
class TuningModel {
 public:
  TuningModel(const CclLayout& layout, Collective kind, Bytes bytes)
      : caps_(caps_of(layout.machine.gpu.architecture)),
        kind_(kind),
        bytes_(bytes),
        ranks_(layout.size()),
        domains_(layout.domains.nodes()),
        each_(ranks_ / domains_),
        levels_(std::ilogb(domains_)),
        column_(std::min(layout.domains.nodes(), 3U) - 1),
        rings_(layout.rings()),
        steps_(kind == Collective::allreduce ? 2 * (ranks_ - 1) : ranks_ - 1),
        links_(0.8 * layout.link_bandwidth().bytes_per_s / 1e9),
        nic_(0.96 * layout.nic_bandwidth().bytes_per_s / 1e9) {}

  [[nodiscard]] double time_of(CclChoice choice) const {
    const auto [latency, bandwidth] = estimate_of(choice);
    return latency + bytes_.real() / 1e3 / bandwidth;
  }

  /// Not NCCL's: the same, for a ring or a tree whose channels together get at most this `rate`.
  [[nodiscard]] double time_at(CclChoice choice, Bandwidth rate) const {
    const bool goes_round = choice.algorithm == CclAlgorithm::ring && !is_rooted(kind_);
    const double sent = bytes_.real() * (goes_round ? steps_ / ranks_ : 1);
    return std::max(time_of(choice), estimate_of(choice).latency + 1e6 * sent / rate.bytes_per_s);
  }

 private:
  struct Estimate {
    double latency;
    double bandwidth;
  };
  static constexpr Three tree_network_hop{5, 8.5, 14};

  [[nodiscard]] Estimate estimate_of(CclChoice choice) const {
    switch (choice.algorithm) {
      case CclAlgorithm::ring: return ring(choice.protocol);
      case CclAlgorithm::tree: return tree(choice.protocol);
      case CclAlgorithm::collnet_chain: return {2 * (each_ - 1) * 2.8 + 30, all_rings() / 2};
      case CclAlgorithm::collnet_direct:
        return {2 * (3.7 + 0.4 * (each_ - 1)) + 31,
                all_rings() * (kind_ == Collective::allreduce ? 0.5 : 0.9) * (caps_.nvls_efficiency > 0 ? 0.85 : 1)};
      case CclAlgorithm::nvls:
        return {domains_ > 1 ? 25 + 18 : 25.0, nvls(nic_ * (kind_ == Collective::allreduce ? 2 : 1))};
      case CclAlgorithm::nvls_tree:
        return {25 + 2 * 20.9 * levels_, nvls(std::min(nic_ * (domains_ == 2 ? 2 : 1), caps_.nvls_tree[column_]))};
      case CclAlgorithm::pat: break;
    }
    return {8 + 14 * levels_ / 3.5 + 2.8 * ranks_, 0.75 * all_rings()};
  }

  /// Within a domain a tree may be twice as wide as its NIC.
  [[nodiscard]] double all_rings(double nics_wide = 1) const {
    if (domains_ == 1) return links_;
    return each_ == 1 ? rings_ * nic_ : std::min(rings_ * nic_ * nics_wide, links_);
  }
  [[nodiscard]] double ll_cap() const { return Three{caps_.ll_in_domain, 39, 20.4}[column_]; }

  [[nodiscard]] Estimate ring(CclProtocol protocol) const {
    const auto index = static_cast<std::size_t>(protocol);
    double bandwidth = all_rings();
    if (protocol == CclProtocol::ll) bandwidth = std::min(ll_cap(), bandwidth / 2);
    if (protocol == CclProtocol::ll128) bandwidth = std::min(0.92 * bandwidth, rings_ * caps_.ring_ll128);
    const double least_hop = protocol == CclProtocol::simple ? 3 : 1;
    const double hop = std::max(Three{0.6, 1.9, 3.4}[index], domains_ > 1 ? least_hop : 0);
    const double network_hop = (each_ == 1 ? tree_network_hop : Three{2.7, 4, 14})[index];
    const double crossings = (kind_ == Collective::allreduce ? 2 : 1) * (domains_ - 1);
    const double latency = Three{6.6, 14, 8.4}[index] + crossings * network_hop + (steps_ - crossings) * hop;
    const bool has_plateau = protocol == CclProtocol::simple && kind_ == Collective::allreduce && domains_ > 1 &&
                             bytes_.real() >= 64 * ranks_ * 2 * rings_;
    return {latency * (has_plateau ? 1.4 : 1), is_rooted(kind_) ? bandwidth : bandwidth * ranks_ / steps_};
  }

  [[nodiscard]] Estimate tree(CclProtocol protocol) const {
    const auto index = static_cast<std::size_t>(protocol);
    double bandwidth = std::min(0.92 * all_rings(domains_ == 2 ? 2 : 1), rings_ * caps_.tree[column_]);
    if (protocol == CclProtocol::ll) bandwidth = std::min(ll_cap(), bandwidth / 3.8);
    if (protocol == CclProtocol::ll128)
      bandwidth = std::min(bandwidth * (domains_ == 1 ? 7 / 9.0 : 120 / 128.0), rings_ * caps_.tree_ll128[column_]);
    return {
        Three{6.8, 14, 8.4}[index] + 2 * ((each_ - 1) * Three{0.6, 1.25, 4}[index] + tree_network_hop[index] * levels_),
        bandwidth / 2 * tree_correction(protocol, bytes_)};
  }

  /// Each head, which is a GPU, reduces a share of the buffer. Across the network it gets at most `network`.
  [[nodiscard]] double nvls(double network) const {
    const double heads = std::min(domains_ == 1 ? each_ : std::min(each_, rings_), 32.0);
    const double within = (kind_ == Collective::allreduce ? 2 : 1) * caps_.nvls_efficiency *
                          std::min(links_ / heads, caps_.nvls_head) * (heads - 1) / heads;
    return heads * (domains_ == 1 ? within : std::min(within, network)) * ranks_ / steps_;
  }

  const Caps& caps_;
  Collective kind_;
  Bytes bytes_;
  double ranks_;
  double domains_;
  double each_;
  double levels_;
  std::size_t column_;
  double rings_;
  double steps_;
  double links_;
  double nic_;
};

/// Small calls leave some channels idle.
std::uint32_t channels_for(const CclLayout& layout, CclChoice choice, Bytes bytes) {
  Bytes least = std::array{kibibytes(4), kibibytes(5), kibibytes(32)}[static_cast<std::size_t>(choice.protocol)];
  if (choice.protocol == CclProtocol::ll && choice.algorithm == CclAlgorithm::ring) least = least * layout.size();
  return static_cast<std::uint32_t>(
      std::clamp<std::int64_t>(bytes.count() / least.count(), 1, layout.channels(choice.algorithm)));
}

}  // namespace

std::vector<CclChoice> ccl_candidates(const CclLayout& layout, Collective kind) {
  using enum CclAlgorithm;
  const CclProfile& profile = layout.profile;
  const bool is_allreduce = kind == Collective::allreduce;
  const bool is_split = layout.domains.nodes() > 1;
  const std::uint32_t each = layout.domains.most_on_a_node;
  std::vector<CclChoice> all;
  for (const CclProtocol protocol : {CclProtocol::ll, CclProtocol::ll128, CclProtocol::simple}) {
    if (protocol == CclProtocol::ll128 && !(is_split ? profile.ll128_across : profile.ll128)) continue;
    all.push_back({ring, protocol});
    if (is_allreduce) all.push_back({tree, protocol});
  }
  if (is_rooted(kind)) return all;
  const bool has_collnet = profile.collnet && is_split;
  const bool has_nvls = profile.nvls && each > 2 && (!is_split || layout.rings() > 1);
  for (const auto& [algorithm, exists] : {std::pair(collnet_chain, has_collnet && is_allreduce),
                                          {collnet_direct, has_collnet && layout.machine.gpu.switched},
                                          {nvls, has_nvls && (!is_split || has_collnet)},
                                          {nvls_tree, has_nvls && is_split && is_allreduce},
                                          {pat, is_split && each == 1 && !is_allreduce}}) {
    if (exists) all.push_back({algorithm});
  }
  return all;
}

CclDecision choose_ccl_algorithm(const CclLayout& layout, Collective kind, Bytes bytes) {
  const CclProfile& profile = layout.profile;
  const auto index = static_cast<std::size_t>(std::ranges::find(ccl_collectives, kind) - ccl_collectives.begin());
  const auto excluded = [&](CclChoice choice) {
    return (~profile.algorithms[index] >> static_cast<unsigned>(choice.algorithm) & 1U) +
           (~profile.protocols_allowed[index] >> static_cast<unsigned>(choice.protocol) & 1U);
  };
  const std::vector<CclChoice> candidates = ccl_candidates(layout, kind);
  const TuningModel model(layout, kind, bytes);
  CclChoice best = std::ranges::min(
      candidates, {}, [&](CclChoice choice) { return std::pair(excluded(choice), model.time_of(choice)); });
  const auto matches = [&](const TunerRule& row) {
    return row.kind == kind && row.least <= bytes && bytes <= row.most &&
           (row.nodes == 0 || row.nodes == layout.domains.nodes()) && (row.ranks == 0 || row.ranks == layout.size());
  };
  const auto rule = std::ranges::find_if(profile.rules, [&](const TunerRule& row) {
    return matches(row) && excluded(row.choice) == 0 &&
           std::ranges::count(candidates, CclChoice{row.choice.algorithm, row.choice.protocol}) > 0;
  });
  if (rule != profile.rules.end()) best = rule->choice;
  best.channels =
      best.channels == 0 ? channels_for(layout, best, bytes) : std::min(best.channels, layout.channels(best.algorithm));
  CclDecision decision{best, excluded(best) > 0, std::any_of(profile.rules.begin(), rule, matches)};
  if (best.protocol == CclProtocol::ll && layout.domains.nodes() > 1 && rule == profile.rules.end()) {
    const double time = model.time_at(best, {profile.of(best.protocol).network_bandwidth.bytes_per_s * best.channels});
    decision.overrates_ll = std::ranges::any_of(candidates, [&](CclChoice other) {
      return other.protocol != CclProtocol::ll && excluded(other) == 0 && 1.5 * model.time_of(other) < time;
    });
  }
  return decision;
}

}  // namespace fabrisim
