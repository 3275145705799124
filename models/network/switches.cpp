#include "models/network/switches.hpp"

#include <bit>

namespace fabrisim {

Switches::Switches(const Stage& stage, Links& links, CongestionControl* control, const Sharing& sharing,
                   std::uint64_t seed)
    : wiring_(stage.wiring),
      routing_(*stage.machine.routing),
      engine_(stage.engine),
      links_(links),
      control_(control),
      spreads_news_(routing_.traits().uses_news),
      is_large_(wiring_.ports() > 100'000),
      policy_(stage.machine, links, engine_),
      queues_(stage) {
  if (sharing.classes) arbiter_.emplace(*sharing.classes, stage);
  const LinkEvents events{engine_.add_handler<&Switches::on_credit>(this),
                          engine_.add_handler<&Switches::on_wake>(this),
                          engine_.add_handler<&Switches::on_arrival>(this)};
  wake_ = events.wake;
  engine_.add_warmer<&Switches::warm_credits>(events.credit, this);
  engine_.add_warmer<&Switches::warm_wakes>(events.wake, this);
  engine_.add_warmer<&Switches::warm_arrivals>(events.arrival, this);
  links.deliver_to_switches(events);
  for (NicId nic = 0; nic < wiring_.nics(); ++nic) {
    exits_.push_back({wiring_.switch_of(nic), wiring_.peer(wiring_.port_of_nic(nic))});
  }
  for (SwitchId id = 0; id < wiring_.switches(); ++id) random_.emplace_back(seed, for_routing, id);
}

void Switches::on_credit(const Event& event) {
  Output& output = links_.accept_credit(event);
  if (const auto& credit = event.payload.view<Credit>(); credit.exit != no_port) policy_.hear(event.unit, credit);
  if (output.waiting != 0 && !output.wake_pending) serve(output, event.unit);
}

void Switches::on_wake(const Event& event) {
  Output& output = links_.output(event.tie.port());
  output.wake_pending = false;
  serve(output, event.unit);
}

inline const Candidate& Switches::choose(const Crossing& crossing, std::uint32_t first_channel) {
  candidates_.clear();
  routing_.list(crossing, candidates_);
  return candidates_.size() == 1 ? candidates_.front() : policy_.pick(crossing, candidates_, first_channel);
}

inline Switches::Hop Switches::route(SwitchId here, PortId input, const Packet& packet) {
  const Exit exit = exits_[packet.destination];
  if (exit.owner == here) return {exit.port, packet.route, 0};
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
  return {first_port + chosen->port, chosen->route, static_cast<std::uint8_t>(first_channel + chosen->channel)};
}

[[gnu::always_inline]] inline void Switches::forward(Output& output, const Leaving& leaving, std::uint8_t channel) {
  const Packet& packet = leaving.packet;
  const Bytes size = size_of(packet);
  const Time tail_here = leaving.ready + picoseconds(packet.tail_lag);
  Packet& sent = links_.transmit(output, packet, size, channel, tail_here);
  sent.route = leaving.route;
  sent.longest_wait = leaving.longest_wait;
  if (control_ != nullptr && output.to_nic) control_->acknowledge(packet, output);
  Credit& credit = links_.return_credit(leaving.input, size, packet.channel, std::max(output.busy_until, tail_here));
  if (spreads_news_ && !output.to_nic && packet.hops > 1) {
    credit.exit = links_.port_of(output);
    credit.backlog = static_cast<std::int32_t>(std::min(links_.backlog(output) - size, mebibytes(1024)).count());
  }
}

[[gnu::always_inline]] inline bool Switches::serve_in_turn(Output& output, std::uint32_t channels, std::uint8_t& next) {
  for (std::uint32_t turns = std::rotr(channels, next); turns != 0; turns &= turns - 1) {
    const auto index = static_cast<std::uint8_t>((std::countr_zero(turns) + next) % 32);
    Channel& channel = links_.channel(output, index);
    const Bytes size = size_of(queues_.front(channel.queue).packet);
    if (!links_.has_room(output, index, size)) continue;
    channel.queued -= size;
    const Buffered& item = queues_.pop(channel.queue, output.first_channel + index);
    std::uint32_t longest_wait = item.packet.longest_wait;
    if (LinkWatch* const watch = links_.watch()) {
      watch->note_queued(links_.port_of(output), Bytes() - size);
      watch->note_wait(item.ready);
      if (item.ready < engine_.now())
        longest_wait = std::max(longest_wait, wait_at(links_.port_of(output), engine_.now() - item.ready));
    }
    forward(output, {item.packet, item.input, item.ready, item.route, longest_wait}, index);
    if (channel.queue.first == no_slot) output.waiting &= ~(1U << index);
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
  links_.await_turn(output, here, wake_);
}

void Switches::on_arrival(const Event& event) {
  const auto& packet = event.payload.view<Packet>();
  const PortId input = event.tie.port();
  crossings_ += packet.foreign ? 0 : 1;
  const Hop hop = route(event.unit, input, packet);
  const Bytes size = size_of(packet);
  Output& output = links_.output(hop.port);
  const std::uint32_t id = links_.first_channel(hop.port) + hop.channel;
  Channel& channel = links_.channel(id);
  prefetch(channel.credits);
  output.load += size;
  if (output.busy_until <= event.time && output.waiting == 0 && links_.has_room(output, hop.channel, size)) {
    forward(output, {packet, input, event.time, hop.route, packet.longest_wait}, hop.channel);
    return;
  }
  queues_.push(channel.queue, id, packet, input, event.time).route = hop.route;
  channel.queued += size;
  if (LinkWatch* const watch = links_.watch()) watch->note_queued(hop.port, size);
  output.waiting |= 1U << hop.channel;
  if (output.busy_until > event.time) {
    links_.wake_when_free(output, event.unit, wake_);
  } else if (!output.wake_pending) {
    serve(output, event.unit);
  }
}

void Switches::warm_credits(Events events) const {
  for (const Event* const event : events) {
    const auto& credit = event->payload.view<Credit>();
    links_.warm(event->tie.port(), credit.channel);
    if (credit.exit != no_port) policy_.warm_news(event->unit, credit.exit);
  }
  if (is_large_) warm_queues(events, false);
}

void Switches::warm_wakes(Events events) const {
  for (const Event* const event : events) prefetch(links_.output(event->tie.port()));
  warm_queues(events, true);
}

void Switches::warm_queues(Events events, bool woken) const {
  std::array<const Channel*, Engine::most_warmed>
      found;  // NOLINT(cppcoreguidelines-pro-type-member-init): only `count` are read
  std::size_t count = 0;
  for (const Event* const event : events) {
    const Output& output = links_.output(event->tie.port());
    const auto index = static_cast<std::uint32_t>(std::countr_zero(std::rotr(output.waiting, output.next_channel)) +
                                                  output.next_channel) %
                       32;
    found[count] = &links_.channel(output, output.waiting == 0 ? 0 : index);
    count += output.waiting != 0 && output.wake_pending == woken ? 1 : 0;
  }
  const std::span channels(found.data(), count);
  for (const Channel* const channel : channels) prefetch(*channel);
  for (const Channel* const channel : channels) queues_.warm_ends(channel->queue);
  for (const Channel* const channel : channels) {
    const PortId input = queues_.front(channel->queue).input;
    prefetch(links_.output(input));
    queues_.warm_input(input);
  }
}

void Switches::warm_arrivals(Events events) const {
  for (const Event* const event : events) {
    prefetch(exits_[event->payload.view<Packet>().destination]);
    prefetch(links_.output(event->tie.port()));
    if (is_large_) queues_.warm_input(event->tie.port());
  }
  if (!is_large_) return;
  // Routes are tried on a copy of the switch's random stream, which mostly draws what the real one will.
  Random random = random_[events.front()->unit];
  SwitchId here = events.front()->unit;
  for (const Event* const event : events) {
    const auto& packet = event->payload.view<Packet>();
    const Exit exit = exits_[packet.destination];
    if (std::exchange(here, event->unit) != here) random = random_[here];
    if (exit.owner == here) {
      links_.warm(exit.port, 0);
      continue;
    }
    const PortId first_port = wiring_.first_port(here);
    const Crossing crossing{packet, here, exit.owner, random, event->tie.port() - first_port, packet.channel};
    candidates_.clear();
    routing_.list(crossing, candidates_);
    if (candidates_.size() > 1) random.bits();
    if (packet.per_flow) policy_.warm_flow(crossing);
    for (const Candidate& candidate : candidates_) {
      links_.warm(first_port + candidate.port, candidate.channel);
      if (candidate.beyond != no_port && candidates_.size() > 1) policy_.warm_news(here, candidate.beyond);
    }
  }
}

}  // namespace fabrisim
