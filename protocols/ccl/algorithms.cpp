#include "protocols/ccl/algorithms.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "models/transport/offload.hpp"

namespace fabrisim {
namespace {

/// Pipelines that are short of pieces halve their chunks, down to this.
constexpr Bytes least_chunk = kibibytes(32);

/// The second tree is the first mirrored, or with an odd count shifted by one.
std::uint32_t place_in_tree(std::uint32_t domains, bool second, std::uint32_t domain) {
  if (!second) return domain;
  return domains % 2 == 0 ? domains - 1 - domain : (domain + domains - 1) % domains;
}

std::uint32_t domain_in_tree(std::uint32_t domains, bool second, std::uint32_t place) {
  return second && domains % 2 == 1 ? (place + 1) % domains : place_in_tree(domains, second, place);
}

class KernelMaker {
 public:
  KernelMaker(const CclLayout& layout, Collective kind, Bytes bytes, CclChoice choice, std::uint32_t position)
      : layout_(layout),
        profile_(layout.profile),
        costs_(profile_.of(choice.protocol)),
        kind_(kind),
        bytes_(bytes),
        choice_(choice),
        position_(position),
        domain_(layout.domain_of(position)),
        domains_(layout.domains.nodes()),
        each_(layout.domains.most_on_a_node),
        channel_bytes_(std::max(bytes / choice.channels, Bytes(1))),
        kernel_{.protocol = choice.protocol, .nic_efficiency = profile_.nic_efficiency} {}

  CclKernel make(std::uint32_t root) {
    switch (choice_.algorithm) {
      case CclAlgorithm::ring: is_rooted(kind_) ? chain(root) : ring(); break;
      case CclAlgorithm::pat: pat(); break;
      case CclAlgorithm::tree:
        up_and_down_domain();
        double_tree();
        break;
      case CclAlgorithm::collnet_chain:
        up_and_down_domain();
        collnet();
        break;
      case CclAlgorithm::collnet_direct:
        all_to_heads();
        collnet();
        break;
      case CclAlgorithm::nvls:
        nvls();
        if (domains_ > 1) collnet();
        break;
      case CclAlgorithm::nvls_tree:
        nvls();
        double_tree();
        break;
    }
    kernel_.is_adaptive = with_flags(choice_.protocol, slice_) > profile_.adaptive_above;
    return std::move(kernel_);
  }

