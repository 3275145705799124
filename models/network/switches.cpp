#include "models/network/switches.hpp"

#include <bit>

namespace fabrisim {

Switches::Switches(const Machine& machine, Engine& engine, Links& links, CongestionControl* control,
                   const Sharing& sharing, std::uint64_t seed)
    : wiring_(machine.wiring()),
      routing_(*machine.routing),
      engine_(engine),
      links_(links),
      control_(control),
      spreads_news_(routing_.traits().uses_news),
      policy_(machine, links, engine) {
  if (sharing.classes) arbiter_.emplace(*sharing.classes, wiring_.ports());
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
  if (const auto credit = event.payload.as<Credit>(); credit.exit != no_port) policy_.hear(event.unit, credit);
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
  crossings_ += item.packet.foreign ? 0 : 1;
  const Hop hop = route(event.unit, item.input, item.packet);
  const Bytes size = size_of(item.packet);
  Output& output = links_.output(hop.port);
  Channel& channel = links_.channel(output, hop.channel);
  output.load += size;
  if (output.busy_until <= event.time && output.waiting == 0 && links_.has_room(output, hop.channel, size)) {
    forward(output, hop.channel, item);
    return;
  }
  queues_.push(channel.queue, item);
  channel.queued += size;
  output.waiting |= 1U << hop.channel;
  if (!output.wake_pending) serve(output, event.unit);
}

inline const Candidate& Switches::choose(const Crossing& crossing, std::uint32_t first_channel) {
  candidates_.clear();
  routing_.list(crossing, candidates_);
  return candidates_.size() == 1 ? candidates_.front() : policy_.pick(crossing, candidates_, first_channel);
}

inline Switches::Hop Switches::route(SwitchId here, PortId input, Packet& packet) {
  const Exit exit = exits_[packet.destination];
  if (exit.owner == here) return {exit.port, 0};
  const PortId first_port = wiring_.first_port(here);
  const std::uint32_t first_channel = packet.foreign && arbiter_ ? links_.channels_in_class() : 0;
  const Crossing crossing{packet, here, exit.owner, random_[here], input - first_port, packet.channel - first_channel};
  const Candidate* chosen = nullptr;
  if (packet.per_flow) {
    const auto [way, fresh] = policy_.path_of_flow(crossing);
    if (fresh) way = choose(crossing, first_channel);
    chosen = &way;
  } else {
    chosen = &choose(crossing, first_channel);
  }
  packet.route = chosen->route;
  return {first_port + chosen->port, static_cast<std::uint8_t>(first_channel + chosen->channel)};
}

inline bool Switches::serve_in_turn(Output& output, std::uint32_t channels, std::uint8_t& next) {
  for (std::uint32_t turns = std::rotr(channels, next); turns != 0; turns &= turns - 1) {
    const auto index = static_cast<std::uint8_t>((std::countr_zero(turns) + next) % 32);
    Channel& channel = links_.channel(output, index);
    const Bytes size = size_of(queues_.front(channel.queue).packet);
    if (!links_.has_room(output, index, size)) continue;
    channel.queued -= size;
    forward(output, index, queues_.pop(channel.queue));
    if (channel.queue == no_slot) output.waiting &= ~(1U << index);
    next = static_cast<std::uint8_t>(index + 1);
    return true;
  }
  return false;
}

void Switches::serve_classes(Output& output) {
  const PortId port = links_.port_of(output);
  const std::uint32_t width = links_.channels_in_class();
  const std::size_t first = arbiter_->pick(port, engine_.now());
  for (const std::size_t index : {first, 1 - first}) {
    const std::uint32_t channels = ((1U << width) - 1) << (index * width);
    if (!serve_in_turn(output, output.waiting & channels, arbiter_->turn(port, index).next_channel)) continue;
    arbiter_->charge(port, index, engine_.now(), output.busy_until - engine_.now());
    return;
  }
}

void Switches::serve(Output& output, SwitchId here) {
  if (output.busy_until <= engine_.now()) {
    if (arbiter_) {
      serve_classes(output);
    } else {
      serve_in_turn(output, output.waiting, output.next_channel);
    }
  }
  if (output.waiting != 0 && output.busy_until > engine_.now()) links_.wake_when_free(output, here, wake_);
}

inline void Switches::forward(Output& output, std::uint8_t channel, Buffered item) {
  Credit credit{static_cast<std::int32_t>(item.packet.wire_bytes), std::exchange(item.packet.channel, channel)};
  const Time tail_gone = links_.transmit(output, item.packet, item.tail);
  if (output.to_nic) {
    if (control_ != nullptr) control_->acknowledge(item.packet, output);
  } else if (spreads_news_ && item.packet.hops > 1) {
    credit.exit = links_.port_of(output);
    credit.backlog =
        static_cast<std::int32_t>(std::min(links_.backlog(output) - size_of(item.packet), mebibytes(1024)).count());
  }
  links_.return_credit(item.input, credit, tail_gone);
}

}  // namespace fabrisim
