#include "models/node/nics.hpp"

namespace fabrisim {
namespace {

std::uint64_t flow_key(const Injection& injection) {
  return pack(injection.header.source, 2 * injection.header.destination + (injection.bulk ? 1 : 0));
}

}  // namespace

Nics::Nics(const Machine& machine, Engine& engine, Links& links)
    : wiring_(machine.wiring()),
      packet_(machine.packet),
      adapts_(machine.routing->adapts()),
      engine_(engine),
      links_(links),
      nics_(wiring_.nics()) {
  const LinkEvents events{engine.add_handler<&Nics::on_credit>(this), engine.add_handler<&Nics::on_wake>(this),
                          engine.add_handler<&Nics::on_arrival>(this)};
  wake_ = events.wake;
  links.deliver_to_nics(events);
  for (NicId nic = 0; nic < nics_.size(); ++nic) nics_[nic].unit = wiring_.unit_of_node(wiring_.node_of(nic));
}

void Nics::inject(const Injection& injection) {
  Nic& nic = nics_[injection.header.source];
  Output& output = links_.output(wiring_.port_of_nic(injection.header.source));
  Waiting message{injection};
  message.injection.header.opens_message = true;
  message.injection.header.adaptive = injection.header.adaptive && adapts_;
  const bool idle = nic.turns.empty() && !output.wake_pending && output.busy_until <= engine_.now();
  if (idle && has_credit_for(output, injection) && send_packet(nic, output, message.injection)) return;

  const auto [found, fresh] = flow_of_.try_emplace(flow_key(injection));
  if (fresh) {
    found.value() = flows_.add({});
    nic.turns.push(flows_, found->second);
  }
  flows_[found->second].messages.push(waiting_, waiting_.add(message));
  ++nic.backlog;
  serve(nic, output);
}

void Nics::on_credit(const Event& event) {
  Output& output = links_.accept_credit(event);
  if (!output.wake_pending) serve(nics_[wiring_.nic_at(event.tie.port())], output);
}

void Nics::on_wake(const Event& event) {
  Output& output = links_.output(event.tie.port());
  Nic& nic = nics_[wiring_.nic_at(event.tie.port())];
  output.wake_pending = false;
  const Callback departed = std::exchange(nic.departed, {});
  serve(nic, output);
  departed();
}

void Nics::on_arrival(const Event& event) {
  const auto packet = event.payload.as<Packet>();
  (packet.datagram ? datagram_receiver_ : message_receiver_)(packet);
}

void Nics::serve(Nic& nic, Output& output) {
  if (nic.turns.empty() || output.wake_pending) return;
  if (output.busy_until <= engine_.now()) {
    Flow& flow = flows_[nic.turns.front()];
    Injection& injection = waiting_[flow.messages.front()].injection;
    if (!has_credit_for(output, injection)) return;
    const Slot turn = nic.turns.pop(flows_);
    if (send_packet(nic, output, injection)) {
      waiting_.remove(flow.messages.pop(waiting_));
      --nic.backlog;
    }
    if (flow.messages.empty()) {
      flow_of_.erase(flow_key(injection));
      flows_.remove(turn);
    } else {
      nic.turns.push(flows_, turn);
    }
  }
  if (!nic.turns.empty()) links_.wake_when_free(output, nic.unit, wake_);
}

bool Nics::has_credit_for(const Output& output, const Injection& injection) const {
  return links_.channel(output, 0).has_credit_for(std::min(injection.bytes, packet_.payload) + packet_.overhead);
}

bool Nics::send_packet(Nic& nic, Output& output, Injection& injection) {
  const Bytes data = std::min(injection.bytes, packet_.payload);
  Packet& header = injection.header;
  header.wire_bytes = static_cast<std::uint32_t>((data + packet_.overhead).count());
  output.load += size_of(header);
  links_.transmit(output, header, Time());
  ++packets_;
  adaptive_packets_ += header.adaptive ? 1 : 0;
  header.opens_message = false;
  injection.bytes -= data;
  if (!injection.bytes.zero()) return false;
  nic.departed = injection.departed;
  if (nic.departed) links_.wake_when_free(output, nic.unit, wake_);
  return true;
}

}  // namespace fabrisim
