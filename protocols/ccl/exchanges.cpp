#include "protocols/ccl/exchanges.hpp"

#include <algorithm>
#include <bit>

namespace fabrisim {
namespace {

/// Of a GPU in an alltoall that is sampled.
constexpr std::uint32_t sampled_flows = 32;
/// The most that LL carries on a channel.
constexpr Bytes ll_limit = kibibytes(16);

class Exchange {
 public:
  /// `has_mates` says whether other GPUs of its node can forward its data.
  Exchange(const CclLayout& layout, std::uint32_t position, bool has_mates)
      : layout_(layout),
        profile_(layout.profile),
        position_(position),
        domain_(layout.domain_of(position)),
        forwards_(profile_.pxn && has_mates) {}

  /// For the time of the kernel.
  void count(std::uint32_t peer, Bytes sent, Bytes received) {
    const Bytes larger = std::max(sent, received);
    if (peer == position_) return;
    Side& side = layout_.domain_of(peer) == domain_ ? within_ : across_;
    side = {side.peers + (larger.zero() ? 0 : 1), side.sent + sent, side.received + received,
            std::max(side.largest, larger)};
    if (&side == &across_ && nic_towards(peer) != layout_.slot_of(position_).nic) forwarded_ += sent;
  }

  void send(std::uint32_t peer, Bytes bytes) {
    if (peer == position_) return;
    CclFlow& flow = kernel_.flows.emplace_back(CclFlow{layout_.members[peer], bytes});
    if (layout_.domain_of(peer) == domain_) return;
    flow.from_nic = nic_towards(peer);
    flow.to_nic = layout_.slot_of(peer).nic;
  }

