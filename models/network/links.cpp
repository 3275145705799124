#include "models/network/links.hpp"

namespace fabrisim {

Links::Links(const Machine& machine, Engine& engine)
    : engine_(engine),
      buffer_(machine.switches.buffer),
      through_switch_(machine.switches.latency),
      through_nics_(machine.nic.latency * 2),
      outputs_(machine.wiring().ports()) {
  for (const LinkSpec& link : machine.links) timings_.push_back({1e12 / link.bandwidth.bytes_per_s, link.latency});
  const Wiring& wiring = machine.wiring();
  std::uint32_t channels = 0;
  for (PortId port = 0; port < wiring.ports(); ++port) {
    if (wiring.peer(port) == no_port) continue;
    Output& output = outputs_[port];
    output.peer = wiring.peer(port);
    output.peer_unit = wiring.unit_at(output.peer);
    output.to_nic = wiring.is_nic(output.peer);
    output.link_class = wiring.link_class(port);
    output.first_channel = channels;
    channels += wiring.joins_switches(port) ? machine.routing->channels() : 1;
  }
  channels_.resize(channels, {Bytes(), static_cast<std::int32_t>(buffer_.count())});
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
  return bytes;
}

}  // namespace fabrisim
