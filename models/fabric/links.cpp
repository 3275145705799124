#include "models/fabric/links.hpp"

#include <cmath>

namespace fabrisim {
namespace {

/// In packets' times. A burst of handshakes takes far less than a quarter of it.
constexpr std::int64_t crowding_period = 1024;

}  // namespace

Links::Links(Context& context, const Sharing& sharing)
    : machine_(context.machine),
      engine_(context.engine),
      observers_(context.observers),
      buffer_(context.machine.switches.buffer),
      full_packet_(context.machine.packet.full()),
      most_room_(full_packet_ * Trains::room_of(context.machine)),
      channels_in_class_(context.machine.routing->traits().channels),
      first_nic_port_(context.wiring.port_of_nic(0)),
      first_control_channel_(channels_in_class_ * (sharing.classes ? 2 : 1)),
      has_credits_(context.machine.has_credits()),
      stores_(context.machine.switches.stores),
      channels_at_switch_(first_control_channel_ + (context.machine.has_control_packets() ? channels_in_class_ : 0)),
      channels_at_nic_(context.machine.nic.injection_queues + (context.machine.has_control_packets() ? 1 : 0)),
      is_open_(context.wiring.units()),
      outputs_(engine_, context.wiring.ports()),
      channels_(engine_, first_channel(context.wiring.ports())),
      cross_traffic_bytes_(context.by_port<Bytes>(sharing.neighbours)) {
  const Machine& machine = context.machine;
  if (std::max(channels_at_switch_, channels_at_nic_) > 32)
    throw InputError(
        "the routing, the traffic classes and the control packets need more than the limit of 32 virtual channels");
  for (const LinkSpec& link : machine.links) {
    const double round_trip = has_credits_ ? link.bytes_in_round_trip(machine.switches.latency) : 0;
    timings_.push_back({1e12 / link.bandwidth.bytes_per_s,
                        link.latency,
                        Bytes(std::llround(std::min(round_trip, buffer_.real()))),
                        {link.latency + machine.switches.latency, link.latency + machine.nic.latency * 2}});
  }
}

void Links::set_up(UnitId unit) {
  is_open_[unit] = 1;
  const RoutingTraits traits = machine_.routing->traits();
  const Wiring& wiring = machine_.wiring();
  const auto [first, end] = wiring.ports_of_unit(unit);
  for (PortId port = first; port < end; ++port) {
    Output& output = outputs_.construct(port);
    if (wiring.peer(port) == no_port) continue;
    output.peer = wiring.peer(port);
    output.peer_unit = wiring.unit_at(output.peer);
    output.to_nic = wiring.is_nic(output.peer);
    output.link_class = machine_.class_at(port);
    output.first_channel = first_channel(port);
    output.sends_feedback = traits.uses_feedback && wiring.joins_switches(port) && machine_.routing->watches(port);
    output.spends_credits = has_credits_ && !output.to_nic;
    const bool has_bubble = traits.bubble && has_credits_ && wiring.joins_switches(port);
    for (std::uint32_t ring = 0; has_bubble && ring < channels_at_switch_; ring += channels_in_class_)
      output.bubble_channels |= 3U << ring;
  }
  for (std::uint32_t id = first_channel(first); id < first_channel(end); ++id)
    channels_.construct(id).credits = static_cast<std::int32_t>(buffer_.count());
}

void Links::each_port(const std::function<void(PortId)>& visit) const {
  for (UnitId unit = 0; unit < is_open_.size(); ++unit) {
    if (is_open_[unit] == 0) continue;
    const auto [first, end] = machine_.wiring().ports_of_unit(unit);
    for (PortId port = first; port < end; ++port) visit(port);
  }
}

Links::Passage Links::make_gap(Trains& trains, Output& output, Bytes size, double packets_ahead, Time tail_here) {
  const Time now = engine_.now();
  const Time wire = wire_time(output, size);
  const Time packet = wire_time(output, full_packet_);
  Gaps& gaps = gaps_[port_of(output)];
  const Time head = std::max(gaps.next, now + Time(std::llround(packet.real() * packets_ahead)));
  // The trains keep half of the link.
  gaps.next = head + wire + wire;
  if (now > gaps.since + packet * crowding_period) gaps = {gaps.next, Time(), now};
  gaps.used += wire;
  if (trains.are_enabled() && gaps.used > packet * crowding_period / 4) trains.stop();
  output.busy_until = std::max(output.busy_until, now) + wire;
  return {head, std::max(head + wire, tail_here)};
}

Packet& Links::slip(Output& output, const Packet& packet, Bytes size, std::uint8_t index, Passage gap) {
  const bool overdrawn = packet.overdrawn || !has_room(output, index, size);
  Packet& sent = put_on_wire(output, packet, size, index, gap, engine_.now() + wire_time(output, size));
  sent.overdrawn = overdrawn;
  return sent;
}

bool Links::at_rest() const {
  bool idle = true;
  each_port([&](PortId port) {
    idle = idle && outputs_[port].load.zero() && outputs_[port].waiting == 0;
    for (std::uint32_t id = first_channel(port); id < first_channel(port + 1); ++id) {
      const VirtualChannel& channel = channels_[id];
      idle = idle && channel.credits == buffer_.count() && channel.queued.zero() && channel.queue.first == no_slot;
    }
  });
  return idle;
}

void Links::count_into(NetworkCounters& counters) const {
  counters.link_bytes.resize(outputs_.size());
  counters.neighbours_link_bytes.resize(cross_traffic_bytes_.size());
  each_port([&](PortId port) { counters.link_bytes[port] = outputs_[port].carried; });
  cross_traffic_bytes_.each([&](PortId port) {
    counters.link_bytes[port] -= counters.neighbours_link_bytes[port] = cross_traffic_bytes_[port];
  });
}

}  // namespace fabrisim
