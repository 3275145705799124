#include "models/network/links.hpp"

#include <cmath>

namespace fabrisim {

Links::Links(const Machine& machine, Engine& engine, const Sharing& sharing)
    : engine_(engine),
      buffer_(machine.switches.buffer),
      full_packet_(machine.packet.full()),
      channels_in_class_(machine.routing->traits().channels),
      through_switch_(machine.switches.latency),
      through_nics_(machine.nic.latency * 2),
      outputs_(machine.wiring().ports()),
      foreign_(sharing.neighbours ? outputs_.size() : 0) {
  for (const LinkSpec& link : machine.links) {
    const double round_trip = to_seconds(link.latency * 2 + through_switch_) * link.bandwidth.bytes_per_s;
    timings_.push_back(
        {1e12 / link.bandwidth.bytes_per_s, link.latency, Bytes(std::llround(std::min(round_trip, buffer_.real())))});
  }
  const std::uint32_t between_switches = channels_in_class_ * (sharing.classes ? 2 : 1);
  const std::uint32_t bubble = machine.routing->traits().bubble ? 3U | 3U << channels_in_class_ : 0;
  const Wiring& wiring = machine.wiring();
  std::uint32_t channels = 0;
  for (PortId port = 0; port < wiring.ports(); ++port) {
    if (wiring.peer(port) == no_port) continue;
    Output& output = outputs_[port];
    output.peer = wiring.peer(port);
    output.peer_unit = wiring.unit_at(output.peer);
    output.to_nic = wiring.is_nic(output.peer);
    output.link_class = machine.class_at(port);
    output.first_channel = channels;
    output.bubble_channels = wiring.joins_switches(port) ? bubble : 0;
    channels += wiring.is_nic(port) ? machine.nic.injection_queues : output.to_nic ? 1 : between_switches;
  }
  channels_.resize(channels, {Bytes(), static_cast<std::int32_t>(buffer_.count())});
}

Bytes Links::most_in_flight() const {
  Bytes most;
  for (const Timing& timing : timings_) most = std::max(most, timing.in_flight);
  return most;
}

bool Links::at_rest() const {
  const auto idle = [](const Output& output) { return output.load.zero() && output.waiting == 0; };
  const auto full = [&](const Channel& channel) {
    return channel.credits == buffer_.count() && channel.queued.zero() && channel.queue == no_slot;
  };
  return std::all_of(outputs_.begin(), outputs_.end(), idle) && std::all_of(channels_.begin(), channels_.end(), full);
}

std::vector<Bytes> Links::carried() const {
  std::vector<Bytes> bytes;
  bytes.reserve(outputs_.size());
  for (const Output& output : outputs_) bytes.push_back(output.carried);
  for (std::size_t port = 0; port < foreign_.size(); ++port) bytes[port] -= foreign_[port];
  return bytes;
}

}  // namespace fabrisim
