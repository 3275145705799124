#include "models/fabric/batches.hpp"

#include "models/fabric/forwarding.hpp"
#include "models/fabric/synthetic_traffic.hpp"
#include "sim/containers/prefetch.hpp"
#include "sim/engine/branchless.hpp"

namespace fabrisim {

FabricBatches::FabricBatches(const Context& context, Links& links, Switches& switches, Nics& nics,
                             EndpointControl* control)
    : wiring_(context.wiring),
      engine_(context.engine),
      links_(links),
      switches_(switches),
      nics_(nics),
      control_(control),
      has_feedback_(context.machine.routing->traits().uses_feedback),
      is_large_(wiring_.ports() > 16'384) {
  engine_.add_batch_handler<&FabricBatches::on_switch_arrivals>(switches.events_.arrival, this);
  engine_.add_batch_handler<&FabricBatches::on_switch_credits>(switches.events_.credit, this);
  engine_.add_batch_handler<&FabricBatches::on_switch_wakes>(switches.events_.wake, this);
  engine_.add_batch_handler<&FabricBatches::on_nic_credits>(nics.events_.credit, this);
  add_hints(switches.events_, 0, links.channels_at_switch_);
  add_hints(nics.events_, links.first_nic_port_, links.channels_at_nic_);
  if (control == nullptr) return;
  for (const EventKind kind : {control->acknowledgement_, control->release_})
    engine_.add_prefetcher<&FabricBatches::prefetch_windows>(kind, this);
}

void FabricBatches::add_hints(LinkEvents events, PortId first_port, std::uint32_t channels) {
  const Engine::ByPort output{&links_.output(0), sizeof(Output)};
  const Engine::ByPort channel{&links_.channels_[links_.first_channel(first_port)] - std::size_t{first_port} * channels,
                               sizeof(VirtualChannel) * channels};
  for (const EventKind kind : {events.credit, events.wake}) engine_.add_prefetch_hints(kind, {output, channel});
  if (first_port == 0) engine_.add_prefetch_hints(events.arrival, {output});
}

[[gnu::always_inline]] inline void FabricBatches::prefetch_channel(PortId port, std::uint32_t index) const {
  prefetch(links_.output(port));
  prefetch(links_.channels_[links_.first_channel(port) + index]);
}

inline void FabricBatches::prefetch_nic(NicId nic) const {
  prefetch_channel(wiring_.port_of_nic(nic), 0);
  prefetch(nics_.nics_[nic]);
  prefetch(nics_.turns_of(nic, 0));
}

inline void FabricBatches::prefetch_candidates(SwitchId here, const Candidates& candidates) const {
  for (const Candidate& candidate : candidates) {
    prefetch(links_.output(wiring_.first_port(here) + candidate.port));
    if (candidate.beyond != no_port) prefetch_bucket(switches_.policy_.feedback_, pack(here, candidate.beyond));
  }
}

inline void FabricBatches::prefetch_ends(const FairQueue& queue) const {
  prefetch(switches_.queues_.pool_[queue.first]);
  prefetch(switches_.queues_.pool_[queue.last]);
}

/// The packet that the arrival will queue behind. Its input should be in the cache by now.
inline void FabricBatches::prefetch_newest(const Arrival& arrival) const {
  const FairQueues& queues = switches_.queues_;
  const PortId port = arrival.event->tie.port();
  const std::uint32_t id = links_.first_channel(arrival.hop.port) + arrival.hop.channel;
  const FairQueues::Input& input = queues.inputs_[port];
  // A packet that has been alone in the queue is about to be listed with its own input.
  if (const FairQueue& queue = links_.channels_[id].queue; queue.first != no_slot && !queues.front(queue).listed)
    prefetch(queues.inputs_[queues.front(queue).input]);
  if (const std::size_t place = input.place_of(id); place < FairQueues::Input::room) {
    prefetch(queues.pool_[input.newest[place]]);
  } else if (input.elsewhere != 0) {
    prefetch_bucket(queues.elsewhere_, pack(port, id));
  }
}

void FabricBatches::route_all(Events batch, Routed& routed) {
  // Packets that have come equally far mostly take the same way through a routing algorithm.
  constexpr std::size_t at_exit = 0;
  constexpr std::size_t in_flow = 4;
  for (const Event* const event : is_large_ ? batch : Events())
    prefetch(switches_.exits_[event->payload.view<Packet>().destination]);
  Groups<const Event*, 5> by_progress;
  for (const Event* const event : batch) {
    const auto& packet = event->payload.view<Packet>();
    prefetch(links_.output(event->tie.port()));
    const auto group = either(packet.per_flow, in_flow, std::min<std::size_t>(packet.hops - 1U, 2) + 1);
    by_progress.add(either(switches_.exits_[packet.destination].owner == event->unit, at_exit, group), event);
  }
  for (const Event* const event : by_progress[in_flow])
    prefetch_bucket(switches_.policy_.flows_, RoutePolicy::flow_key(switches_.crossing_of(*event)));
  for (const Event* const event : by_progress[at_exit])
    prefetch_line(&wiring_.home(event->payload.view<Packet>().source));

  const auto settle = [&](const Event* event, const Switches::Hop& hop) {
    prefetch_channel(hop.port, hop.channel);
    if (!links_.gaps_.empty() && event->payload.view<Packet>().tiny) prefetch_bucket(links_.gaps_, hop.port);
    routed.add(0, {event, hop});
  };
  // On a large machine, a choice among outputs waits until their loads have been fetched.
  Groups<const Event*, 1> undecided;
  by_progress.each([&](const Event* event) {
    Candidates& candidates = candidates_[undecided[0].size()];
    const auto put_off = [&] {
      if (!is_large_) return false;
      prefetch_candidates(event->unit, candidates);
      undecided.add(0, event);
      return true;
    };
    switches_.route(
        engine_.set_current(*event), candidates, [&](const Switches::Hop& hop) { settle(event, hop); }, put_off);
  });
  const Candidates* candidates = candidates_.data();
  for (const Event* const event : undecided[0]) {
    const Crossing crossing = switches_.crossing_of(engine_.set_current(*event));
    settle(event, switches_.hop_by(*event, switches_.best_of(crossing, *candidates++)));
  }
}

void FabricBatches::on_switch_arrivals(Events batch) {
  Routed routed;
  route_all(batch, routed);
  enum : std::uint8_t { passes, waits_first, waits_behind };
  Groups<const Arrival*, 3> by_fate;
  for (const Arrival& arrival : routed[0]) {
    const std::size_t waits = links_.output(arrival.hop.port).waiting != 0 ? waits_behind : waits_first;
    by_fate.add(either<std::size_t>(switches_.add_load(*arrival.event, arrival.hop), passes, waits), &arrival);
  }
  for (const Arrival* const arrival : by_fate[waits_behind]) {
    const FairQueue& queue = links_.channel(links_.output(arrival->hop.port), arrival->hop.channel).queue;
    if (queue.first != no_slot) prefetch_ends(queue);
    prefetch(switches_.queues_.inputs_[arrival->event->tie.port()]);
  }
  for (const Arrival* const arrival : by_fate[passes])
    switches_.pass_or_enqueue(engine_.set_current(*arrival->event), arrival->hop, true);
  for (const Arrival* const arrival : by_fate[waits_behind].first(is_large_ ? by_fate[waits_behind].size() : 0))
    prefetch_newest(*arrival);
  for (const std::size_t fate : {waits_first, waits_behind}) {
    for (const Arrival* const arrival : by_fate[fate])
      switches_.pass_or_enqueue(engine_.set_current(*arrival->event), arrival->hop, false);
  }
}

// An output's first channel in turn often lacks credits, so its second is fetched too.
void FabricBatches::prefetch_queues(Events events) const {
  Groups<const VirtualChannel*, 4> found;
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
    for (const VirtualChannel* const channel : found[turn]) prefetch_ends(channel->queue);
  }
  for (const VirtualChannel* const channel : found[1])
    prefetch(links_.output(switches_.queues_.front(channel->queue).input));
}

