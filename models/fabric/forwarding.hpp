#pragma once

#include "models/fabric/switches.hpp"
#include "sim/engine/branchless.hpp"

/// The steps by which a switch forwards a packet. `Switches` takes them one after another for one event, and
/// `FabricBatches` takes each for a whole batch before the next. They are in a header so that both can inline them.
namespace fabrisim {

[[gnu::always_inline]] inline Crossing Switches::crossing_of(const Event& arrival) {
  const auto& packet = arrival.payload.view<Packet>();
  return {packet,
          arrival.unit,
          exits_[packet.destination].owner,
          random_[arrival.unit],
          arrival.tie.port() - wiring_.first_port(arrival.unit),
          packet.channel - first_channel_of(packet)};
}

[[gnu::always_inline]] inline Switches::Hop Switches::hop_by(const Event& arrival, const Candidate& way) const {
  return {wiring_.first_port(arrival.unit) + way.port, way.route,
          static_cast<std::uint8_t>(first_channel_of(arrival.payload.view<Packet>()) + way.channel)};
}

[[gnu::always_inline]] inline const Candidate& Switches::best_of(const Crossing& crossing,
                                                                 const Candidates& candidates) const {
  return candidates.size() == 1 ? candidates.front()
                                : policy_.pick(crossing, candidates, first_channel_of(crossing.packet));
}

template <class Routed, class Undecided>
[[gnu::always_inline]] inline void Switches::route(const Event& arrival, Candidates& candidates, Routed routed,
                                                   Undecided undecided) {
  const auto& packet = arrival.payload.view<Packet>();
  if (links_.open(arrival.unit)) open_queues(arrival.unit);
  if (const Exit exit = exits_[packet.destination]; exit.owner == arrival.unit) {
    routed(Hop{exit.port, packet.route,
               static_cast<std::uint8_t>(packet.transport().is_control() ? links_.first_control_channel() : 0)});
    return;
  }
  const Crossing crossing = crossing_of(arrival);
  if (packet.per_flow) {
    routed(hop_by(arrival, way_of_flow(crossing, candidates)));
    return;
  }
  candidates.clear();
  routing_.list(crossing, candidates);
  if (candidates.size() == 1 || !undecided()) routed(hop_by(arrival, best_of(crossing, candidates)));
}

[[gnu::always_inline]] inline bool Switches::add_load(const Event& arrival, const Hop& hop) {
  const auto& packet = arrival.payload.view<Packet>();
  crossings_ += packet.cross_traffic || !packet.is_data() ? 0 : links_.packets_in(size_of(packet));
  Output& output = links_.output(hop.port);
  output.load += links_.room_for(packet);
  return all_of(output.busy_until <= arrival.time, output.waiting == 0,
                links_.has_room(output, hop.channel, size_of(packet)));
}

[[gnu::always_inline]] inline void Switches::pass_or_enqueue(const Event& arrival, const Hop& hop, bool passes) {
  const auto& packet = arrival.payload.view<Packet>();
  Output& output = links_.output(hop.port);
  if (passes) {
    forward(output, {packet, arrival.tie.port(), arrival.time, hop.route, packet.longest_wait}, hop.channel);
    return;
  }
  if (packet.overdrawn || (output.carries_trains && packet.tiny && trains_.are_enabled())) [[unlikely]] {
    slip(arrival, hop);
    return;
  }
  if (!links_.has_credits()) [[unlikely]] {
    enqueue_without_credits(arrival, hop);
  } else if (Buffered& item = enqueue(packet, arrival.tie.port(), hop);
             control_ != nullptr && control_->isolates(output)) {
    item.is_detached = true;
    consume(arrival);
  }
  wake_or_serve(output, arrival.unit);
}

[[gnu::always_inline]] inline Buffered& Switches::enqueue(const Packet& packet, PortId input, const Hop& hop) {
  Output& output = links_.output(hop.port);
  VirtualChannel& channel = links_.channel(output, hop.channel);
  Buffered& item = links_.has_credits()
                       ? queues_.push(channel.queue, output.first_channel + hop.channel, packet, input, engine_.now())
                       : queues_.push_back(channel.queue, packet, input, engine_.now());
  item.route = hop.route;
  channel.queued += links_.room_for(packet);
  observers_.notify<&PacketObserver::on_enqueue>(hop.port, links_.room_for(packet));
  output.waiting |= 1U << hop.channel;
  if (links_.is_train(size_of(packet))) output.carries_trains = true;
  return item;
}

[[gnu::always_inline]] inline void Switches::wake_or_serve(Output& output, SwitchId here) {
  if (output.busy_until > engine_.now()) {
    links_.wake_when_free(output, here, events_.wake);
  } else if (!output.wake_pending) {
    serve(output, here);
  }
}

[[gnu::always_inline]] inline void Switches::forward(Output& output, const Leaving& leaving, std::uint8_t channel) {
  const Packet& packet = leaving.packet;
  const Bytes size = size_of(packet);
  const Time tail_here = leaving.ready + picoseconds(packet.tail_lag);
  observers_.notify<&PacketObserver::on_forward>(leaving.input, packet, leaving.ready);
  Packet& sent = links_.transmit(output, packet, size, channel, tail_here);
  see_off(output, leaving, sent, std::max(output.busy_until, tail_here));
}

[[gnu::always_inline]] inline void Switches::see_off(Output& output, const Leaving& leaving, Packet& sent, Time gone) {
  const Packet& packet = leaving.packet;
  const Bytes room = links_.room_for(packet);
  sent.route = leaving.route;
  sent.longest_wait = leaving.longest_wait;
  if (control_ != nullptr && output.to_nic && packet.is_data()) control_->acknowledge(packet, room, output);
  // Without credits, only congestion feedback goes back.
  if (leaving.is_detached || (!links_.has_credits() && !output.sends_feedback)) return;
  Credit& credit = links_.return_credit(leaving.input, links_.has_credits() ? room : Bytes(), packet.channel,
                                        links_.credit_time(leaving.input, size_of(packet), gone));
  if (output.sends_feedback && packet.hops > 1) {
    credit.exit = links_.port_of(output);
    credit.backlog = static_cast<std::int32_t>(std::min(links_.backlog(output) - room, mebibytes(1024)).count());
  }
}

[[gnu::always_inline]] inline bool Switches::accept_credit(const Event& event) {
  if (const auto& credit = event.payload.view<Credit>(); credit.has_feedback()) policy_.accept_feedback(event, credit);
  return links_.accept_credit(event).is_stalled();
}

}  // namespace fabrisim
