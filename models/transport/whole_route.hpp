#pragma once

#include <limits>
#include <span>

#include "models/context.hpp"
#include "models/fabric/counters.hpp"

/// What the models share that move a message along a route as a whole. A route has the links of both NICs.
namespace fabrisim {

struct IdleFlight {
  /// Of the first byte, from node to node.
  Time latency;
  Bandwidth slowest;
};

/// Of a message of so many bytes.
inline IdleFlight idle_flight(const Machine& machine, std::span<const PortId> route, Bytes bytes) {
  IdleFlight flight{machine.nic.latency * 2 + machine.switches.latency * (std::ssize(route) - 1),
                    {std::numeric_limits<double>::infinity()}};
  for (const PortId port : route) {
    const LinkSpec& link = machine.link_at(port);
    flight = {flight.latency + link.latency, std::min(flight.slowest, link.bandwidth)};
    if (machine.switches.stores && port != route.back())
      flight.latency += machine.packet.on_wire(std::min(bytes, machine.packet.payload)) / link.bandwidth;
  }
  return flight;
}

inline void count_on_links(std::vector<Bytes>& carried, const Context& context, std::span<const PortId> route,
                           Bytes on_wire) {
  carried.resize(context.wiring.ports());
  for (const PortId port : route) {
    carried[port] += on_wire;
    context.observers.notify<&Observer::on_whole_message>(port, on_wire);
  }
}

/// One of the main job.
inline void count_message(NetworkCounters& counters, const Context& context, std::span<const PortId> route,
                          Bytes bytes) {
  const std::int64_t packets = context.machine.packet.packets_in(bytes);
  counters.packets += packets;
  counters.switch_crossings += packets * (std::ssize(route) - 1);
  count_on_links(counters.link_bytes, context, route, context.machine.packet.all_on_wire(bytes));
}

}  // namespace fabrisim
