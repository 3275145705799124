#include "models/node/nics.hpp"

#include <bit>

namespace fabrisim {
namespace {

std::uint64_t flow_key(NicId from, NicId to, bool bulk) { return pack(from, 2 * to + (bulk ? 1 : 0)); }

}  // namespace

Nics::Nics(const Machine& machine, Engine& engine, Links& links, CongestionControl* control)
    : wiring_(machine.wiring()),
      packet_(machine.packet),
      routing_(*machine.routing),
      adapts_(routing_.traits().adapts),
      ordered_(machine.steering.ordered),
      queues_(machine.nic.injection_queues),
      control_(control),
      engine_(engine),
      links_(links),
      nics_(wiring_.nics()),
      turns_(nics_.size() * queues_) {
  const LinkEvents events{engine.add_handler<&Nics::on_credit>(this), engine.add_handler<&Nics::on_wake>(this),
                          engine.add_handler<&Nics::on_arrival>(this)};
  wake_ = events.wake;
  links.deliver_to_nics(events);
  if (control != nullptr) control->on_reopening([this](NicId from, NicId to) { on_reopening(from, to); });
  for (NicId nic = 0; nic < nics_.size(); ++nic) nics_[nic].unit = wiring_.unit_of_node(wiring_.node_of(nic));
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

void Nics::inject(const Injection& injection) {
  const NicId id = injection.header.source;
  Output& output = links_.output(wiring_.port_of_nic(id));
  Waiting message{injection};
  Packet& header = message.injection.header;
  header.opens_message = true;
  header.odd = std::popcount(header.message) % 2 == 1;  // unlike the last bit, this is even-handed at any stride
  header.adaptive = header.adaptive && adapts_ && (injection.bulk || ordered_ != SteeringSpec::Ordered::fixed);
  header.per_flow = header.adaptive && !injection.bulk && ordered_ == SteeringSpec::Ordered::per_flow;
  header.channel = queue_for(header);
  const bool idle = nics_[id].backlog == 0 && !output.wake_pending && output.busy_until <= engine_.now();
  if (idle && links_.has_room(output, header.channel, next_size(injection)) && admit(injection) &&
      send_packet(nics_[id], output, message.injection)) {
    return;
  }
  const auto [found, fresh] = flow_of_.try_emplace(flow_key(id, header.destination, injection.bulk));
  if (fresh) {
    found.value() = flows_.add({{}, header.channel});
    give_turn(id, output, found->second);
  }
  flows_[found->second].messages.push(waiting_, waiting_.add(message));
  ++nics_[id].backlog;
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
  const Callback departed = std::exchange(nics_[id].departed, {});
  serve(id, output);
  departed();
}

void Nics::on_arrival(const Event& event) {
  const auto packet = event.payload.as<Packet>();
  (packet.datagram ? datagram_receiver_ : message_receiver_)(packet);
}

void Nics::serve(NicId id, Output& output) {
  if (output.waiting == 0 || output.wake_pending) return;
  const std::uint8_t next = output.next_channel;
  for (std::uint32_t turns = std::rotr(output.waiting, next); turns != 0 && output.busy_until <= engine_.now();
       turns &= turns - 1) {
    const auto queue = static_cast<std::uint8_t>((std::countr_zero(turns) + next) % 32);
    if (serve_queue(id, output, queue)) output.next_channel = static_cast<std::uint8_t>(queue + 1);
    if (turns_of(id, queue).empty()) output.waiting &= ~(1U << queue);
  }
  if (output.waiting != 0 && output.busy_until > engine_.now()) links_.wake_when_free(output, nics_[id].unit, wake_);
}

bool Nics::serve_queue(NicId id, Output& output, std::uint8_t queue) {
  for (Chain<Flow>& turns = turns_of(id, queue); !turns.empty();) {
    Flow& flow = flows_[turns.front()];
    Injection& injection = waiting_[flow.messages.front()].injection;
    if (!links_.has_room(output, queue, next_size(injection))) return false;
    const Slot turn = turns.pop(flows_);
    flow.held = !admit(injection);
    if (flow.held) continue;
    injection.header.channel = queue;
    if (send_packet(nics_[id], output, injection)) {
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

bool Nics::send_packet(Nic& nic, Output& output, Injection& injection) {
  Packet& header = injection.header;
  header.wire_bytes = static_cast<std::uint32_t>(next_size(injection).count());
  output.load += size_of(header);
  links_.transmit(output, header, Time());
  packets_ += header.foreign ? 0 : 1;
  adaptive_packets_ += header.adaptive && !header.foreign ? 1 : 0;
  header.opens_message = false;
  header.odd = !header.odd;
  injection.bytes -= std::min(injection.bytes, packet_.payload);
  if (!injection.bytes.zero()) return false;
  nic.departed = injection.departed;
  if (nic.departed) links_.wake_when_free(output, nic.unit, wake_);
  return true;
}

}  // namespace fabrisim