[[gnu::always_inline]] inline Groups<const Event*, 5> FabricBatches::prepare_outputs(Events events) const {
  constexpr std::size_t nothing_waits = 4;
  if (is_large_) prefetch_queues(events);
  Groups<const Event*, 5> by_way;
  for (const Event* const event : events) {
    const Output& output = links_.output(event->tie.port());
    if (output.waiting == 0) {
      by_way.add(nothing_waits, event);
      continue;
    }
    const Buffered& front = switches_.queues_.front(links_.channel(output, output.first_in_turn(output.waiting)).queue);
    prefetch(links_.output(front.input));
    prefetch(switches_.queues_.inputs_[front.input]);
    prefetch_line(&wiring_.home(front.packet.source));
    by_way.add((output.to_nic ? 2U : 0U) + (front.listed ? 1U : 0U), event);
  }
  return by_way;
}

void FabricBatches::on_switch_credits(Events batch) {
  for (const Event* const event : batch) prefetch_channel(event->tie.port(), event->payload.view<Credit>().channel);
  Groups<const Event*, 2> by_stall;
  const auto accept = [&](const Event* event) { by_stall.add(switches_.accept_credit(*event) ? 1 : 0, event); };
  if (has_feedback_) {
    Groups<const Event*, 2> by_feedback;
    for (const Event* const event : batch) by_feedback.add(event->payload.view<Credit>().has_feedback() ? 1 : 0, event);
    for (const Event* const event : by_feedback[1])
      prefetch_bucket(switches_.policy_.feedback_, pack(event->unit, event->payload.view<Credit>().exit));
    by_feedback.each(accept);
  } else {
    for (const Event* const event : batch) accept(event);
  }
  if (by_stall[1].empty()) return;
  prepare_outputs(by_stall[1]).each([&](const Event* event) {
    switches_.serve(links_.output(event->tie.port()), engine_.set_current(*event).unit);
  });
}

