#include "models/fabric/nics.hpp"

#include <bit>

namespace fabrisim {

Nics::Nics(const Context& context, Links& links, CongestionControl* control)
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

bool Nics::admit(const Injection& injection) {
  return control_ == nullptr ||
         control_->admit(injection.header.source, injection.header.destination, next_size(injection));
}

void Nics::inject(Injection&& injection) {
  const NicId id = injection.header.source;
  Output& output = links_.output(wiring_.port_of_nic(id));
  Packet& header = injection.header;
  header.opens_message = true;
  header.adaptive = header.adaptive && adapts_ && (injection.bulk || ordered_ != SteeringSpec::Ordered::fixed);
  header.per_flow = header.adaptive && !injection.bulk && ordered_ == SteeringSpec::Ordered::per_flow;
  const std::uint8_t queue = queue_for(header);
  if (is_idle(id) && links_.has_room(output, queue, next_size(injection)) && admit(injection) &&
      send_packet(nics_[id], output, injection, queue)) {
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
    if (!links_.has_room(output, queue, next_size(injection))) return false;
    const Slot turn = turns.pop(flows_);
    flow.held = !admit(injection);
    if (flow.held) continue;
    observers_.notify<&PacketObserver::on_dequeue>(links_.port_of(output), next_size(injection));
    if (send_packet(nics_[id], output, injection, queue)) {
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

[[gnu::always_inline]] inline bool Nics::send_packet(Nic& nic, Output& output, Injection& injection,
                                                     std::uint8_t queue) {
  Packet& header = injection.header;
  const Bytes size = next_size(injection);
  output.load += size;
  Packet& sent = links_.transmit(output, header, size, queue, Time());
  nic.worked += output.busy_until - engine_.now();
  packets_ += header.cross_traffic ? 0 : 1;
  adaptive_packets_ += header.adaptive && !header.cross_traffic ? 1 : 0;
  header.opens_message = false;
  header.odd = !header.odd;
  injection.bytes -= std::min(injection.bytes, packet_.payload);
  if (!injection.bytes.zero()) return false;
  sent.closes_message = true;
  if (injection.handle != no_slot) last_packet_(injection.handle, output.busy_until);
  if (!injection.awaited) return true;
  nic.departing = injection.handle;
  links_.wake_when_free(output, nic.unit, events_.wake);
  return true;
}

}  // namespace fabrisim
