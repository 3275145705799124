#include "models/transport/whole_messages.hpp"

#include "models/machine/reach.hpp"
#include "models/transport/whole_route.hpp"

namespace fabrisim {

WholeMessageTransport::WholeMessageTransport(Context& its_context, Cause waiting)
    : context(its_context),
      machine(context.machine),
      engine(context.engine),
      pace(context),
      route(context.wiring, *machine.routing),
      waiting_(waiting),
      departure_(engine.add_handler<&WholeMessageTransport::on_departure>(this)),
      arrival_(engine.add_handler<&WholeMessageTransport::on_arrival>(this)),
      receive_turn_(engine.add_handler<&WholeMessageTransport::on_receive_turn>(this)),
      messages_sent_(context.by_node<std::uint32_t>()) {
  counters_.link_bytes.resize(context.wiring.ports());
  engine.add_prefetcher<&WholeMessageTransport::prefetch_departures>(departure_, this);
  for (const EventKind kind : {arrival_, receive_turn_})
    engine.add_prefetcher<&WholeMessageTransport::prefetch_transits>(kind, this);
}

Slot WholeMessageTransport::begin(const Message& wanted) {
  const auto [from, to] = joined_nics(machine, {wanted.from, wanted.to});
  const Slot slot = transits.emplace();
  Transit& transit = transits[slot];
  transit.message = wanted;
  transit.message.from = from;
  transit.message.to = to;
  context.observers.notify<&Observer::on_network_send>(slot, transit.message);
  transit.node = context.wiring.node_of(from);
  transit.number = messages_sent_[transit.node]++;
  transit.switches = static_cast<std::uint32_t>(route.find(from, to).size() - 1);
  transit.wire_bytes = machine.packet.all_on_wire(wanted.bytes);
  transit.path = context.path();
  const auto [latency, slowest] = idle_flight(machine, route.links(), wanted.bytes);
  transit.latency = latency;
  transit.duration = transit.wire_bytes / slowest;
  if (!wanted.cross_traffic && wanted.role != MessageRole::notice)
    count_message(counters_, context, route.links(), wanted.bytes);
  return slot;
}

Time WholeMessageTransport::take_send_turn(Slot slot) {
  Transit& transit = transits[slot];
  const Time fetching = pace.sending_latency(transit.message.bytes, transit.message.by_nic);
  transit.path.add(Cause::distance, fetching);
  return pace.take_turn(transit.message.from, MessagePace::sending, engine.now() + fetching, transit.message.bytes);
}

void WholeMessageTransport::post(Time time, NicId at, EventKind kind, Slot slot) {
  const Transit& transit = transits[slot];
  engine.post(time, context.unit_of_nic(at), Tie(kind, transit.node, transit.number)).payload.put(slot);
}

void WholeMessageTransport::extend(Path& path, const Transit& transit, Time until, Time distance) const {
  const PortId link = context.wiring.port_of_nic(transit.message.from);
  const Time waited = std::max(Time(), until - path.end() - transit.duration - distance);
  extend_by_flight(
      path, until,
      {waiting_ == Cause::nic ? waited : Time(), transit.duration, distance, link, no_port, transit.message.control});
}

void WholeMessageTransport::depart_at(Time time, Slot slot, Callback departed) {
  context.observers.notify<&Observer::on_whole_departure>(slot, time);
  if (!departed) return;
  const Transit& transit = transits[slot];
  const Slot departing = departing_.emplace(departed, transit.path);
  extend(departing_[departing].path, transit, time, Time());
  engine.post(time, context.wiring.unit_of_node(transit.node), Tie(departure_, transit.node, transit.number))
      .payload.put(departing);
}

void WholeMessageTransport::on_departure(const Event& event) {
  const auto slot = event.payload.as<Slot>();
  const Context::PathScope because(context, departing_[slot].path);
  departing_[slot].departed();
  departing_.remove(slot);
}

void WholeMessageTransport::arrive_at(Time time, Slot slot) { post(time, transits[slot].message.to, arrival_, slot); }

void WholeMessageTransport::on_arrival(const Event& event) {
  const auto slot = event.payload.as<Slot>();
  Transit& transit = transits[slot];
  context.observers.notify<&Observer::on_whole_arrival>(slot);
  // The run may end long before a neighbour's message does.
  if (transit.message.cross_traffic) {
    count_on_links(counters_.neighbours_link_bytes, context, route.find(transit.message.from, transit.message.to),
                   transit.wire_bytes);
  }
  extend(transit.path, transit, event.time, transit.latency);
  transit.path.add(Cause::distance, pace.receiving_latency(transit.message.bytes));
  const Time turn =
      pace.take_turn(transit.message.to, MessagePace::receiving, transit.path.end(), transit.message.bytes);
  transit.path.extend_to(turn, Cause::nic);
  if (turn == event.time) {
    on_receive_turn(event);
  } else {
    post(turn, transit.message.to, receive_turn_, slot);
  }
}

void WholeMessageTransport::on_receive_turn(const Event& event) {
  const auto slot = event.payload.as<Slot>();
  const Transit& transit = transits[slot];
  const Context::PathScope because(context, transit.path);
  context.observers.notify<&Observer::on_network_delivery>(slot);
  deliver(transit.message, transit.switches);
  transits.remove(slot);
}

NetworkCounters WholeMessageTransport::counters() const {
  NetworkCounters all = counters_;
  all.busiest_nic = pace.busiest();
  return all;
}

}  // namespace fabrisim
