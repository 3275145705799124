#include "models/network/packet_transport.hpp"

#include "models/reach.hpp"

namespace fabrisim {

PacketTransport::PacketTransport(const Machine& machine, Engine& engine, std::uint64_t seed, const Sharing& sharing)
    : machine_(machine),
      wiring_(machine.wiring()),
      packet_(machine.packet),

      engine_(engine),
      fabric_(machine, engine, seed, sharing),
      envelope_(engine.add_handler<&PacketTransport::on_envelope>(this)),
      send_turn_(engine.add_handler<&PacketTransport::on_send_turn>(this)),
      receive_turn_(engine.add_handler<&PacketTransport::on_receive_turn>(this)),
      messages_sent_(wiring_.nodes()),
      pace_(machine) {
  fabric_.nics().deliver_messages_to([this](const Packet& packet) { on_packet(packet); });
}

void PacketTransport::send(const Message& wanted, Callback departed) {
  Message message = wanted;
  const NicPair nics = joined_nics(machine_, {wanted.from, wanted.to});
  message.from = nics.from;
  message.to = nics.to;
  const NodeId node = wiring_.node_of(message.from);
  const std::uint32_t number = messages_sent_[node]++;
  engine_.post_record(engine_.now() + engine_.lookahead(), wiring_.unit_of_node(wiring_.node_of(message.to)),
                      Tie(envelope_, node, number), message);
  const Injection injection{.header = {.source = message.from,
                                       .destination = message.to,
                                       .message = number,
                                       .adaptive = message.adaptive,
                                       .foreign = message.foreign},
                            .bulk = !message.ordered,
                            .bytes = message.bytes,
                            .departed = departed};
  const Time turn = pace_.take_turn(message.from, MessagePace::sending, engine_.now());
  if (turn == engine_.now()) {
    fabric_.nics().inject(injection);
  } else {
    engine_.post_record(turn, wiring_.unit_of_node(node), Tie(send_turn_, message.from, number), injection);
  }
}

void PacketTransport::on_send_turn(const Event& event) { fabric_.nics().inject(engine_.take_record<Injection>(event)); }

void PacketTransport::on_envelope(const Event& event) {
  const auto message = engine_.take_record<Message>(event);
  const Slot slot = inbound_.add({message, packet_.packets_in(message.bytes)});
  arriving_.emplace(pack(message.from, event.tie.sequence()), slot);
  if (!message.ordered) return;
  if (const auto [last, alone] = last_of_stream_.try_emplace(message.stream, slot); !alone) {
    inbound_[std::exchange(last.value(), slot)].follower = slot;
    inbound_[slot].follows_another = true;
  }
}

void PacketTransport::on_packet(const Packet& packet) {
  const auto found = arriving_.find(pack(packet.source, packet.message));
  const Slot slot = found->second;
  Inbound& inbound = inbound_[slot];
  if (packet.opens_message) inbound.switches = packet.hops;
  if (--inbound.packets_left > 0) return;
  arriving_.erase(found);
  const Time turn = pace_.take_turn(packet.destination, MessagePace::receiving, engine_.now());
  if (turn == engine_.now()) {
    complete(slot);
  } else {
    const UnitId unit = wiring_.unit_of_node(wiring_.node_of(packet.destination));
    engine_.post(turn, unit, Tie(receive_turn_, packet.destination, 0)).payload.put(slot);
  }
}

void PacketTransport::on_receive_turn(const Event& event) { complete(event.payload.as<Slot>()); }

void PacketTransport::complete(Slot slot) {
  inbound_[slot].complete = true;
  if (inbound_[slot].follows_another) return;
  while (slot != no_slot && inbound_[slot].complete) {
    const Inbound done = inbound_.take(slot);
    slot = done.follower;
    if (slot != no_slot) {
      inbound_[slot].follows_another = false;
    } else if (done.message.ordered) {
      last_of_stream_.erase(done.message.stream);
    }
    deliver(done.message, done.switches);
  }
}

NetworkCounters PacketTransport::counters() const {
  return {fabric_.nics().packets(),  fabric_.nics().adaptive_packets(),        fabric_.switches().crossings(),
          fabric_.links().carried(), fabric_.links().carried_for_neighbours(), pace_.busiest()};
}

}  // namespace fabrisim
