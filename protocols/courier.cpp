#include "protocols/courier.hpp"

namespace fabrisim {

Courier::Courier(const JobParts& parts, Transport::Receiver receiver, Transport::Warmer warmer)
    : parts_(parts),
      receiver_(std::move(receiver)),
      client_(parts.transport.add_client(
          [this](const Envelope& envelope, std::uint32_t switches) {
            --in_flight_;
            receiver_(envelope, switches);
          },
          std::move(warmer))),
      local_arrival_(parts.engine.add_handler<&Courier::on_local_arrival>(this)),
      local_messages_(parts.cores.by_rank<std::uint32_t>()) {}

std::vector<std::uint32_t> Courier::usable_nics(RankId rank) const {
  return parts_.library.nics.usable_among(parts_.machine.wiring().nics_of(parts_.placement[rank].node));
}

std::uint32_t Courier::rails(RankId from, RankId to, Bytes bytes) const {
  const RendezvousSpec& spec = parts_.library.rendezvous;
  if (bytes <= spec.stripe_above || parts_.share_a_node(from, to)) return 1;
  const std::int64_t stripes = bytes.count() / std::max<std::int64_t>(spec.least_stripe.count(), 1);
  const std::int64_t nics = std::min(std::ssize(usable_nics(from)), std::ssize(usable_nics(to)));
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(std::min(stripes, spec.rails), 1, nics));
}

NicId Courier::nic_of(RankId rank, std::uint32_t rail) const {
  const Seat seat = parts_.placement[rank];
  if (rail == 0) return seat.nic;
  const NicId first = parts_.machine.wiring().first_nic(seat.node);
  const std::vector<std::uint32_t> usable = usable_nics(rank);
  const auto own = static_cast<std::size_t>(std::find(usable.begin(), usable.end(), seat.nic - first) - usable.begin());
  return first + usable[(own + rail) % usable.size()];
}

Time Courier::connect(RankId from, RankId to) {
  const Time time = parts_.library.connection_time;
  return time.zero() || parts_.share_a_node(from, to) || !connected_.try_emplace(pack(from, to), true).second ? Time()
                                                                                                              : time;
}

void Courier::post(RankId rank, const Envelope& envelope, Time delay, Cause cause) {
  ++in_flight_;
  const Time arrival = parts_.engine.now() + delay;
  const Slot slot = local_.emplace(envelope, parts_.stage.path());
  local_[slot].path.extend_to(arrival, cause);
  parts_.engine.post(arrival, parts_.cores.unit_of(rank), Tie(local_arrival_, rank, local_messages_[rank]++))
      .payload.put(slot);
}

void Courier::on_local_arrival(const Event& event) {
  --in_flight_;
  const auto slot = event.payload.as<Slot>();
  const Stage::Because because(parts_.stage, local_[slot].path);
  receiver_(local_[slot].envelope, 0);
  local_.remove(slot);
}

void Courier::send_envelope(const Parcel& parcel, const Envelope& envelope, Callback departed) {
  if (parts_.share_a_node(parcel.from, parcel.to)) {
    post(parcel.to, envelope, parts_.machine.node.latency, parcel.control ? Cause::handshakes : Cause::distance);
    departed();
    return;
  }
  ++in_flight_;
  const Library& library = parts_.library;
  parts_.transport.send(
      {.from = nic_of(parcel.from, parcel.rail),
       .to = nic_of(parcel.to, parcel.rail),
       .bytes = library.header + parcel.bytes,
       .stream = pack(parcel.from, parcel.to) | std::uint64_t{client_} << 56U,
       .ordered = !parcel.bulk,
       .adaptive = parcel.bulk ? parcel.bytes > library.rendezvous.adaptive_above : library.ordered_adapts,
       .envelope = envelope,
       .client = client_,
       .foreign = parts_.foreign,
       .control = parcel.control},
      departed);
}

}  // namespace fabrisim
