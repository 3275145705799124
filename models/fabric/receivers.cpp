#include "models/fabric/receivers.hpp"

namespace fabrisim {

Receivers::Receivers(const Context& context, std::function<void(const Packet&)> send)
    : context_(context),
      machine_(context.machine),
      send_(std::move(send)),
      acknowledgement_timer_(context.engine.add_handler<&Receivers::on_acknowledgement_timer>(this)),
      grant_timer_(context.engine.add_handler<&Receivers::on_grant_timer>(this)) {}

void Receivers::on_packet(const Packet& packet) {
  using enum CongestionControlSpec::Kind;
  TransportHeader header = packet.transport();
  const CongestionControlSpec::Kind control = machine_.congestion_control.kind;
  if (header.kind == TransportHeader::Kind::trimmed) {
    header.kind = TransportHeader::Kind::negative_acknowledgement;
    answer(packet, header);
    header.marked = true;
  } else if (machine_.acknowledges()) {
    acknowledge(packet);
  }
  if (header.marked && (control == dcqcn || control == infiniband)) notify(packet);
  if (control == rccc) pace(packet);
}

void Receivers::answer(const Packet& packet, TransportHeader header, std::uint32_t content) {
  Packet back{.source = packet.destination,
              .destination = packet.source,
              .message = content,
              .cross_traffic = packet.cross_traffic};
  back.set_transport(header);
  send_(back);
}

void Receivers::acknowledge(const Packet& packet) {
  const TransportHeader header = packet.transport();
  const bool is_prompt = header.urgent || header.marked;
  const std::uint64_t key = pack(packet.destination, packet.source);
  if (!is_prompt && pending_.try_emplace(key).second) {
    context_.engine.post(context_.engine.now() + machine_.round_trip / 2, context_.unit_of_nic(packet.destination),
                         Tie(acknowledgement_timer_, packet.destination, packet.source));
  }
  Pending alone;
  const auto found = pending_.find(key);
  Pending& pending = found == pending_.end() ? alone : found.value();
  // The bits move to their places around this packet, if they all have one there.
  const int ahead = static_cast<std::int16_t>(header.sequence - pending.latest.transport().sequence);
  if (ahead > std::countr_zero(pending.bits) || -ahead > std::countl_zero(pending.bits)) flush(pending, false);
  pending = {packet, std::rotr(pending.bits, ahead) | 1U << static_cast<unsigned>(own_acknowledgement_bit),
             pending.bytes + size_of(packet)};
  if (is_prompt || pending.bytes >= kibibytes(16)) flush(pending, true);
}

void Receivers::flush(Pending& pending, bool is_prompt) {
  if (pending.bits == 0) return;
  TransportHeader header = pending.latest.transport();
  header.kind = TransportHeader::Kind::acknowledgement;
  header.urgent = is_prompt;
  pending.bytes = {};
  answer(pending.latest, header, std::exchange(pending.bits, 0));
}

void Receivers::on_acknowledgement_timer(const Event& event) {
  const auto found = pending_.find(pack(event.tie.port(), event.tie.sequence()));
  flush(found.value(), false);
  pending_.erase(found);
}

void Receivers::notify(const Packet& packet) {
  const std::uint8_t entropy = packet.transport().entropy;
  const Time now = context_.engine.now();
  Time& next = notified_[hash_of(packet.source, packet.destination, machine_.steering.sprays ? 0 : entropy)];
  if (now < next) return;
  next = now + machine_.congestion_control.notification_gap;
  answer(packet, TransportHeader{.entropy = entropy, .kind = TransportHeader::Kind::notification});
}

void Receivers::pace(const Packet& packet) {
  const NicId nic = packet.destination;
  std::unique_ptr<Pacing>& pacing = pacing_[nic];
  if (!pacing)
    pacing = std::make_unique<Pacing>(Pacing{{machine_, machine_.link_at(context_.wiring.port_of_nic(nic)).bandwidth}});
  pacing->latest = packet;
  pacing->pacer.on_packet(context_.engine.now(), packet);
  set_grant_timer(nic, *pacing);
}

void Receivers::set_grant_timer(NicId nic, Pacing& pacing) {
  const std::optional<Time> turn = pacing.pacer.next_turn();
  if (turn && !std::exchange(pacing.has_timer, true))
    context_.engine.post(std::max(*turn, context_.engine.now()), context_.unit_of_nic(nic), Tie(grant_timer_, nic, 0));
}

void Receivers::on_grant_timer(const Event& event) {
  Pacing& pacing = *pacing_.at(event.tie.port());
  pacing.has_timer = false;
  const auto [to, bytes] = pacing.pacer.take_turn(event.time);
  Packet like = pacing.latest;
  like.source = to;
  answer(like, TransportHeader{.entropy = like.transport().entropy, .kind = TransportHeader::Kind::grant},
         static_cast<std::uint32_t>(bytes.count()));
  set_grant_timer(event.tie.port(), pacing);
}

}  // namespace fabrisim
