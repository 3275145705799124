#include "models/fabric/switches.hpp"

#include <bit>

#include "models/fabric/forwarding.hpp"

namespace fabrisim {

Switches::Switches(const Context& context, Links& links, EndpointControl* control, const Sharing& sharing,
                   Trains& trains, std::uint64_t seed)
    : wiring_(context.wiring),
      routing_(*context.machine.routing),
      engine_(context.engine),
      observers_(context.observers),
      links_(links),
      trains_(trains),
      control_(control),
      tracks_waits_(context.path().keeps_contributors()),
      queue_limit_(context.machine.flow_control.queue),
      control_channels_(context.machine.has_control_packets() ? ~0U << links.first_control_channel() : 0),
      policy_(context.machine, links, trains, engine_),
      queues_(context) {
  if (sharing.classes) arbiter_.emplace(*sharing.classes, context);
  if (context.machine.flow_control.kind == FlowControlSpec::Kind::pfc) pauses_.emplace(context, links);
  if (context.machine.marking) marker_.emplace(context.machine, seed);
  events_ = {engine_.add_handler<&Switches::on_credit>(this), engine_.add_handler<&Switches::on_wake>(this),
             engine_.add_handler<&Switches::on_arrival>(this)};
  links.deliver_to_switches(events_);
  for (NicId nic = 0; nic < wiring_.nics(); ++nic) {
    exits_.push_back({wiring_.switch_of(nic), wiring_.peer(wiring_.port_of_nic(nic))});
  }
  for (SwitchId id = 0; id < wiring_.switches(); ++id) random_.emplace_back(seed, for_routing, id);
}

void Switches::open_queues(SwitchId here) {
  for (PortId port = wiring_.first_port(here); port < wiring_.first_port(here + 1); ++port) queues_.open(port);
}

void Switches::on_arrival(const Event& event) {
  Hop hop{};
  route(
      event, candidates_, [&](const Hop& chosen) { hop = chosen; }, [] { return false; });
  pass_or_enqueue(event, hop, add_load(event, hop));
}

void Switches::on_credit(const Event& event) {
  if (accept_credit(event)) serve(links_.output(event.tie.port()), event.unit);
}

void Switches::on_wake(const Event& event) {
  Output& output = links_.output(event.tie.port());
  output.wake_pending = false;
  serve(output, event.unit);
}

void Switches::consume(const Event& arrival) {
  const auto& packet = arrival.payload.view<Packet>();
  if (links_.open(arrival.unit)) open_queues(arrival.unit);
  if (!links_.has_credits()) return;
  links_.return_credit(
      arrival.tie.port(), links_.room_for(packet), packet.channel,
      links_.credit_time(arrival.tie.port(), size_of(packet), arrival.time + picoseconds(packet.tail_lag)));
}

void Switches::originate(SwitchId here, PortId port, const Packet& packet) {
  Output& output = links_.output(port);
  output.load += links_.room_for(packet);
  crossings_ += packet.cross_traffic ? 0 : links_.packets_in(size_of(packet));
  enqueue(packet, port, {port, packet.route, static_cast<std::uint8_t>(output.to_nic ? 0 : first_channel_of(packet))})
      .is_detached = true;
  wake_or_serve(output, here);
}

void Switches::enqueue_without_credits(const Event& arrival, const Hop& hop) {
  Packet packet = arrival.payload.view<Packet>();
  Output& output = links_.output(hop.port);
  Hop way = hop;
  if (pauses_ && packet.is_data()) pauses_->count(arrival.unit, arrival.tie.port(), packet.channel, size_of(packet));
  if (!queue_limit_.zero() && packet.is_data() &&
      links_.channel(output, hop.channel).queued + size_of(packet) > queue_limit_) {
    ++trimmed_;
    way.channel = static_cast<std::uint8_t>(links_.first_control_channel() +
                                            (output.to_nic ? 0 : hop.channel - first_channel_of(packet)));
    TransportHeader header = packet.transport();
    header.kind = TransportHeader::Kind::trimmed;
    header.trimmed_at_last_hop = output.to_nic;
    packet.set_transport(header);
    const Bytes left = std::min(size_of(packet), control_packet);
    output.load -= size_of(packet) - left;
    packet.wire_bytes = static_cast<std::uint32_t>(left.count());
    packet.tail_lag = 0;
  }
  enqueue(packet, arrival.tie.port(), way);
}

void Switches::apply_policies(const Output& output, const VirtualChannel& channel, Buffered& item) {
  Packet& packet = item.packet;
  if (!packet.is_data()) return;
  if (pauses_) pauses_->count(wiring_.owner(item.input), item.input, packet.channel, Bytes() - size_of(packet));
  if (!marker_ || !marker_->marks(links_.port_of(output), output, channel)) return;
  TransportHeader header = packet.transport();
  if (trains_.are_enabled()) trains_.stop();
  header.marked = true;
  packet.set_transport(header);
}

void Switches::slip(const Event& arrival, const Hop& hop) {
  const auto& packet = arrival.payload.view<Packet>();
  const Leaving leaving{packet, arrival.tie.port(), arrival.time, hop.route, packet.longest_wait};
  Output& output = links_.output(hop.port);
  const double ahead =
      (output.busy_until > arrival.time ? 0.5 : 0) +
      queues_.turns_ahead(links_.channel(output, hop.channel).queue, leaving.input,
                          [&](const Packet& waiting) { return links_.packets_in(links_.room_for(waiting)); });
  const auto gap =
      links_.make_gap(trains_, output, size_of(packet), ahead, arrival.time + picoseconds(packet.tail_lag));
  observers_.notify<&PacketObserver::on_forward>(leaving.input, packet, leaving.ready);
  see_off(output, leaving, links_.slip(output, packet, size_of(packet), hop.channel, gap), gap.tail);
}

const Candidate& Switches::way_of_flow(const Crossing& crossing, Candidates& candidates) {
  const auto [way, fresh] = policy_.path_of_flow(crossing);
  if (!fresh) return way;
  candidates.clear();
  routing_.list(crossing, candidates);
  return way = best_of(crossing, candidates);
}

[[gnu::always_inline]] inline bool Switches::serve_in_turn(Output& output, std::uint32_t channels, std::uint8_t& next) {
  for (std::uint32_t turns = std::rotr(channels, next); turns != 0; turns &= turns - 1) {
    const auto index = static_cast<std::uint8_t>((std::countr_zero(turns) + next) % 32);
    VirtualChannel& channel = links_.channel(output, index);
    const Bytes size = size_of(queues_.front(channel.queue).packet);
    if (!links_.has_room(output, index, size)) continue;
    channel.queued -= links_.room_for(size);
    Buffered& item = queues_.pop(channel.queue, output.first_channel + index);
    if (pauses_ || marker_) [[unlikely]]
      apply_policies(output, channel, item);
    std::uint32_t longest_wait = item.packet.longest_wait;
    observers_.notify<&PacketObserver::on_dequeue>(links_.port_of(output), links_.room_for(size));
    trains_.on_wait(engine_.now() - item.ready);
    if (tracks_waits_ && item.ready < engine_.now())
      longest_wait = std::max(longest_wait, wait_at(links_.port_of(output), engine_.now() - item.ready));
    forward(output, {item.packet, item.input, item.ready, item.route, longest_wait, item.is_detached}, index);
    output.waiting ^= static_cast<std::uint32_t>(channel.queue.first == no_slot) << index;
    next = static_cast<std::uint8_t>(index + 1);
    return true;
  }
  return false;
}

bool Switches::serve_classes(Output& output) {
  const PortId port = links_.port_of(output);
  const std::uint32_t width = links_.channels_in_class();
  const std::size_t first = arbiter_->pick(port, engine_.now());
  for (const std::size_t index : {first, 1 - first}) {
    const std::uint32_t channels = ((1U << width) - 1) << (index * width);
    if (!serve_in_turn(output, output.waiting & channels, arbiter_->turn(port, index).next_channel)) continue;
    arbiter_->charge(port, index, engine_.now(), output.busy_until - engine_.now());
    return true;
  }
  return false;
}

[[gnu::always_inline]] inline bool Switches::serve_data(Output& output) {
  return arbiter_ ? serve_classes(output)
                  : serve_in_turn(output, output.waiting & ~control_channels_, output.next_channel);
}

void Switches::serve(Output& output, SwitchId here) {
  const bool is_free = output.busy_until <= engine_.now();
  if (is_free && (output.waiting & control_channels_) == 0) [[likely]] {
    serve_data(output);
  } else if (is_free) {
    // Data goes first now and then, or the headers of a large incast would keep it out for ever.
    const bool has_sent = pick_below(scramble(output.sequence), 256) == 0 && serve_data(output);
    std::uint8_t first = 0;
    if (!has_sent && !serve_in_turn(output, output.waiting & control_channels_, first)) serve_data(output);
  }
  links_.await_turn(output, here, events_.wake);
}

}  // namespace fabrisim
