#include "models/fabric/senders.hpp"

namespace fabrisim {

Senders::Senders(const Context& context, std::uint64_t seed, Nic nic)
    : context_(context),
      machine_(context.machine),
      seed_(seed),
      salt_(machine_.steering.entropies == 0 ? 0 : static_cast<std::uint32_t>((seed - 1) * 67 % 256)),
      nic_(std::move(nic)),
      timer_(context.engine.add_handler<&Senders::on_timer>(this)) {}

Senders::Connection& Senders::connection(NicId from, NicId to) {
  std::unique_ptr<Connection>& found = connections_[pack(from, to)];
  if (found) return *found;
  using enum CongestionControlSpec::Kind;
  const CongestionControlSpec::Kind kind = machine_.congestion_control.kind;
  const Bandwidth link = machine_.link_at(context_.wiring.port_of_nic(from)).bandwidth;
  const std::uint32_t flows = machine_.steering.sprays ? 1 : std::max(machine_.steering.entropies, 1U);
  std::unique_ptr<SourceControl> control = kind == nscc   ? make_nscc(machine_, link)
                                           : kind == rccc ? make_rccc(machine_, link)
                                           : kind <= endpoint
                                               ? std::make_unique<SourceControl>()
                                               : make_rate_control(machine_.congestion_control, link, flows);
  const Random random(seed_, for_entropy, hash_of(from, to, context_.engine.now().count()));
  found = std::make_unique<Connection>(Connection{std::move(control), {machine_.steering, random}});
  return *found;
}

bool Senders::admit(NicId from, NicId to) {
  // Half of all sequence numbers, so that the later of two is plain.
  constexpr std::size_t most_unanswered = 1U << 15U;
  Connection& own = connection(from, to);
  const Time now = context_.engine.now();
  const Time ready = own.packets.size() - own.closed >= most_unanswered
                         ? SourceControl::until_feedback
                         : own.control->ready_at(now, own.in_flight, flow_of(own.entropies.in_turn()));
  if (ready <= now) return true;
  own.is_refused = true;
  if (ready != SourceControl::until_feedback && !std::exchange(own.has_timer, true))
    context_.engine.post(ready, context_.unit_of_nic(from), Tie(timer_, from, to));
  return false;
}

void Senders::on_timer(const Event& event) {
  const NicId from = event.tie.port();
  const NicId to = event.tie.sequence();
  Connection& own = connection(from, to);
  own.has_timer = false;
  std::exchange(own.is_refused, false) ? nic_.reopen(from, to) : forget_if_idle(from, to, own);
}

void Senders::stamp(const Packet& header, Packet& sent) {
  Connection& own = connection(sent.source, sent.destination);
  const Time now = context_.engine.now();
  const std::uint32_t entropy = own.entropies.take();
  own.backlog -= size_of(sent);
  TransportHeader transport{.sequence = static_cast<std::uint16_t>(own.first + own.packets.size()),
                            .entropy = static_cast<std::uint8_t>(entropy + salt_),
                            .urgent = own.backlog.zero(),
                            .resent = header.transport().resent};
  retransmitted_ += transport.resent ? 1 : 0;
  if (machine_.acknowledges()) {
    own.in_flight += size_of(sent);
    own.packets.push_back({header, now});
    own.packets.back().header.wire_bytes = sent.wire_bytes;
  }
  own.control->on_send(now, size_of(sent), flow_of(entropy), own.in_flight, own.backlog, transport);
  sent.set_transport(transport);
  forget_if_idle(sent.source, sent.destination, own);
}

Bytes Senders::Connection::close(int sequence) {
  packet(sequence).is_open = false;
  const Bytes size = size_of(packet(sequence).header);
  in_flight -= size;
  while (closed < packets.size() && !packets[closed].is_open) ++closed;
  return size;
}

void Senders::on_answer(const Packet& packet) {
  using enum TransportHeader::Kind;
  const NicId from = packet.destination;
  const NicId to = packet.source;
  Connection& own = connection(from, to);
  const TransportHeader header = packet.transport();
  const std::uint32_t entropy = static_cast<std::uint8_t>(header.entropy - salt_);
  const Time now = context_.engine.now();
  if (header.kind == notification) own.control->on_notification(now, flow_of(entropy));
  if (header.kind == grant) own.control->on_grant(Bytes(packet.message));
  if (header.kind == acknowledgement) {
    SourceControl::Acknowledgement answer{{}, header.marked, std::nullopt};
    if (header.urgent) answer.round_trip = now - own.packet(header.sequence).sent;
    for (std::uint32_t bits = packet.message; bits != 0; bits &= bits - 1)
      answer.bytes += own.close(header.sequence + std::countr_zero(bits) - own_acknowledgement_bit);
    own.entropies.note(entropy, header.marked ? Entropies::Feedback::marked : Entropies::Feedback::clear);
    own.control->on_acknowledgement(now, answer, own.in_flight);
  }
  std::optional<Packet> lost;
  if (header.kind == negative_acknowledgement) {
    lost = own.packet(header.sequence).header;
    lost->set_transport(TransportHeader{.resent = true});
    const Bytes size = own.close(header.sequence);
    // Every path ends in the last hop.
    own.entropies.note(entropy, header.trimmed_at_last_hop ? Entropies::Feedback::clear : Entropies::Feedback::trimmed);
    own.control->on_trim(now, size, own.in_flight);
  }
  if (std::size_t{2} * own.closed >= own.packets.size()) {
    own.packets.erase(own.packets.begin(), own.packets.begin() + own.closed);
    own.first = static_cast<std::uint16_t>(own.first + std::exchange(own.closed, 0));
  }
  // The NIC's calls may end the connection.
  const bool was_refused = std::exchange(own.is_refused, false);
  if (!lost && !was_refused) forget_if_idle(from, to, own);
  if (lost) nic_.resend(*lost);
  if (was_refused) nic_.reopen(from, to);
}

void Senders::forget_if_idle(NicId from, NicId to, const Connection& own) {
  if (own.backlog.zero() && own.packets.empty() && !own.has_timer && !own.is_refused && own.control->is_at_rest())
    connections_.erase(pack(from, to));
}

}  // namespace fabrisim
