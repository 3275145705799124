#include "protocols/mpi/channel.hpp"

#include <algorithm>

namespace fabrisim {

std::vector<std::uint32_t> Channel::usable_nics(RankId rank) const {
  return job_.library.nics.usable_among(job_.context.wiring.nics_of(job_.placement[rank].node));
}

std::uint32_t Channel::rails(RankId from, RankId to, Bytes bytes) const {
  const RendezvousSpec& spec = job_.library.rendezvous;
  if (bytes <= spec.stripe_above || job_.share_a_node(from, to)) return 1;
  const std::int64_t stripes = bytes.count() / std::max<std::int64_t>(spec.least_stripe.count(), 1);
  const std::int64_t nics = std::min(std::ssize(usable_nics(from)), std::ssize(usable_nics(to)));
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(std::min(stripes, spec.rails), 1, nics));
}

NicId Channel::nic_on_rail(const Endpoint& endpoint, std::uint32_t rail) const {
  const NicId first = job_.context.wiring.first_nic(endpoint.node);
  const std::vector<std::uint32_t> usable = usable_nics(endpoint.rank);
  const auto own = static_cast<std::size_t>(std::ranges::find(usable, endpoint.nic - first) - usable.begin());
  return first + usable[(own + rail) % usable.size()];
}

Time Channel::connect(RankId from, RankId to) {
  const Time time = job_.library.connection_time;
  if (time.zero() || job_.share_a_node(from, to)) return {};
  return connected_.try_emplace(pack(from, to), true).second ? time : Time();
}

Transfer Channel::transfer_of(const ChannelMessage& message) const {
  const Library& library = job_.library;
  Transfer transfer{
      .from = job_.nodes.endpoint(message.from, message.device),
      .to = job_.nodes.endpoint(message.to, message.device),
      .bytes = message.bytes,
      .ordered = !message.bulk,
      .adaptive = message.bulk ? message.bytes > library.rendezvous.adaptive_above : library.ordered_adapts,
      .control = message.control,
      .by_nic = message.by_nic,
      .role = message.role};
  if (transfer.from.node != transfer.to.node) transfer.bytes += library.header;
  if (message.rail != 0) {
    transfer.from.nic = nic_on_rail(transfer.from, message.rail);
    transfer.to.nic = nic_on_rail(transfer.to, message.rail);
  }
  return transfer;
}

}  // namespace fabrisim
