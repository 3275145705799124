#include "models/network/switches.hpp"

#include <bit>

namespace fabrisim {

Switches::Switches(const Machine& machine, Engine& engine, Links& links, std::uint64_t seed)
    : wiring_(machine.wiring()), routing_(*machine.routing), engine_(engine), links_(links), policy_(machine, links) {
  const LinkEvents events{engine.add_handler<&Switches::on_credit>(this), engine.add_handler<&Switches::on_wake>(this),
                          engine.add_handler<&Switches::on_arrival>(this)};
  wake_ = events.wake;
  links.deliver_to_switches(events);
  for (NicId nic = 0; nic < wiring_.nics(); ++nic) {
    exits_.push_back({wiring_.switch_of(nic), wiring_.peer(wiring_.port_of_nic(nic))});
  }
  for (SwitchId id = 0; id < wiring_.switches(); ++id) random_.emplace_back(seed, for_routing, id);
}

void Switches::on_credit(const Event& event) {
  Output& output = links_.accept_credit(event);
  if (output.waiting != 0 && !output.wake_pending) serve(output, event.unit);
}

void Switches::on_wake(const Event& event) {
  Output& output = links_.output(event.tie.port());
  output.wake_pending = false;
  serve(output, event.unit);
}

void Switches::on_arrival(const Event& event) {
  Buffered item{event.payload.as<Packet>(), event.tie.port(), event.time};
  item.tail += picoseconds(item.packet.tail_lag);
  ++item.packet.hops;
  ++crossings_;
  const Hop hop = route(event.unit, item.packet);
  const Bytes size = size_of(item.packet);
  Output& output = links_.output(hop.port);
  Channel& channel = links_.channel(output, hop.channel);
  output.load += size;
  if (output.busy_until <= event.time && output.waiting == 0 && channel.has_credit_for(size)) {
    forward(output, hop.channel, item);
    return;
  }
  queues_.push(channel.queue, item);
  channel.queued += size;
  output.waiting |= 1U << hop.channel;
  if (!output.wake_pending) serve(output, event.unit);
}

inline Switches::Hop Switches::route(SwitchId here, Packet& packet) {
  const Exit exit = exits_[packet.destination];
  if (exit.owner == here) return {exit.port, 0};
  candidates_.clear();
  routing_.list({packet, here, exit.owner, random_[here]}, candidates_);
  const PortId first_port = wiring_.first_port(here);
  const Candidate& chosen = candidates_.size() == 1
                                ? candidates_.front()
                                : policy_.pick(candidates_, first_port, size_of(packet), random_[here]);
  packet.route = chosen.route;
  return {first_port + chosen.port, chosen.channel};
}

void Switches::serve(Output& output, SwitchId here) {
  if (output.busy_until > engine_.now()) {
    links_.wake_when_free(output, here, wake_);
    return;
  }
  for (std::uint32_t turns = std::rotr(output.waiting, output.next_channel); turns != 0; turns &= turns - 1) {
    const auto index = static_cast<std::uint8_t>((std::countr_zero(turns) + output.next_channel) % 32);
    Channel& channel = links_.channel(output, index);
    const Bytes size = size_of(queues_.front(channel.queue).packet);
    if (!channel.has_credit_for(size)) continue;
    channel.queued -= size;
    forward(output, index, queues_.pop(channel.queue));
    if (channel.queue == no_slot) output.waiting &= ~(1U << index);
    output.next_channel = static_cast<std::uint8_t>(index + 1);
    if (output.waiting != 0) links_.wake_when_free(output, here, wake_);
    return;
  }
}

inline void Switches::forward(Output& output, std::uint8_t channel, Buffered item) {
  const Credit credit{static_cast<std::int32_t>(item.packet.wire_bytes), std::exchange(item.packet.channel, channel)};
  links_.return_credit(item.input, credit, links_.transmit(output, item.packet, item.tail));
}

}  // namespace fabrisim
