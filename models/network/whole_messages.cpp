#include "models/network/whole_messages.hpp"

#include "models/reach.hpp"
#include "models/routing/idle_route.hpp"

namespace fabrisim {

WholeMessageTransport::WholeMessageTransport(const Machine& its_machine, Engine& its_engine)
    : machine(its_machine),
      engine(its_engine),
      pace(machine),
      departure_(engine.add_handler<&WholeMessageTransport::on_departure>(this)),
      arrival_(engine.add_handler<&WholeMessageTransport::on_arrival>(this)),
      receive_turn_(engine.add_handler<&WholeMessageTransport::on_receive_turn>(this)),
      messages_sent_(machine.wiring().nodes()) {
  counters_.link_bytes.resize(machine.wiring().ports());
}

Slot WholeMessageTransport::begin(const Message& wanted, Callback departed, std::vector<PortId>& route) {
  const Wiring& wiring = machine.wiring();
  const auto [from, to] = joined_nics(machine, {wanted.from, wanted.to});
  route = idle_route(wiring, *machine.routing, from, to);
  Transit transit{wanted, departed, messages_sent_[wiring.node_of(from)]++,
                  static_cast<std::uint32_t>(route.size() - 1)};
  transit.message.from = from;
  transit.message.to = to;
  const std::int64_t packets = machine.packet.packets_in(wanted.bytes);
  transit.wire_bytes = machine.packet.full() * (packets - 1) +
                       machine.packet.on_wire(wanted.bytes - machine.packet.payload * (packets - 1));
  transit.latency = machine.nic.latency * 2 + machine.switches.latency * transit.switches;
  std::vector<Bytes>& carried = wanted.foreign ? counters_.neighbours_link_bytes : counters_.link_bytes;
  carried.resize(wiring.ports());
  for (const PortId port : route) {
    transit.latency += machine.link_at(port).latency;
    carried[port] += transit.wire_bytes;
  }
  if (!wanted.foreign) {
    counters_.packets += packets;
    counters_.switch_crossings += packets * transit.switches;
  }
  return transits.add(transit);
}

Event& WholeMessageTransport::post(Time time, NicId at, EventKind kind, Slot slot) {
  const Wiring& wiring = machine.wiring();
  const Transit& transit = transits[slot];
  Event& event = engine.post(time, wiring.unit_of_node(wiring.node_of(at)),
                             Tie(kind, wiring.node_of(transit.message.from), transit.number));
  event.payload.put(slot);
  return event;
}

void WholeMessageTransport::depart_at(Time time, Slot slot) {
  const Transit& transit = transits[slot];
  if (!transit.departed) return;
  const NodeId node = machine.wiring().node_of(transit.message.from);
  engine.post(time, machine.wiring().unit_of_node(node), Tie(departure_, node, transit.number))
      .payload.put(departing_.add(transit.departed));
}

void WholeMessageTransport::on_departure(const Event& event) { departing_.take(event.payload.as<Slot>())(); }

void WholeMessageTransport::arrive_at(Time time, Slot slot) { post(time, transits[slot].message.to, arrival_, slot); }

void WholeMessageTransport::on_arrival(const Event& event) {
  const auto slot = event.payload.as<Slot>();
  const NicId nic = transits[slot].message.to;
  const Time turn = pace.take_turn(nic, MessagePace::receiving, event.time);
  if (turn == event.time) {
    on_receive_turn(event);
  } else {
    post(turn, nic, receive_turn_, slot);
  }
}

void WholeMessageTransport::on_receive_turn(const Event& event) {
  const Transit transit = transits.take(event.payload.as<Slot>());
  deliver(transit.message, transit.switches);
}

NetworkCounters WholeMessageTransport::counters() const {
  NetworkCounters all = counters_;
  all.busiest_nic_messages = pace.busiest();
  return all;
}

}  // namespace fabrisim
