#include "models/fabric/switches.hpp"

#include <bit>

namespace fabrisim {

Switches::Switches(const Context& context, Links& links, CongestionControl* control, const Sharing& sharing,
                   std::uint64_t seed)
    : wiring_(context.wiring),
      routing_(*context.machine.routing),
      engine_(context.engine),
      observers_(context.observers),
      links_(links),
      control_(control),
      spreads_news_(routing_.traits().uses_news),
      tracks_waits_(context.path().keeps_contributors()),
      is_large_(wiring_.ports() > 16'384),
      policy_(context.machine, links, engine_),
      queues_(context) {
  if (sharing.classes) arbiter_.emplace(*sharing.classes, context);
  const LinkEvents events{engine_.add_handler<&Switches::on_credit>(this),
                          engine_.add_handler<&Switches::on_wake>(this),
                          engine_.add_handler<&Switches::on_arrival>(this)};
  wake_ = events.wake;
  engine_.add_batch_handler<&Switches::on_credits>(events.credit, this);
  engine_.add_batch_handler<&Switches::on_wakes>(events.wake, this);
  engine_.add_batch_handler<&Switches::on_arrivals>(events.arrival, this);
  links.deliver_to_switches(events);
  for (NicId nic = 0; nic < wiring_.nics(); ++nic) {
    exits_.push_back({wiring_.switch_of(nic), wiring_.peer(wiring_.port_of_nic(nic))});
  }
  for (SwitchId id = 0; id < wiring_.switches(); ++id) random_.emplace_back(seed, for_routing, id);
}

void Switches::on_credit(const Event& event) {
  Output& output = links_.accept_credit(event);
  if (const auto& credit = event.payload.view<Credit>(); credit.exit != no_port) policy_.hear(event.unit, credit);
  if (output.is_stalled()) serve(output, event.unit);
}

void Switches::on_wake(const Event& event) {
  Output& output = links_.output(event.tie.port());
  output.wake_pending = false;
  serve(output, event.unit);
}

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

inline const Candidate& Switches::choose(const Crossing& crossing) {
  candidates_.clear();
  routing_.list(crossing, candidates_);
  return best_of(crossing, candidates_);
}

[[gnu::always_inline]] inline Switches::Hop Switches::route(const Event& arrival) {
  const auto& packet = arrival.payload.view<Packet>();
  if (const Exit exit = exits_[packet.destination]; exit.owner == arrival.unit) return {exit.port, packet.route, 0};
  const Crossing crossing = crossing_of(arrival);
  if (!packet.per_flow) return hop_by(arrival, choose(crossing));
  const auto [way, fresh] = policy_.path_of_flow(crossing);
  if (fresh) way = choose(crossing);
  return hop_by(arrival, way);
}

[[gnu::always_inline]] inline void Switches::forward(Output& output, const Leaving& leaving, std::uint8_t channel) {
  const Packet& packet = leaving.packet;
  const Bytes size = size_of(packet);
  const Time tail_here = leaving.ready + picoseconds(packet.tail_lag);
  observers_.notify<&Observer::on_forward>(leaving.input, packet, leaving.ready);
  Packet& sent = links_.transmit(output, packet, size, channel, tail_here);
  sent.route = leaving.route;
  sent.longest_wait = leaving.longest_wait;
  if (control_ != nullptr && output.to_nic) control_->acknowledge(packet, output);
  Credit& credit = links_.return_credit(leaving.input, size, packet.channel, std::max(output.busy_until, tail_here));
  if (output.spreads_news && packet.hops > 1) {
    credit.exit = links_.port_of(output);
    credit.backlog = static_cast<std::int32_t>(std::min(links_.backlog(output) - size, mebibytes(1024)).count());
  }
}

[[gnu::always_inline]] inline bool Switches::serve_in_turn(Output& output, std::uint32_t channels, std::uint8_t& next) {
  for (std::uint32_t turns = std::rotr(channels, next); turns != 0; turns &= turns - 1) {
    const auto index = static_cast<std::uint8_t>((std::countr_zero(turns) + next) % 32);
    VirtualChannel& channel = links_.channel(output, index);
    const Bytes size = size_of(queues_.front(channel.queue).packet);
    if (!links_.has_room(output, index, size)) continue;
    channel.queued -= size;
    const Buffered& item = queues_.pop(channel.queue, output.first_channel + index);
    std::uint32_t longest_wait = item.packet.longest_wait;
    observers_.notify<&Observer::on_dequeue>(links_.port_of(output), size);
    if (tracks_waits_ && item.ready < engine_.now())
      longest_wait = std::max(longest_wait, wait_at(links_.port_of(output), engine_.now() - item.ready));
    forward(output, {item.packet, item.input, item.ready, item.route, longest_wait}, index);
    output.waiting ^= static_cast<std::uint32_t>(channel.queue.first == no_slot) << index;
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

[[gnu::always_inline]] inline bool Switches::book(const Event& arrival, const Hop& hop) {
  const auto& packet = arrival.payload.view<Packet>();
  crossings_ += packet.foreign ? 0 : 1;
  Output& output = links_.output(hop.port);
  output.load += size_of(packet);
  return all_of(output.busy_until <= arrival.time, output.waiting == 0,
                links_.has_room(output, hop.channel, size_of(packet)));
}

[[gnu::always_inline]] inline void Switches::pass_through(const Event& arrival, const Hop& hop) {
  const auto& packet = arrival.payload.view<Packet>();
  forward(links_.output(hop.port), {packet, arrival.tie.port(), arrival.time, hop.route, packet.longest_wait},
          hop.channel);
}

[[gnu::always_inline]] inline void Switches::enqueue(const Event& arrival, const Hop& hop) {
  const auto& packet = arrival.payload.view<Packet>();
  Output& output = links_.output(hop.port);
  VirtualChannel& channel = links_.channel(output, hop.channel);
  queues_.push(channel.queue, output.first_channel + hop.channel, packet, arrival.tie.port(), arrival.time).route =
      hop.route;
  channel.queued += size_of(packet);
  observers_.notify<&Observer::on_enqueue>(hop.port, size_of(packet));
  output.waiting |= 1U << hop.channel;
  if (output.busy_until > arrival.time) {
    links_.wake_when_free(output, arrival.unit, wake_);
  } else if (!output.wake_pending) {
    serve(output, arrival.unit);
  }
}

void Switches::on_arrival(const Event& event) {
  const Hop hop = route(event);
  links_.warm(hop.port, hop.channel);
  book(event, hop) ? pass_through(event, hop) : enqueue(event, hop);
}

void Switches::on_credits(Events batch) {
  if (spreads_news_) {
    Piles<const Event*, 2> by_news;
    for (const Event* const event : batch) by_news.add(event->payload.view<Credit>().exit != no_port ? 1 : 0, event);
    for (const Event* const event : by_news[1]) policy_.warm_news(event->unit, event->payload.view<Credit>().exit);
    for (const Event* const event : by_news[1])
      policy_.hear(engine_.turn_to(*event).unit, event->payload.view<Credit>());
  }
  auto by_stall = links_.accept_credits(batch);
  if (!by_stall[1].empty()) serve_all(by_stall[1]);
}

void Switches::on_wakes(Events batch) {
  for (const Event* const event : batch) links_.output(event->tie.port()).wake_pending = false;
  serve_all(batch);
}

// An output's first channel in turn often lacks credits, so its second is fetched too.
void Switches::warm_queues(Events events) const {
  Piles<const VirtualChannel*, 4> found;
  for (const Event* const event : events) {
    const Output& output = links_.output(event->tie.port());
    std::uint32_t waiting = output.waiting;
    for (std::size_t turn = 0; turn < 2; ++turn) {
      const std::uint32_t index = either(waiting == 0, 0U, output.first_in_turn(waiting));
      const VirtualChannel& channel = links_.channel(output, index);
      prefetch(channel);
      found.add(waiting == 0 ? turn + 2 : turn, &channel);
      waiting &= ~(1U << index);
    }
  }
  for (std::size_t turn = 0; turn < 2; ++turn) {
    for (const VirtualChannel* const channel : found[turn]) queues_.warm_ends(channel->queue);
  }
  for (const VirtualChannel* const channel : found[1]) prefetch(links_.output(queues_.front(channel->queue).input));
}

void Switches::serve_all(Events events) {
  if (is_large_) warm_queues(events);
  Piles<const Event*, 4> by_way;
  for (const Event* const event : events) {
    const Output& output = links_.output(event->tie.port());
    if (output.waiting == 0) continue;
    const FairQueue& queue = links_.channel(output, output.first_in_turn(output.waiting)).queue;
    const Buffered& front = queues_.front(queue);
    prefetch(links_.output(front.input));
    queues_.warm_input(front.input);
    wiring_.warm_home(front.packet.source);
    by_way.add((output.to_nic ? 2U : 0U) + (front.listed ? 1U : 0U), event);
  }
  by_way.each([&](const Event* event) { serve(links_.output(event->tie.port()), engine_.turn_to(*event).unit); });
}

void Switches::route_all(Events batch, Routed& routed) {
  // Packets that have come equally far mostly take the same way through a routing algorithm.
  constexpr std::size_t at_exit = 0;
  constexpr std::size_t in_flow = 4;
  for (const Event* const event : is_large_ ? batch : Events())
    prefetch(exits_[event->payload.view<Packet>().destination]);
  Piles<const Event*, 5> by_stage;
  for (const Event* const event : batch) {
    const auto& packet = event->payload.view<Packet>();
    prefetch(links_.output(event->tie.port()));
    const auto context = either(packet.per_flow, in_flow, std::min<std::size_t>(packet.hops - 1U, 2) + 1);
    by_stage.add(either(exits_[packet.destination].owner == event->unit, at_exit, context), event);
  }
  const auto settle = [&](const Event* event, const Hop& hop) {
    links_.warm(hop.port, hop.channel);
    routed.add(0, {event, hop});
  };
  for (const Event* const event : by_stage[in_flow]) policy_.warm_flow(crossing_of(*event));
  for (const Event* const event : by_stage[at_exit]) {
    const auto& packet = event->payload.view<Packet>();
    wiring_.warm_home(packet.source);
    settle(event, {exits_[packet.destination].port, packet.route, 0});
  }
  Piles<const Event*, 1> with_choice;
  for (std::size_t context = at_exit + 1; context < in_flow; ++context) {
    for (const Event* const event : by_stage[context]) {
      Candidates& candidates = candidates_in_batch_[with_choice[0].size()];
      candidates.clear();
      const Crossing crossing = crossing_of(engine_.turn_to(*event));
      routing_.list(crossing, candidates);
      if (candidates.size() == 1 || !is_large_) {
        settle(event, hop_by(*event, best_of(crossing, candidates)));
      } else {
        policy_.warm(event->unit, candidates);
        with_choice.add(0, event);
      }
    }
  }
  for (const Event* const event : by_stage[in_flow]) settle(event, route(engine_.turn_to(*event)));
  const Candidates* candidates = candidates_in_batch_.data();
  for (const Event* const event : with_choice[0]) {
    const Crossing crossing = crossing_of(engine_.turn_to(*event));
    settle(event, hop_by(*event, best_of(crossing, *candidates++)));
  }
}

void Switches::on_arrivals(Events batch) {
  Routed routed;
  route_all(batch, routed);
  enum : std::uint8_t { passes, waits_first, waits_behind };
  Piles<const Arrival*, 3> by_fate;
  for (const Arrival& arrival : routed[0]) {
    const bool behind = links_.output(arrival.hop.port).waiting != 0;
    by_fate.add(either<std::size_t>(book(*arrival.event, arrival.hop), passes, behind ? waits_behind : waits_first),
                &arrival);
  }
  for (const Arrival* const arrival : by_fate[waits_behind]) {
    const FairQueue& queue = links_.channel(links_.output(arrival->hop.port), arrival->hop.channel).queue;
    if (queue.first != no_slot) queues_.warm_ends(queue);
    queues_.warm_input(arrival->event->tie.port());
  }
  for (const Arrival* const arrival : by_fate[passes]) pass_through(engine_.turn_to(*arrival->event), arrival->hop);
  for (const Arrival* const arrival : by_fate[waits_behind].first(is_large_ ? by_fate[waits_behind].size() : 0))
    queues_.warm_newest(arrival->event->tie.port(), links_.first_channel(arrival->hop.port) + arrival->hop.channel);
  for (const std::size_t fate : {waits_first, waits_behind}) {
    for (const Arrival* const arrival : by_fate[fate]) enqueue(engine_.turn_to(*arrival->event), arrival->hop);
  }
}

}  // namespace fabrisim
