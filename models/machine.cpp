#include "models/machine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "models/routing/algorithms.hpp"
#include "models/topology/registry.hpp"
#include "sim/quantity.hpp"

namespace fabrisim {
namespace {

constexpr Range<Time> link_latencies{nanoseconds(1), seconds(1)};
constexpr Range<double> any_price{0, 1e12};
/// What a packet's `tail_lag` can hold.
constexpr Time longest_packet = picoseconds(0xffff'ffff);

std::vector<LinkSpec> read_links(Settings& settings, const Topology& topology, Bytes packet) {
  const Bandwidth bandwidth = settings.bandwidth({"links.bandwidth", "25 GB/s", "of a link, each way"});
  const Time latency = settings.time({"links.latency", "50 ns", "of a link's cable"}, link_latencies);
  std::vector<LinkSpec> links;
  for (const std::string& name : topology.link_classes()) {
    const Parameter own_bandwidth{fmt::format("links.{}.bandwidth", name), "", "overrides links.bandwidth"};
    const Parameter own_latency{fmt::format("links.{}.latency", name), "", "overrides links.latency"};
    links.push_back({name, settings.has(own_bandwidth) ? settings.bandwidth(own_bandwidth) : bandwidth,
                     settings.has(own_latency) ? settings.time(own_latency, link_latencies) : latency});
    if (packet / links.back().bandwidth > longest_packet) {
      settings.refuse(settings.has(own_bandwidth) ? own_bandwidth.key : "links.bandwidth",
                      "a packet would take longer than the limit of 4.2 ms; raise it, or lower packet.payload");
    }
  }
  return links;
}

SwitchSpec read_switches(Settings& settings, Bytes packet) {
  const SwitchSpec spec{
      settings.time({"switch.latency", "150 ns", "from a packet's head entering to its leaving, when idle"}),
      settings.bytes({"switch.buffer", "64 KiB", "for each input port and virtual channel"},
                     {Bytes(1), mebibytes(1024)})};
  if (spec.buffer < packet) {
    settings.refuse("switch.buffer", fmt::format("{} cannot hold a packet of {} (payload and overhead); raise it",
                                                 show(spec.buffer), show(packet)));
  }
  return spec;
}

NodeSpec read_node(Settings& settings) {
  return {settings.count({"node.cores", "64", "the most ranks that a node holds"}, {1, 65536}),
          settings.rate({"node.flops", "10 G/s", "a core's speed, for traces that count operations"}),
          settings.time({"node.latency", "200 ns", "of a message within a node"}),
          settings.bandwidth({"node.copy_bandwidth", "10 GB/s", "of one core's copy"}),
          settings.bandwidth({"node.memory_bandwidth", "100 GB/s", "of all of a node's copies together"})};
}

std::optional<Prices> read_prices(Settings& settings, const std::vector<LinkSpec>& links) {
  bool priced = false;
  const auto price = [&](const Parameter& parameter, double otherwise) {
    if (!settings.has(parameter)) return otherwise;
    priced = true;
    return settings.number(parameter, any_price);
  };
  Prices prices{
      price({"cost.switch", "", "the price of a switch"}, 0), price({"cost.nic", "", "the price of a NIC"}, 0), {}};
  const double cable = price({"cost.cable", "", "the price of a cable, NICs' included"}, 0);
  for (const LinkSpec& link : links) {
    prices.per_cable.push_back(price({fmt::format("cost.cables.{}", link.name), "", "overrides cost.cable"}, cable));
  }
  return priced ? std::optional(prices) : std::nullopt;
}

}  // namespace

EngineShape Machine::engine_shape() const {
  Time lookahead = links.front().latency;
  for (const LinkSpec& link : links) lookahead = std::min(lookahead, link.latency);
  return {wiring().units(), lookahead};
}

Machine read_machine(Settings& settings) {
  Machine machine;
  machine.name = settings.text({"name", "unnamed", "what reports call the machine; by default its file's name"});
  const TopologyKind& kind = settings.pick({"topology.kind", "", "a topology from `fabrisim list`"}, topology_kinds());
  machine.topology = kind.read(settings);

  const RoutingAlgorithm& algorithm = read_routing_algorithm(settings, kind.name);
  machine.routing = algorithm.make(*machine.topology, settings);
  machine.routing_name = algorithm.name;
  machine.detour_bias = 2;

  machine.packet = {
      settings.bytes({"packet.payload", "4 KiB", "the most data in a packet"}, {Bytes(1), mebibytes(16)}),
      settings.bytes({"packet.overhead", "64 B", "wire bytes added to each packet"}, {Bytes(), mebibytes(1)})};
  machine.links = read_links(settings, *machine.topology, machine.packet.full());
  machine.switches = read_switches(settings, machine.packet.full());
  settings.choice({"congestion_control.kind", "none", "`none`: only credits hold a sender back"}, {"none"});
  machine.node = read_node(settings);
  machine.nic = {settings.time({"nic.latency", "300 ns", "from host to wire, and again from wire to host"}),
                 settings.rate({"nic.message_rate", "100 M/s", "messages that a NIC can send, and can receive"})};
  machine.prices = read_prices(settings, machine.links);
  return machine;
}

}  // namespace fabrisim
