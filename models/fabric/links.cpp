#include "models/fabric/links.hpp"
#include "models/fabric/trains.hpp"

#include <cmath>

namespace fabrisim {

Links::Links(Context& context, const Sharing& sharing)
    : engine_(context.engine),
      observers_(context.observers),
      buffer_(context.machine.switches.buffer),
      full_packet_(context.machine.packet.full()),
      most_room_(full_packet_ * Trains::room_of(context.machine)),
      channels_in_class_(context.machine.routing->traits().channels),
      first_nic_port_(context.wiring.port_of_nic(0)),
      channels_at_switch_(channels_in_class_ * (sharing.classes ? 2 : 1)),
      channels_at_nic_(context.machine.nic.injection_queues),
      outputs_(context.by_port<Output>()),
      channels_(engine_, first_channel(context.wiring.ports()),
                [&](std::uint32_t id) { return context.wiring.unit_at(port_of_channel(std::max(id, 1U))); }),
      cross_traffic_bytes_(context.by_port<Bytes>(sharing.neighbours)) {
  const Machine& machine = context.machine;
  for (const LinkSpec& link : machine.links) {
    const double round_trip = link.bytes_in_round_trip(machine.switches.latency);
    timings_.push_back({1e12 / link.bandwidth.bytes_per_s,
                        link.latency,
                        Bytes(std::llround(std::min(round_trip, buffer_.real()))),
                        {link.latency + machine.switches.latency, link.latency + machine.nic.latency * 2}});
  }
  const std::uint32_t bubble = machine.routing->traits().bubble ? 3U | 3U << channels_in_class_ : 0;
  const bool uses_feedback = machine.routing->traits().uses_feedback;
  const Wiring& wiring = machine.wiring();
  outputs_.each([&](PortId port) {
    if (wiring.peer(port) == no_port) return;
    Output& output = outputs_[port];
    output.peer = wiring.peer(port);
    output.peer_unit = wiring.unit_at(output.peer);
    output.to_nic = wiring.is_nic(output.peer);
    output.link_class = machine.class_at(port);
    output.first_channel = first_channel(port);
    output.sends_feedback = uses_feedback && wiring.joins_switches(port) && machine.routing->watches(port);
    output.bubble_channels = wiring.joins_switches(port) ? bubble : 0;
  });
  channels_.each([&](std::uint32_t id) { channels_[id].credits = static_cast<std::int32_t>(buffer_.count()); });
}

Links::Passage Links::make_gap(Output& output, Bytes size, double packets_ahead, Time tail_here) {
  const Time now = engine_.now();
  const Time wire = wire_time(output, size);
  Time& next = next_gap_[port_of(output)];
  const Time head = std::max(next, now + Time(std::llround(wire_time(output, full_packet_).real() * packets_ahead)));
  next = head + wire;
  output.busy_until = std::max(output.busy_until, now) + wire;
  return {head, std::max(head + wire, tail_here)};
}

Packet& Links::slip(Output& output, const Packet& packet, Bytes size, std::uint8_t index, Passage gap) {
  const bool overdrawn = packet.overdrawn || !has_room(output, index, size);
  Packet& sent = put_on_wire(output, packet, size, index, gap, engine_.now() + wire_time(output, size));
  sent.overdrawn = overdrawn;
  return sent;
}

PortId Links::port_of_channel(std::uint32_t id) const {
  const std::uint32_t first_of_nics = first_channel(first_nic_port_);
  return id < first_of_nics ? (id - 1) / channels_at_switch_
                            : first_nic_port_ + (id - first_of_nics) / channels_at_nic_;
}

Bytes Links::most_in_flight() const {
  Bytes most;
  for (const Timing& timing : timings_) most = std::max(most, timing.in_flight);
  return most;
}

bool Links::at_rest() const {
  bool idle = true;
  outputs_.each([&](PortId port) { idle = idle && outputs_[port].load.zero() && outputs_[port].waiting == 0; });
  channels_.each([&](std::uint32_t id) {
    const VirtualChannel& channel = channels_[id];
    idle = idle && channel.credits == buffer_.count() && channel.queued.zero() && channel.queue.first == no_slot;
  });
  return idle;
}

void Links::count_into(NetworkCounters& counters) const {
  counters.link_bytes.resize(outputs_.size());
  counters.neighbours_link_bytes.resize(cross_traffic_bytes_.size());
  outputs_.each([&](PortId port) { counters.link_bytes[port] = outputs_[port].carried; });
  cross_traffic_bytes_.each([&](PortId port) {
    counters.link_bytes[port] -= counters.neighbours_link_bytes[port] = cross_traffic_bytes_[port];
  });
}

}  // namespace fabrisim
