#include "models/fabric/nics.hpp"

#include <bit>

namespace fabrisim {

Nics::Nics(const Context& context, Links& links, Trains& trains, EndpointControl* control, std::uint64_t seed)
    : wiring_(context.wiring),
      packet_(context.machine.packet),
      routing_(*context.machine.routing),
      adapts_(routing_.traits().adapts),
      ordered_(context.machine.steering.ordered),
      queues_(context.machine.nic.injection_queues),
      control_(control),
      engine_(context.engine),
      observers_(context.observers),
      links_(links),
      trains_(trains),
      slipped_(engine_.add_handler<&Nics::on_slipped>(this)),
      due_(engine_.add_handler<&Nics::on_due>(this)),
      nics_(context.by_nic<Nic>()),
      turns_(context.by_nic<Chain<Flow>>(queues_)),
      control_packets_(context.by_nic<Chain<Waiting>>(context.machine.has_control_packets() ? 1 : 0)) {
  events_ = {engine_.add_handler<&Nics::on_credit>(this), engine_.add_handler<&Nics::on_wake>(this),
             engine_.add_handler<&Nics::on_arrival>(this)};
  links.deliver_to_nics(events_);
  const auto reopen = [this](NicId from, NicId to) { on_reopening(from, to); };
  if (control != nullptr) control->on_reopening(reopen);
  if (context.machine.has_control_packets() || context.machine.steering.entropies > 0) {
    senders_.emplace(context, seed, Senders::Nic{reopen, [this](const Packet& packet) { resend(packet); }});
    receivers_.emplace(context, [this](const Packet& packet) { send_control(packet); });
  }
  nics_.each([&](NicId nic) { nics_[nic].unit = context.unit_of_nic(nic); });
}

Time Nics::time_to_send(NicId nic, Bytes message) const {
  const Output& output = links_.output(wiring_.port_of_nic(nic));
  const std::int64_t full_ones = packet_.packets_in(message) - 1;
  return links_.wire_time(output, packet_.full()) * full_ones +
         links_.wire_time(output, packet_.on_wire(message - packet_.payload * full_ones));
}

std::uint8_t Nics::queue_for(const Packet& header) {
  if (queues_ == 1) return 0;
  const SwitchId here = wiring_.switch_of(header.source);
  const SwitchId target = wiring_.switch_of(header.destination);
  if (here == target) return 0;
  const Packet probe{.source = header.source, .destination = header.destination, .hops = 1, .odd = header.odd};
  Random unused(0, for_routing, 0);
  candidates_.clear();
  routing_.list({probe, here, target, unused}, candidates_);
  return static_cast<std::uint8_t>(candidates_.front().port % queues_);
}

bool Nics::is_early(const Injection& injection) {
  const Packet& header = injection.header;
  if (header.opens_message) return false;
  const Time due = due_at_.at(flow_key(injection));
  if (due <= engine_.now()) return false;
  engine_.post(due, nics_[header.source].unit, Tie(due_, header.source, header.destination));
  return true;
}

bool Nics::admit(const Injection& injection, Bytes size) {
  const Packet& header = injection.header;
  if (!header.is_data()) return true;
  return (!senders_ || senders_->admit(header.source, header.destination)) &&
         (control_ == nullptr || control_->admit(header.source, header.destination, links_.room_for(size)));
}

void Nics::inject(Injection&& injection) {
  const NicId id = injection.header.source;
  Output& output = links_.output(wiring_.port_of_nic(id));
  Packet& header = injection.header;
  header.opens_message = true;
  header.adaptive = header.adaptive && adapts_ && (injection.bulk || ordered_ != SteeringSpec::Ordered::fixed);
  header.per_flow = header.adaptive && !injection.bulk && ordered_ == SteeringSpec::Ordered::per_flow;
  const std::uint8_t queue = queue_for(header);
  if (senders_ && header.is_data()) senders_->expect(id, header.destination, packet_.all_on_wire(injection.bytes));
  if (is_idle(id)) {
    const Bytes size = next_size(injection);
    if (links_.has_room(output, queue, size) && admit(injection, size) &&
        send_packet(nics_[id], output, injection, size, queue))
      return;
  }
  if (output.carries_trains && header.tiny && trains_.are_enabled() && !flow_of_.contains(flow_key(injection))) {
    slip(id, output, injection, queue);
    return;
  }
  enqueue(id, output, injection, queue);
}

void Nics::enqueue(NicId id, Output& output, const Injection& injection, std::uint8_t queue) {
  const auto [found, fresh] = flow_of_.try_emplace(flow_key(injection));
  if (fresh) {
    found.value() = flows_.add({{}, queue});
    give_turn(id, output, found->second);
  }
  flows_[found->second].messages.push(waiting_, waiting_.emplace(injection));
  ++nics_[id].backlog;
  if (observers_.any())
    observers_.notify<&PacketObserver::on_enqueue>(links_.port_of(output), packet_.all_on_wire(injection.bytes));
  serve(id, output);
}

void Nics::resend(const Packet& packet) {
  const Bytes data = std::min(packet_.payload, size_of(packet) - packet_.overhead);
  senders_.value().expect(packet.source, packet.destination, size_of(packet));
  enqueue(packet.source, links_.output(wiring_.port_of_nic(packet.source)), {.header = packet, .bytes = data},
          queue_for(packet));
}

// Control packets have the channel after the injection queues.
void Nics::send_control(const Packet& packet) {
  open(packet.source);
  Output& output = links_.output(wiring_.port_of_nic(packet.source));
  control_packets_[packet.source].push(waiting_, waiting_.emplace(Injection{.header = packet, .bytes = {}}));
  output.waiting |= 1U << queues_;
  serve(packet.source, output);
}

void Nics::serve_control(NicId id, Output& output) {
  const Bytes size = std::min(control_packet, packet_.full());
  if (output.busy_until > engine_.now() || !links_.has_room(output, queues_, size)) return;
  Chain<Waiting>& packets = control_packets_[id];
  output.load += size;
  links_.transmit(output, waiting_.take(packets.pop(waiting_)).injection.header, size,
                  static_cast<std::uint8_t>(queues_), Time());
  if (packets.empty()) output.waiting &= ~(1U << queues_);
}

void Nics::give_turn(NicId nic, Output& output, Slot flow) {
  turns_of(nic, flows_[flow].queue).push(flows_, flow);
  output.waiting |= 1U << flows_[flow].queue;
}

void Nics::on_reopening(NicId from, NicId to) {
  Output& output = links_.output(wiring_.port_of_nic(from));
  for (const Lane lane : {Lane::resent, Lane::ordered, Lane::bulk}) {
    if (lane == Lane::resent && !senders_) continue;
    const auto found = flow_of_.find(flow_key(from, to, lane));
    if (found != flow_of_.end() && std::exchange(flows_[found->second].held, false))
      give_turn(from, output, found->second);
  }
  serve(from, output);
}

void Nics::on_credit(const Event& event) { serve(wiring_.nic_at(event.tie.port()), links_.accept_credit(event)); }

void Nics::on_wake(const Event& event) {
  Output& output = links_.output(event.tie.port());
  const NicId id = wiring_.nic_at(event.tie.port());
  output.wake_pending = false;
  const Slot departed = std::exchange(nics_[id].departing, no_slot);
  serve(id, output);
  if (departed != no_slot) departure_(departed);
}

void Nics::on_arrival(const Event& event) {
  const auto& packet = event.payload.view<Packet>();
  observers_.notify<&PacketObserver::on_receive>(packet);
  if (packet.has_transport) {
    packet.transport().kind > TransportHeader::Kind::trimmed ? senders_.value().on_answer(packet)
                                                             : receivers_.value().on_packet(packet);
    if (!packet.is_data()) return;
  }
  (packet.datagram ? datagram_receiver_ : message_receiver_)(packet);
}

void Nics::serve(NicId id, Output& output) {
  if (!output.is_stalled()) return;
  const std::uint32_t control = queues_ < 32 ? output.waiting & 1U << queues_ : 0;
  if (control != 0) serve_control(id, output);
  const std::uint8_t next = output.next_channel;
  for (std::uint32_t turns = std::rotr(output.waiting & ~control, next);
       turns != 0 && output.busy_until <= engine_.now(); turns &= turns - 1) {
    const auto queue = static_cast<std::uint8_t>((std::countr_zero(turns) + next) % 32);
    if (serve_queue(id, output, queue)) output.next_channel = static_cast<std::uint8_t>(queue + 1);
    if (turns_of(id, queue).empty()) output.waiting &= ~(1U << queue);
  }
  links_.await_turn(output, nics_[id].unit, events_.wake);
}

bool Nics::serve_queue(NicId id, Output& output, std::uint8_t queue) {
  for (Chain<Flow>& turns = turns_of(id, queue); !turns.empty();) {
    Flow& flow = flows_[turns.front()];
    Injection& injection = waiting_[flow.messages.front()].injection;
    const Bytes size = next_size(injection);
    if (!links_.has_room(output, queue, size)) return false;
    const Slot turn = turns.pop(flows_);
    const bool waits = injection.pace != 0 && is_early(injection);
    flow.held = waits || !admit(injection, size);
    if (flow.held) {
      if (!waits) trains_.on_refusal();
      continue;
    }
    observers_.notify<&PacketObserver::on_dequeue>(links_.port_of(output), size);
    const std::uint64_t key = flow_key(injection);
    if (send_packet(nics_[id], output, injection, size, queue)) {
      waiting_.remove(flow.messages.pop(waiting_));
      --nics_[id].backlog;
    }
    if (flow.messages.empty()) {
      flow_of_.erase(key);
      flows_.remove(turn);
    } else {
      turns.push(flows_, turn);
    }
    return true;
  }
  return false;
}

[[gnu::always_inline]] inline bool Nics::count_sent(Nic& nic, const Output& output, Injection& injection, Packet& sent,
                                                    Time end) {
  Packet& header = injection.header;
  const std::int64_t packets = links_.packets_in(size_of(sent));
  if (senders_ && header.is_data()) senders_->stamp(header, sent);
  nic.worked += links_.wire_time(output, size_of(sent));
  ++transmissions_;
  packets_ += header.cross_traffic ? 0 : packets;
  adaptive_packets_ += header.adaptive && !header.cross_traffic ? packets : 0;
  header.opens_message = false;
  header.odd = !header.odd;
  injection.bytes -= std::min(injection.bytes, packet_.payload * packets);
  if (!injection.bytes.zero()) return false;
  sent.closes_message = true;
  if (injection.handle != no_slot) last_packet_(injection.handle, end);
  return true;
}

[[gnu::always_inline]] inline bool Nics::send_packet(Nic& nic, Output& output, Injection& injection, Bytes size,
                                                     std::uint8_t queue) {
  output.load += links_.room_for(size);
  if (injection.pace != 0) [[unlikely]] {
    // It makes up for a wait behind other flows, but for no more than one turn.
    const Time interval = links_.wire_time(output, size) * 12 / injection.pace;
    Time& due = due_at_[flow_key(injection)];
    due = (injection.header.opens_message ? engine_.now() : std::max(due, engine_.now() - interval)) + interval;
  }
  Packet& sent = links_.transmit(output, injection.header, size, queue, Time());
  if (!count_sent(nic, output, injection, sent, output.busy_until)) return false;
  if (!injection.awaited) return true;
  nic.departing = injection.handle;
  links_.wake_when_free(output, nic.unit, events_.wake);
  return true;
}

void Nics::slip(NicId id, Output& output, Injection& injection, std::uint8_t queue) {
  // Flows take turns, so each packet waits for one of every other.
  const double ahead = std::max<double>(nics_[id].backlog, 1);
  for (double turn = ahead - 0.5;; turn += ahead + 1) {
    const Bytes size = next_size(injection);
    if (control_ != nullptr) control_->force(id, injection.header.destination, size);
    output.load += size;
    const Links::Passage gap = links_.make_gap(trains_, output, size, turn, Time());
    if (!count_sent(nics_[id], output, injection, links_.slip(output, injection.header, size, queue, gap), gap.tail))
      continue;
    if (injection.awaited)
      engine_.post(gap.tail, nics_[id].unit, Tie(slipped_, id, ++output.sequence)).payload.put(injection.handle);
    return;
  }
}

}  // namespace fabrisim
