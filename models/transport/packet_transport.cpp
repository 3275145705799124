#include "models/transport/packet_transport.hpp"

#include "models/machine/reach.hpp"

namespace fabrisim {

PacketTransport::PacketTransport(Context& context, std::uint64_t seed, const Sharing& sharing,
                                 std::int64_t longest_train)
    : context_(context),
      packet_(context.machine.packet),
      fabric_(context, seed, sharing, longest_train),
      send_turn_(context.engine.add_handler<&PacketTransport::on_send_turn>(this)),
      receive_turn_(context.engine.add_handler<&PacketTransport::on_receive_turn>(this)),
      envelope_record_(context.engine.add_record_handler<EnvelopeRecord>([this](const EnvelopeRecord& record) {
        const Slot slot = transits_.add({.message = record.message});
        from_other_partitions_.emplace(pack(record.message.from, record.number), slot);
        expect(slot);
      })),
      departure_record_(context.engine.add_record_handler<DepartureRecord>([this](DepartureRecord record) {
        Transit& transit = transits_[from_other_partitions_.at(record.key)];
        transit.departure = std::move(record.departure);
        transit.train_limits = record.train_limits;
      })),
      messages_sent_(context.by_node<std::uint32_t>()),
      pace_(context),
      bypass_(context, [this](const Packet& packet) { on_packet(packet); }) {
  last_of_stream_.max_load_factor(dense_load);
  for (const LinkSpec& link : std::span(context.machine.links).subspan(1))
    fastest_in_fabric_ = std::max(fastest_in_fabric_, link.bandwidth);
  const auto& links = context.machine.links;
  has_one_rate_ =
      std::ranges::all_of(links, [&](const LinkSpec& link) { return link.bandwidth == links.front().bandwidth; });
  fabric_.nics().deliver_messages_to([this](const Packet& packet) { on_packet(packet); });
  fabric_.nics().report_to([this](Slot slot, Time end) { on_last_packet(slot, end); },
                           [this](Slot slot) { on_departure(slot); });
  context.engine.add_prefetcher<&PacketTransport::prefetch_wakes>(fabric_.nics().events().wake, this);
  context.engine.add_prefetcher<&PacketTransport::prefetch_arrivals>(fabric_.nics().events().arrival, this);
  context.engine.add_prefetcher<&PacketTransport::prefetch_turns>(send_turn_, this);
}

void PacketTransport::send(const Message& wanted, Callback departed) {
  Engine& engine = context_.engine;
  const auto [from, to] = joined_nics(context_.machine, {wanted.from, wanted.to});
  const NodeId node = context_.wiring.node_of(from);
  const Slot slot = transits_.emplace();
  Transit& transit = transits_[slot];
  transit.number = messages_sent_[node]++;
  transit.message = wanted;
  transit.message.from = from;
  transit.message.to = to;
  context_.observers.notify<&Observer::on_network_send>(slot, transit.message);
  transit.departed = departed;
  transit.departure.path = context_.path();
  transit.leaves_partition = engine.partitions() > 1 && !engine.owns(context_.unit_of_nic(to));
  if (transit.leaves_partition) {
    engine.send_record(context_.unit_of_nic(to), envelope_record_, EnvelopeRecord{transit.message, transit.number});
  } else {
    expect(slot);
  }
  const Time fetching = pace_.sending_latency(wanted.bytes, wanted.by_nic);
  transit.departure.path.add(Cause::distance, fetching);
  const Time turn = pace_.take_turn(from, MessagePace::sending, engine.now() + fetching, wanted.bytes);
  if (turn == engine.now()) {
    inject(slot);
  } else {
    engine.post(turn, context_.wiring.unit_of_node(node), Tie(send_turn_, from, transit.number)).payload.put(slot);
  }
}

void PacketTransport::expect(Slot slot) {
  Transit& transit = transits_[slot];
  transit.packets_left = packet_.packets_in(transit.message.bytes);
  if (!transit.message.ordered) return;
  if (const auto [last, alone] = last_of_stream_.try_emplace(transit.message.stream, slot); !alone) {
    transits_[std::exchange(last.value(), slot)].follower = slot;
    transit.follows_another = true;
  }
}

void PacketTransport::inject(Slot slot) {
  Transit& transit = transits_[slot];
  const Message& message = transit.message;
  Departure& departure = transit.departure;
  const Time now = context_.engine.now();
  fabric_.nics().open(message.from);
  departure.nic = now - departure.path.end() - fabric_.nics().worked_until(message.from, now);
  const std::int64_t packets = packet_.packets_in(message.bytes);
  const Packet header{.source = message.from,
                      .destination = message.to,
                      .message = transit.leaves_partition ? transit.number : slot,
                      .tiny = Trains::is_tiny(packets),
                      .adaptive = message.adaptive,
                      .odd = is_odd(transit.number),
                      .cross_traffic = message.cross_traffic,
                      .leaves_partition = transit.leaves_partition};
  Trains& trains = fabric_.trains();
  if (!header.tiny && trains.are_enabled()) {
    if (message.pace != 0) trains.note_pacing();
    transit.train_limits =
        trains.limits_for(message.from, message.to, packets, departure.path, fabric_.nics().backlog(message.from) + 1);
    if (message.role == MessageRole::served_in_turn) transit.train_limits = trains.keeping_order(transit.train_limits);
    trains.on_injection(transit.train_limits, packets);
  } else if (message.role == MessageRole::notice || (trains.lets_bypass(departure.path) && !transit.departed)) {
    on_last_packet(slot, bypass_.send(header, message, transit.number));
    return;
  }
  fabric_.nics().inject({.header = header,
                         .bulk = !message.ordered,
                         .awaited = static_cast<bool>(transit.departed),
                         .pace = message.pace,
                         .train_limits = transit.train_limits,
                         .handle = slot,
                         .bytes = message.bytes});
}

void PacketTransport::on_last_packet(Slot slot, Time end) {
  Transit& transit = transits_[slot];
  const Message& message = transit.message;
  Departure& departure = transit.departure;
  departure.end = end;
  departure.wire = fabric_.nics().time_to_send(message.from, message.bytes);
  // Among trains, the NIC's work is not known to the packet.
  departure.nic = std::clamp(departure.nic + fabric_.nics().worked_until(message.from, end) - departure.wire, Time(),
                             std::max(Time(), end - departure.path.end() - departure.wire));
  const Wiring& wiring = context_.wiring;
  if (fastest_in_fabric_ < context_.machine.links[host_links].bandwidth &&
      wiring.switch_of(message.from) != wiring.switch_of(message.to)) {
    departure.wire = std::max(departure.wire, packet_.all_on_wire(message.bytes) / fastest_in_fabric_);
  }
  if (!transit.leaves_partition) return;
  context_.engine.send_record(context_.unit_of_nic(message.to), departure_record_,
                              DepartureRecord{pack(message.from, transit.number), departure, transit.train_limits});
  if (!transit.departed) transits_.remove(slot);
}

void PacketTransport::on_departure(Slot slot) {
  const Transit& transit = transits_[slot];
  const PortId link = context_.wiring.port_of_nic(transit.message.from);
  Path path = transit.departure.path;
  extend_by_flight(path, transit.departure.end,
                   {transit.departure.nic, transit.departure.wire, Time(), link, link, transit.message.control});
  const Callback departed = transit.departed;
  if (transit.leaves_partition) transits_.remove(slot);
  const Context::PathScope because(context_, path);
  departed();
}

/// A tail lags by its packet's time on the slowest link so far. Adaptive packets need not all have crossed that link.
Time PacketTransport::time_on_slowest_link(const Message& message, const Packet& last) const {
  const Bytes bytes = packet_.all_on_wire(message.bytes);
  if (last.adaptive || last.wire_bytes == 0)
    return bytes / context_.machine.link_at(context_.wiring.port_of_nic(message.to)).bandwidth;
  return Time(std::llround(last.tail_lag * bytes.real() / last.wire_bytes));
}

void PacketTransport::on_packet(const Packet& packet) {
  const std::uint64_t key = pack(packet.source, packet.message);
  const Slot slot = packet.leaves_partition ? from_other_partitions_.at(key) : packet.message;
  Transit& transit = transits_[slot];
  if (packet.opens_message) transit.switches = packet.hops;
  transit.longest_wait = std::max(transit.longest_wait, packet.longest_wait);
  transit.packets_left -= fabric_.links().packets_in(size_of(packet));
  if (transit.packets_left > 0) return;
  if (packet.leaves_partition) from_other_partitions_.erase(key);

  Engine& engine = context_.engine;
  Departure& departure = transit.departure;
  const PortId first_link = context_.wiring.port_of_nic(packet.source);
  const Time latency = packet.has_transport ? bypass_.latency_of(transit.message) : Time(std::llround(packet.distance));
  const Time distance = std::min(latency, engine.now() - departure.end);
  if (packet.tiny && !transit.message.control && transit.message.role != MessageRole::fragment)
    fabric_.trains().on_tiny_arrival(packet, engine.now() - departure.end - distance);
  // The message would have been whole sooner if this packet had not been trimmed.
  const Time lost = packet.transport().resent ? engine.now() - departure.end - distance : Time();
  const Time flight = engine.now() - departure.path.end();
  const Time queued = extend_by_flight(
      departure.path, engine.now() - lost,
      {departure.nic, departure.wire, distance, first_link,
       transit.longest_wait == 0 ? first_link : link_of_wait(transit.longest_wait), transit.message.control,
       has_one_rate_ ? Time() : std::max(Time(), time_on_slowest_link(transit.message, packet) - departure.wire)});
  if (Trains& trains = fabric_.trains(); !packet.tiny && trains.are_enabled()) {
    trains.on_arrival(packet.destination, transit.train_limits, packet_.packets_in(transit.message.bytes), flight,
                      queued);
  }
  departure.path.add(Cause::retries, lost);
  departure.path.add(Cause::distance, pace_.receiving_latency(transit.message.bytes));
  const Time turn =
      pace_.take_turn(packet.destination, MessagePace::receiving, departure.path.end(), transit.message.bytes);
  if (turn == engine.now()) {
    complete(slot);
  } else {
    departure.path.extend_to(turn, Cause::nic);
    engine.post(turn, context_.unit_of_nic(packet.destination), Tie(receive_turn_, packet.destination, 0))
        .payload.put(slot);
  }
}

void PacketTransport::on_receive_turn(const Event& event) { complete(event.payload.as<Slot>()); }

void PacketTransport::complete(Slot slot) {
  transits_[slot].complete = true;
  if (transits_[slot].follows_another) return;
  while (slot != no_slot && transits_[slot].complete) {
    Transit& done = transits_[slot];
    if (done.follower != no_slot) {
      transits_[done.follower].follows_another = false;
    } else if (done.message.ordered) {
      last_of_stream_.erase(done.message.stream);
    }
    done.departure.path.extend_to(context_.engine.now(), Cause::fabric);
    const Context::PathScope because(context_, done.departure.path);
    context_.observers.notify<&Observer::on_network_delivery>(slot);
    deliver(done.message, done.switches);
    transits_.remove(std::exchange(slot, done.follower));
  }
}

NetworkCounters PacketTransport::counters() const {
  NetworkCounters counters{fabric_.nics().packets(), fabric_.nics().adaptive_packets(), fabric_.switches().crossings(),
                           pace_.busiest()};
  fabric_.count_into(counters);
  counters.add(bypass_.counters(), 1);
  return counters;
}

}  // namespace fabrisim
