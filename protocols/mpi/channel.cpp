#include "protocols/mpi/channel.hpp"

namespace fabrisim {

Channel::Channel(const JobContext& job, Transport::Receiver receiver, Transport::Warmer warmer)
    : job_(job),
      receiver_(std::move(receiver)),
      client_(job.transport.add_client(
          [this](const Envelope& envelope, std::uint32_t switches) {
            --in_flight_;
            receiver_(envelope, switches);
          },
          std::move(warmer))),
      local_arrival_(job.engine.add_handler<&Channel::on_local_arrival>(this)),
      local_messages_(job.cores.by_rank<std::uint32_t>()) {}

std::vector<std::uint32_t> Channel::usable_nics(RankId rank) const {
  return job_.library.nics.usable_among(job_.machine.wiring().nics_of(job_.placement[rank].node));
}

std::uint32_t Channel::rails(RankId from, RankId to, Bytes bytes) const {
  const RendezvousSpec& spec = job_.library.rendezvous;
  if (bytes <= spec.stripe_above || job_.share_a_node(from, to)) return 1;
  const std::int64_t stripes = bytes.count() / std::max<std::int64_t>(spec.least_stripe.count(), 1);
  const std::int64_t nics = std::min(std::ssize(usable_nics(from)), std::ssize(usable_nics(to)));
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(std::min(stripes, spec.rails), 1, nics));
}

NicId Channel::nic_of(RankId rank, std::uint32_t rail) const {
  const RankSlot slot = job_.placement[rank];
  if (rail == 0) return slot.nic;
  const NicId first = job_.machine.wiring().first_nic(slot.node);
  const std::vector<std::uint32_t> usable = usable_nics(rank);
  const auto own = static_cast<std::size_t>(std::find(usable.begin(), usable.end(), slot.nic - first) - usable.begin());
  return first + usable[(own + rail) % usable.size()];
}

Time Channel::connect(RankId from, RankId to) {
  const Time time = job_.library.connection_time;
  return time.zero() || job_.share_a_node(from, to) || !connected_.try_emplace(pack(from, to), true).second ? Time()
                                                                                                            : time;
}

void Channel::post(RankId rank, const Envelope& envelope, Time delay, Cause cause) {
  ++in_flight_;
  const Time arrival = job_.engine.now() + delay;
  const Slot slot = local_.emplace(envelope, job_.context.path());
  local_[slot].path.extend_to(arrival, cause);
  job_.engine.post(arrival, job_.cores.unit_of(rank), Tie(local_arrival_, rank, local_messages_[rank]++))
      .payload.put(slot);
}

void Channel::on_local_arrival(const Event& event) {
  --in_flight_;
  const auto slot = event.payload.as<Slot>();
  const Context::PathScope because(job_.context, local_[slot].path);
  receiver_(local_[slot].envelope, 0);
  local_.remove(slot);
}

void Channel::send_envelope(const ChannelMessage& message, const Envelope& envelope, Callback departed) {
  if (job_.share_a_node(message.from, message.to)) {
    post(message.to, envelope, job_.machine.node.latency, message.control ? Cause::handshakes : Cause::distance);
    departed();
    return;
  }
  ++in_flight_;
  const Library& library = job_.library;
  job_.transport.send(
      {.from = nic_of(message.from, message.rail),
       .to = nic_of(message.to, message.rail),
       .bytes = library.header + message.bytes,
       .stream = pack(message.from, message.to) | std::uint64_t{client_} << 56U,
       .ordered = !message.bulk,
       .adaptive = message.bulk ? message.bytes > library.rendezvous.adaptive_above : library.ordered_adapts,
       .envelope = envelope,
       .client = client_,
       .foreign = job_.foreign,
       .control = message.control},
      departed);
}

}  // namespace fabrisim