 private:
  /// What one of a connection's eight slots holds.
  [[nodiscard]] Bytes slot() const {
    return std::array{kibibytes(32), Bytes(576'000), profile_.buffer / 8}[static_cast<std::size_t>(choice_.protocol)];
  }

  /// Cuts a channel's data into slices of at most a chunk, which is halved while there are fewer than `wanted`.
  void cut(Bytes data, Bytes chunk, double wanted = 0) {
    while (data.real() < wanted * chunk.real() && chunk > least_chunk) chunk = chunk / 2;
    slices_ = divide_up(std::max<std::int64_t>(data.count(), 1), chunk.count());
    slice_ = std::max(data / slices_, Bytes(1));
    kernel_.pipeline.tail = 1 - 1 / static_cast<double>(slices_);
  }

  [[nodiscard]] Bandwidth link_rate() const {
    return {layout_.link_bandwidth().bytes_per_s * profile_.link_efficiency};
  }

  /// For a thread block to move so much, while all the others do the same.
  [[nodiscard]] Time copy_time(Bytes data) const {
    const Time own = data / costs_.bandwidth;
    return each_ == 1 ? own : std::max(own, with_flags(choice_.protocol, data) * choice_.channels / link_rate());
  }

  /// Flags in the data let a GPU of a chain pass on this start of a slice before its end has come.
  [[nodiscard]] Bytes start_of_slice() const {
    return choice_.protocol == CclProtocol::simple ? slice_ : std::min(slice_, kibibytes(4));
  }

  /// Each GPU waits for so much before it passes that on.
  void add_local_hops(std::int64_t hops, Bytes awaited) {
    kernel_.latency += costs_.latency * hops;
    kernel_.fill += (costs_.latency + copy_time(awaited)) * hops;
  }

  /// The rest of the slice follows its start, and takes its time once. A step across the network has that of the
  /// thread block already.
  void add_chain(std::int64_t hops) {
    add_local_hops(hops, start_of_slice());
    const Time paid = std::max(copy_time(start_of_slice()), domains_ > 1 ? slice_ / costs_.bandwidth : Time());
    kernel_.fill += copy_time(slice_) - paid;
  }

  [[nodiscard]] std::int64_t channels_on_a_rail() const { return divide_up(choice_.channels, layout_.rails); }

  /// A proxy moves a slice only once it is whole, and serves `peers` for each channel on its rail in turn.
  void add_network_hops(std::int64_t hops, std::int64_t peers, std::int64_t slices) {
    if (domains_ == 1) return;
    const Time proxy = profile_.proxy_overhead * (peers * channels_on_a_rail());
    const Time moving = slice_ / costs_.network_bandwidth;
    kernel_.latency += (costs_.network_latency + proxy) * hops;
    kernel_.fill += (costs_.network_latency + proxy + moving + slice_ / heads_ / costs_.bandwidth) * hops;
    kernel_.channel_time = std::max(kernel_.channel_time, (proxy + moving) * slices);
  }

  /// Under Simple a thread block waits for a fence after each slice.
  void occupy_channels(std::int64_t slices) {
    const Time fence = choice_.protocol == CclProtocol::simple ? costs_.latency : Time();
    kernel_.channel_time = std::max(kernel_.channel_time, (fence + slice_ / costs_.bandwidth) * slices);
  }

  /// To the member of the same domain that is so many places on.
  void send_within(std::uint32_t places_on, Bytes data) {
    const PositionRange places = layout_.domains.places_of(domain_);
    if (places.size == 1 || data <= Bytes()) return;
    const std::uint32_t own = layout_.domains.place_of[position_] - places.first;
    kernel_.flows.push_back(
        {layout_.members[layout_.domains.position_at[places.first + (own + places_on) % places.size]], data});
    kernel_.link_time += with_flags(choice_.protocol, data) / link_rate();
  }

  /// Each channel that `takes` the step sends `data` to another domain. Returns how much of that this member sends.
  Bytes send_across(std::uint32_t domain, Bytes data, std::uint32_t stage, const auto& takes) {
    Bytes sent;
    for (std::uint32_t rail = 0; rail < layout_.rails; ++rail) {
      const CclLayout::RailEnd& from = layout_.end_of(domain_, rail);
      if (from.position != position_) continue;
      std::int64_t channels = 0;
      for (std::uint32_t channel = rail; channel < choice_.channels; channel += layout_.rails)
        channels += takes(channel) ? 1 : 0;
      if (channels == 0) continue;
      const CclLayout::RailEnd& to = layout_.end_of(domain, rail);
      kernel_.flows.push_back({layout_.members[to.position], data * channels, from.nic, to.nic,
                               static_cast<float>(slice_.real() / data.real()), static_cast<std::uint8_t>(stage)});
      sent += data * channels;
    }
    return sent;
  }
  static bool every_channel(std::uint32_t /*channel*/) { return true; }

  void ring() {
    const std::uint32_t ranks = layout_.size();
    const std::uint32_t steps = (kind_ == Collective::allreduce ? 2 : 1) * (ranks - 1);
    const Bytes block = std::max(channel_bytes_ / ranks, Bytes(1));
    const bool is_simple = choice_.protocol == CclProtocol::simple;
    cut(block, slot() * (is_simple ? 4 : 1));
    const auto crossings =
        static_cast<std::uint32_t>(domains_ == 1 ? 0 : divide_up(std::int64_t{steps} * domains_, ranks));
    kernel_.pipeline = {crossings, slices_, steps};
    if (is_simple && slice_ > least_chunk) cut(block, Bytes(divide_up(slice_.count() + 1, 2)));
    add_local_hops(steps - crossings, slice_);
    add_network_hops(crossings, 1, slices_ * steps);
    occupy_channels(slices_ * steps);
    const Bytes data = std::max(Bytes(std::llround(channel_bytes_.real() * steps / ranks)), block * steps);
    const Bytes across = send_across((domain_ + 1) % domains_, data, 0, every_channel);
    send_within(1, data * choice_.channels - across);
  }

  /// A broadcast or a reduction passes once along the ring, from the root or to it.
  void chain(std::uint32_t root) {
    cut(channel_bytes_, slot());
    kernel_.pipeline.crossings = domains_ - 1;
    add_chain(layout_.size() - domains_);
    add_network_hops(domains_ - 1, 1, slices_);
    occupy_channels(slices_);
    const std::uint32_t next = (domain_ + 1) % domains_;
    const bool ends_here = (kind_ == Collective::bcast ? next : domain_) == layout_.domain_of(root);
    if (!ends_here) send_across(next, channel_bytes_, 0, every_channel);
    if (domain_ != layout_.domain_of(root)) {
      // A channel's chain ends at its rail's GPU.
      std::int64_t passed_on = 0;
      for (std::uint32_t channel = 0; channel < choice_.channels; ++channel)
        passed_on += layout_.end_of(domain_, channel % layout_.rails).position == position_ ? 0 : 1;
      send_within(1, channel_bytes_ * passed_on);
      return;
    }
    const std::uint32_t own = layout_.domains.places_of(domain_).size;
    // Here every channel starts or ends at the root, so all but the chain's last GPU send everything.
    const std::uint32_t after_root = (own + layout_.domains.place_of[position_] - layout_.domains.place_of[root]) % own;
    if (after_root != (kind_ == Collective::bcast ? own - 1 : 0)) send_within(1, bytes_);
  }

  /// Binomial trees, all at once: each of the log N stages sends half as many blocks twice as far.
  void pat() {
    const Bytes block = std::max(channel_bytes_ / domains_, Bytes(1));
    const auto stages = static_cast<std::uint32_t>(std::bit_width(domains_ - 1));
    cut(block * (domains_ - 1), slot(), stages);
    add_network_hops(stages, 1, slices_);
    occupy_channels(slices_);
    for (std::uint32_t stage = 0; stage < stages; ++stage) {
      const std::uint32_t distance = 1U << stage;
      const std::int64_t blocks = divide_up(domains_ - distance, std::int64_t{2} * distance);
      send_across((domain_ + distance) % domains_, block * blocks, stage, every_channel);
    }
    for (CclFlow& flow : kernel_.flows)
      flow.slice_share = std::min(flow.slice_share, 1.0F / static_cast<float>(stages));
  }

  /// A chain reduces towards each channel's NIC, and broadcasts back.
  void up_and_down_domain() {
    const bool halves = choice_.algorithm != CclAlgorithm::tree || choice_.protocol == CclProtocol::ll128;
    const double depth = 1 + std::log2(domains_) + 0.1 * each_;
    cut(channel_bytes_, slot(), halves ? depth * 16 / each_ : 0);
    add_chain(std::int64_t{2} * (each_ - 1));
    occupy_channels(slices_);
    // The chains start at different GPUs, so that all send alike.
    const std::uint32_t own = layout_.domains.places_of(domain_).size;
    send_within(1, bytes_ - bytes_ / own);
    send_within(own - 1, bytes_ - bytes_ / own);
  }

  /// Every GPU is the head for a share of the buffer, which the others send it directly.
  void all_to_heads() {
    cut(channel_bytes_, slot(), 8);
    const std::int64_t ways = kind_ == Collective::allreduce ? 2 : 1;
    add_local_hops(each_ > 1 ? ways : 0, slice_);
    occupy_channels(slices_);
    const std::uint32_t own = layout_.domains.places_of(domain_).size;
    for (std::uint32_t peer = 1; peer < own; ++peer) send_within(peer, bytes_ * ways / own);
  }

  /// The NVSwitches read each GPU's whole buffer for a reduction, and write it for a multicast. A head's share goes
  /// the other way, so an allreduce has that more.
  void nvls() {
    // Where domains differ, each has only as many heads as the one with the fewest NICs.
    heads_ = std::min({each_, 8U, layout_.is_ragged ? layout_.rails : each_});
    cut(channel_bytes_, kibibytes(128) * heads_, 4);
    const bool is_allreduce = kind_ == Collective::allreduce;
    const Bytes data = is_allreduce ? bytes_ + bytes_ / layout_.domains.places_of(domain_).size : bytes_;
    kernel_.latency = profile_.nvls_latency;
    kernel_.fill = kernel_.latency + slice_ * (is_allreduce ? 2 : 1) / costs_.bandwidth;
    kernel_.channel_time = channel_bytes_ / costs_.bandwidth;
    send_within(1, data);
    kernel_.link_time = data / Bandwidth{layout_.link_bandwidth().bytes_per_s * profile_.nvls_efficiency};
    kernel_.pipeline.tail = 1;
  }

  void double_tree() {
    if (domains_ == 1) return;
    kernel_.pipeline.crossings = 2;
    const std::int64_t levels = std::bit_width(domains_ - 1);
    // In a domain on the way, one GPU faces the children and its neighbour the parent.
    if (each_ > 1 && choice_.algorithm == CclAlgorithm::tree) add_local_hops(2 * (levels - 1), start_of_slice());
    // Under NVLS a head passes the data between its warps at each level, behind a fence.
    const Time fences = choice_.algorithm == CclAlgorithm::nvls_tree ? costs_.latency * (2 * levels) : Time();
    kernel_.latency += fences;
    kernel_.fill += fences;
    add_network_hops(2 * levels, domains_ > 2 ? 2 : 1, slices_);
    for (const bool second : {false, true}) {
      const auto in_this_tree = [&](std::uint32_t channel) { return channel / layout_.rails % 2 == (second ? 1 : 0); };
      const auto send = [&](std::uint32_t to, std::uint32_t child) {
        const auto level = static_cast<std::uint32_t>(std::countr_zero(place_in_tree(domains_, second, child)));
        send_across(to, channel_bytes_, level, in_this_tree);
      };
      if (const auto parent = parent_in_double_tree(domains_, second, domain_)) send(*parent, domain_);
      // A child's place differs from its parent's by a power of two.
      const std::uint32_t place = place_in_tree(domains_, second, domain_);
      for (std::uint32_t distance = 1; distance < domains_; distance *= 2) {
        for (const std::uint32_t other : {place - distance, place + distance}) {
          const std::uint32_t child = other < domains_ ? domain_in_tree(domains_, second, other) : domain_;
          if (parent_in_double_tree(domains_, second, child) == domain_) send(child, child);
        }
      }
    }
    if (domains_ > 2) share_nics();
  }

  /// The busiest NIC serves a parent and two children in one tree, and a parent in the other.
  void share_nics() {
    const std::int64_t trees = std::min<std::int64_t>(channels_on_a_rail(), 2);
    std::vector<CclFlow> merged;
    for (CclFlow flow : kernel_.flows) {
      if (flow.crosses_network()) flow.pace = trees == 2 ? 3 : 4;
      // A lone slice meets only its sibling's. In a long pipeline it meets those on their way down too.
      flow.slice_share *= static_cast<float>(1 - 0.5 / static_cast<double>(slices_));
      // A NIC would send two messages for one peer in turn.
      const auto twin = std::ranges::find_if(merged, [&](const CclFlow& other) {
        return flow.crosses_network() && other.from_nic == flow.from_nic && other.to_nic == flow.to_nic;
      });
      if (twin == merged.end()) {
        merged.push_back(flow);
      } else {
        twin->bytes += flow.bytes;
        twin->pace += flow.pace;
      }
    }
    kernel_.flows = std::move(merged);
  }

  void collnet() {
    kernel_.latency += profile_.collnet_latency;
    kernel_.fill += profile_.collnet_latency;
    kernel_.pipeline.tail = 1;
    // A chain's channel has one head, and the other algorithms' have one on each rail.
    const std::uint32_t heads =
        choice_.algorithm == CclAlgorithm::collnet_chain ? std::min(choice_.channels, layout_.rails) : layout_.rails;
    const RailShares shares(bytes_, layout_.machine.packet, heads);
    for (std::uint32_t rail = 0; rail < shares.rails; ++rail) {
      if (const CclLayout::RailEnd& end = layout_.end_of(domain_, rail); end.position == position_)
        kernel_.to_switches.push_back({rail, end.nic, shares.of(rail)});
    }
  }

  const CclLayout& layout_;
  const CclProfile& profile_;
  const CclProtocolCosts& costs_;
  Collective kind_;
  Bytes bytes_;
  CclChoice choice_;
  std::uint32_t position_;
  std::uint32_t domain_;
  std::uint32_t domains_;
  /// The most members in one domain.
  std::uint32_t each_;
  Bytes channel_bytes_;
  Bytes slice_;
  /// Among so many GPUs of a domain, each of which takes its share across the network.
  std::int64_t heads_ = 1;
  std::int64_t slices_ = 1;
  CclKernel kernel_;
};

}  // namespace

std::optional<std::uint32_t> parent_in_double_tree(std::uint32_t domains, bool second, std::uint32_t domain) {
  const std::uint32_t place = place_in_tree(domains, second, domain);
  if (place == 0) return std::nullopt;
  const std::uint32_t bit = place & -place;
  const std::uint32_t above = (place ^ bit) | 2 * bit;
  return domain_in_tree(domains, second, above < domains ? above : place ^ bit);
}

CclKernel ccl_collective_kernel(const CclLayout& layout, Collective kind, Bytes bytes, std::uint32_t root,
                                CclChoice choice, std::uint32_t position) {
  return KernelMaker(layout, kind, bytes, choice, position).make(root);
}

}  // namespace fabrisim
