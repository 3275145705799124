#include "models/fabric/nics.hpp"

#include <bit>

namespace fabrisim {

Nics::Nics(const Context& context, Links& links, Trains& trains, CongestionControl* control)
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
      nics_(context.by_nic<Nic>()),
      turns_(context.by_nic<Chain<Flow>>(queues_)) {
  events_ = {engine_.add_handler<&Nics::on_credit>(this), engine_.add_handler<&Nics::on_wake>(this),
             engine_.add_handler<&Nics::on_arrival>(this)};
  links.deliver_to_nics(events_);
  if (control != nullptr) control->on_reopening([this](NicId from, NicId to) { on_reopening(from, to); });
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

bool Nics::admit(const Injection& injection, Bytes size) {
  return control_ == nullptr ||
         control_->admit(injection.header.source, injection.header.destination, links_.room_for(size));
}

void Nics::inject(Injection&& injection) {
  const NicId id = injection.header.source;
  Output& output = links_.output(wiring_.port_of_nic(id));
  Packet& header = injection.header;
  header.opens_message = true;
  header.adaptive = header.adaptive && adapts_ && (injection.bulk || ordered_ != SteeringSpec::Ordered::fixed);
  header.per_flow = header.adaptive && !injection.bulk && ordered_ == SteeringSpec::Ordered::per_flow;
  const std::uint8_t queue = queue_for(header);
  if (is_idle(id)) {
    const Bytes size = next_size(injection);
    if (links_.has_room(output, queue, size) && admit(injection, size) &&
        send_packet(nics_[id], output, injection, size, queue))
      return;
  }
  if (output.carries_trains && header.tiny && trains_.are_enabled() &&
      !flow_of_.contains(flow_key(id, header.destination, injection.bulk))) {
    slip(id, output, injection, queue);
    return;
  }
  const auto [found, fresh] = flow_of_.try_emplace(flow_key(id, header.destination, injection.bulk));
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

void Nics::give_turn(NicId nic, Output& output, Slot flow) {
  turns_of(nic, flows_[flow].queue).push(flows_, flow);
  output.waiting |= 1U << flows_[flow].queue;
}

void Nics::on_reopening(NicId from, NicId to) {
  Output& output = links_.output(wiring_.port_of_nic(from));
  for (const bool bulk : {false, true}) {
    const auto found = flow_of_.find(flow_key(from, to, bulk));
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
  (packet.datagram ? datagram_receiver_ : message_receiver_)(packet);
}

void Nics::serve(NicId id, Output& output) {
  if (!output.is_stalled()) return;
  const std::uint8_t next = output.next_channel;
  for (std::uint32_t turns = std::rotr(output.waiting, next); turns != 0 && output.busy_until <= engine_.now();
       turns &= turns - 1) {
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
    flow.held = !admit(injection, size);
    if (flow.held) {
      trains_.on_refusal();
      continue;
    }
    observers_.notify<&PacketObserver::on_dequeue>(links_.port_of(output), size);
    if (send_packet(nics_[id], output, injection, size, queue)) {
      waiting_.remove(flow.messages.pop(waiting_));
      --nics_[id].backlog;
    }
    if (flow.messages.empty()) {
      flow_of_.erase(flow_key(id, injection.header.destination, injection.bulk));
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