  /// Under PXN the GPU on a rail sends what all of its node have for that rail of another, if all nodes are alike.
  void send_alike(Bytes block, bool may_sample) {
    const NodeMap& domains = layout_.domains;
    const auto [first_place, each] = domains.places_of(domain_);
    const std::uint32_t own = domains.place_of[position_] - first_place;
    for (std::uint32_t step = 1; step < each; ++step)
      send(domains.position_at[first_place + (own + step) % each], block);
    const std::uint32_t merged = profile_.pxn && !profile_.joins_nodes && domains.is_balanced() ? each : 1;
    const std::uint32_t outside = layout_.size() - each;
    const std::uint32_t all = outside / merged;
    const std::uint32_t flows = may_sample ? std::min(all, sampled_flows) : all;
    kernel_.is_sampled = flows < all;
    for (std::uint32_t flow = 0; flow < flows; ++flow) {
      const std::int64_t first = std::int64_t{all} * flow / flows;
      const std::int64_t count = std::int64_t{all} * (flow + 1) / flows - first;
      // Within its stretch a sample takes a place that falls in step with no period of the machine.
      const auto index =
          static_cast<std::uint32_t>(first + (count * static_cast<std::uint32_t>(0x9e37'79b9ULL * flow) >> 32));
      const std::uint32_t ahead = domains.is_balanced() ? index * merged / each * each + (own + index * merged) % each
                                                        : (own + index) % outside;
      send(domains.position_at[(first_place + each + ahead) % layout_.size()], block * (count * merged));
    }
  }

  CclKernel finish() {
    const std::uint32_t channels =
        std::min(std::bit_ceil(layout_.channels(CclAlgorithm::ring)), profile_.most_channels);
    const std::uint32_t each_within = std::max(channels / std::bit_ceil(layout_.domains.most_on_a_node), 1U);
    std::uint32_t each_across = std::min(profile_.p2p.channels, profile_.most_channels);
    // A channel serves eight peers at once.
    while (each_across > 1 && across_.peers > 8 && each_across * divide_up(layout_.size(), 8) >= channels)
      each_across /= 2;
    const bool is_small = within_.largest <= ll_limit * each_within && across_.largest <= ll_limit * each_across;
    kernel_.protocol = is_small ? CclProtocol::ll : CclProtocol::simple;
    const CclProtocolCosts& costs = profile_.of(kernel_.protocol);
    const auto on_links = [&](Bytes bytes, Bandwidth rate) {
      return with_flags(kernel_.protocol, bytes) / Bandwidth{rate.bytes_per_s * profile_.link_efficiency};
    };
    const GpuSpec& gpu = layout_.machine.gpu;
    const Bytes moved = std::max(within_.sent + forwarded_, within_.received);
    kernel_.link_time = on_links(moved, layout_.are_twins ? layout_.link_bandwidth() : gpu.link_bandwidth);
    const Bandwidth to_peer = gpu.switched || layout_.are_twins ? layout_.link_bandwidth() : gpu.peer_bandwidth;
    kernel_.channel_time =
        std::max({on_links(within_.largest, to_peer), within_.largest / each_within / costs.bandwidth,
                  across_.largest / each_across / profile_.p2p.channel_bandwidth});
    const Bytes slice_across = std::min(across_.largest / each_across, profile_.p2p.chunk);
    const Bytes slice = std::max(std::min(within_.largest / each_within, profile_.buffer / 8), slice_across);
    kernel_.latency = costs.latency;
    if (across_.peers > 0) kernel_.latency += profile_.p2p.latency;
    if (!(within_.sent + across_.sent).zero() && !(within_.received + across_.received).zero())
      kernel_.latency += profile_.p2p.group_overhead;
    kernel_.proxy_time = profile_.p2p.peer_overhead * across_.peers;
    kernel_.fill = kernel_.latency + slice / costs.bandwidth;
    kernel_.nic_efficiency = profile_.p2p.nic_efficiency;
    kernel_.is_adaptive = with_flags(kernel_.protocol, slice_across) > profile_.adaptive_above;
    return std::move(kernel_);
  }

 private:
  struct Side {
    std::int64_t peers = 0;
    Bytes sent;
    Bytes received;
    Bytes largest;
  };

  [[nodiscard]] NicId nic_towards(std::uint32_t peer) const {
    const Wiring& wiring = layout_.machine.wiring();
    const RankSlot& own = layout_.slot_of(position_);
    const RankSlot& other = layout_.slot_of(peer);
    if (!forwards_) return own.nic;
    return wiring.first_nic(own.node) + (other.nic - wiring.first_nic(other.node)) % wiring.nics_of(own.node);
  }

  const CclLayout& layout_;
  const CclProfile& profile_;
  std::uint32_t position_;
  std::uint32_t domain_;
  bool forwards_;
  Side within_;
  Side across_;
  /// What goes to another GPU's NIC.
  Bytes forwarded_;
  CclKernel kernel_;
};

bool has_mates(const CclLayout& layout, std::uint32_t position) {
  return layout.domains.places_of(layout.domain_of(position)).size > 1;
}

/// What the caller sends to a peer, and what it receives from there.
std::pair<Bytes, Bytes> blocks_with(const CollectiveCall& call, std::uint32_t peer) {
  if (!is_rooted(call.kind)) return {call.block(peer), call.block_from(peer)};
  const Bytes block = call.me == call.root ? call.block(peer) : peer == call.root ? call.bytes : Bytes();
  const bool gathers = call.kind == Collective::gather || call.kind == Collective::gatherv;
  return gathers == (call.me == call.root) ? std::pair(Bytes(), block) : std::pair(block, Bytes());
}

}  // namespace

CclKernel ccl_exchange_kernel(const CclLayout& layout, const CollectiveCall& call, bool may_sample) {
  Exchange exchange(layout, call.me, has_mates(layout, call.me));
  const bool is_alike = !is_rooted(call.kind) && call.sizes.empty();
  for (std::uint32_t step = 1; step < call.size; ++step) {
    const auto [sent, received] = blocks_with(call, call.ahead(step));
    exchange.count(call.ahead(step), sent, received);
    if (!is_alike && !sent.zero()) exchange.send(call.ahead(step), sent);
  }
  if (is_alike && !call.bytes.zero()) exchange.send_alike(call.bytes, may_sample);
  return exchange.finish();
}

std::vector<CclFlow> ccl_sampled_flows(const CclLayout& layout, std::uint32_t position) {
  Exchange exchange(layout, position, has_mates(layout, position));
  exchange.send_alike(Bytes(1), true);
  return exchange.finish().flows;
}

CclKernel ccl_send_kernel(const CclLayout& layout, Bytes bytes) {
  Exchange exchange(layout, 0, true);
  exchange.count(1, std::max(bytes, Bytes(1)), Bytes());
  exchange.send(1, bytes);
  return exchange.finish();
}

Bytes ccl_send_buffer(const CclLayout& layout) {
  const CclProfile& profile = layout.profile;
  return layout.domains.nodes() == 1 ? profile.buffer : profile.p2p.chunk * 8 * profile.p2p.channels;
}

}  // namespace fabrisim