void FabricBatches::on_switch_wakes(Events batch) {
  for (const Event* const event : batch) prefetch(links_.output(event->tie.port()));
  prepare_outputs(batch).each([&](const Event* event) { switches_.on_wake(engine_.set_current(*event)); });
}

void FabricBatches::on_nic_credits(Events batch) {
  for (const Event* const event : batch) prefetch_channel(event->tie.port(), event->payload.view<Credit>().channel);
  Groups<const Event*, 2> by_stall;
  for (const Event* const event : batch) by_stall.add(links_.accept_credit(*event).is_stalled() ? 1 : 0, event);
  if (is_large_) prefetch_nic_wakes(by_stall[1]);
  for (const Event* const event : by_stall[1])
    nics_.serve(wiring_.nic_at(engine_.set_current(*event).tie.port()), links_.output(event->tie.port()));
}

Groups<Slot, 2> FabricBatches::prefetch_nic_wakes(Events batch) const {
  Groups<Slot, 2> ending;
  for (const Event* const event : batch) prefetch_nic(wiring_.nic_at(event->tie.port()));
  std::array<Slot, most_in_batch> found{};
  std::size_t count = 0;
  for (const Event* const event : batch) {
    const NicId id = wiring_.nic_at(event->tie.port());
    const Output& output = links_.output(event->tie.port());
    if (const Slot departing = nics_.nics_[id].departing; departing != no_slot) ending.add(0, departing);
    // The channel after the injection queues is that of control packets.
    if (output.waiting == 0 || output.first_in_turn(output.waiting) >= nics_.queues_) continue;
    const auto& turns = nics_.turns_of(id, output.first_in_turn(output.waiting));
    prefetch(nics_.flows_[found[count++] = turns.front()]);
    prefetch(nics_.flows_[turns.back()]);
  }
  for (Slot& slot : std::span(found).first(count)) prefetch(nics_.waiting_[slot = nics_.flows_[slot].messages.front()]);
  for (const Slot slot : std::span(found).first(count)) {
    const Injection& injection = nics_.waiting_[slot].injection;
    const Packet& header = injection.header;
    if (control_ != nullptr) prefetch_bucket(control_->pairs_, pack(header.source, header.destination));
    if (injection.bytes > nics_.packet_.payload * nics_.trains_.length()) continue;
    prefetch_bucket(nics_.flow_of_, Nics::flow_key(injection));
    if (injection.handle != no_slot) ending.add(1, injection.handle);
  }
  return ending;
}

void FabricBatches::prefetch_injection(NicId from, NicId to) const {
  prefetch_nic(from);
  prefetch_bucket(nics_.flow_of_, Nics::flow_key(from, to, Nics::Lane::ordered));
  prefetch_bucket(links_.gaps_, wiring_.port_of_nic(from));
  if (control_ != nullptr) prefetch_bucket(control_->pairs_, pack(from, to));
}

void FabricBatches::prefetch_windows(Events acknowledgements) const {
  for (const Event* const event : acknowledgements) {
    const auto& ack = event->payload.view<EndpointControl::Acknowledgement>();
    prefetch_bucket(control_->pairs_, pack(ack.from, ack.to));
  }
  // A pair that was refused is about to send again.
  Groups<std::uint64_t, 1> refused;
  for (const Event* const event : is_large_ ? acknowledgements : Events()) {
    const auto& ack = event->payload.view<EndpointControl::Acknowledgement>();
    if (!control_->pairs_.at(pack(ack.from, ack.to)).refused) continue;
    prefetch_nic(ack.from);
    prefetch_bucket(nics_.flow_of_, Nics::flow_key(ack.from, ack.to, Nics::Lane::ordered));
    refused.add(0, Nics::flow_key(ack.from, ack.to, Nics::Lane::bulk));
    prefetch_bucket(nics_.flow_of_, refused[0].back());
  }
  Groups<Slot, 1> flows;
  for (const std::uint64_t key : refused[0]) {
    const auto found = nics_.flow_of_.find(key);
    if (found == nics_.flow_of_.end()) continue;
    flows.add(0, found->second);
    prefetch(nics_.flows_[found->second]);
  }
  for (const Slot flow : flows[0]) prefetch(nics_.waiting_[nics_.flows_[flow].messages.front()]);
}

void SyntheticTraffic::on_turns(Events batch) {
  Groups<const Event*, 2> by_idleness;
  for (const Event* const event : batch) {
    const NicId nic = engine_.set_current(*event).tie.port();
    prefetch(sources_[nic]);
    prefetch(counts_.from[nic]);
    prefetch(nics_.first_channel(nic));
    by_idleness.add(nics_.is_idle(nic) ? 1 : 0, event);
  }
  Groups<const Event*, 2> by_success;
  by_idleness.each(
      [&](const Event* event) { by_success.add(make_packet(engine_.set_current(*event)) ? 1 : 0, event); });
  for (const Event* const event : by_success[1]) draw_next(event->tie.port());
  for (const Event* const event : by_success[1])
    schedule(engine_.set_current(*event).tie.port(), event->unit, event->time);
}

}  // namespace fabrisim
