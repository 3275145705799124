#include "models/transport/bypass.hpp"
#include "models/transport/whole_route.hpp"

namespace fabrisim {

Bypass::Bypass(const Context& context, std::function<void(const Packet&)> receiver)
    : context_(context),
      receiver_(std::move(receiver)),
      arrival_(context.engine.add_handler<&Bypass::on_arrival>(this)),
      routes_(context.wiring, *context.machine.routing) {}

Time Bypass::latency_of(const Message& message) {
  return idle_flight(context_.machine, routes_.find(message.from, message.to), message.bytes).latency;
}

Time Bypass::send(Packet header, const Message& message, std::uint32_t number) {
  const Machine& machine = context_.machine;
  const std::vector<PortId>& links = routes_.find(header.source, header.destination);
  const Bytes on_wire = machine.packet.all_on_wire(message.bytes);
  const auto [latency, slowest] = idle_flight(machine, links, message.bytes);
  header.hops = static_cast<std::uint16_t>(links.size() - 1);
  header.wire_bytes = static_cast<std::uint32_t>(on_wire.count());
  header.tail_lag = static_cast<std::uint32_t>((on_wire / slowest).count());
  header.distance = static_cast<float>(latency.count());
  header.opens_message = true;
  if (message.role != MessageRole::notice) count_message(counters_, context_, links, message.bytes);
  const Time now = context_.engine.now();
  context_.engine
      .post(now + latency + on_wire / slowest, context_.unit_of_nic(header.destination),
            Tie(arrival_, header.source, number))
      .payload.emplace(header);
  return now + on_wire / machine.link_at(links.front()).bandwidth;
}

}  // namespace fabrisim
