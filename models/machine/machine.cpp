#include "models/machine/machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "models/machine/accuracy_settings.hpp"
#include "models/machine/component_costs.hpp"
#include "models/machine/fabric_policies.hpp"
#include "models/machine/hwloc_file.hpp"
#include "models/machine/node_settings.hpp"
#include "models/machine/reach.hpp"
#include "models/routing/algorithms.hpp"
#include "models/topology/fat_tree.hpp"
#include "models/topology/host_list.hpp"
#include "models/topology/registry.hpp"
#include "sim/engine/engine.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim {
namespace {

constexpr Range<Time> link_latencies{nanoseconds(1), seconds(1)};
constexpr Bytes largest_buffer = mebibytes(1024);

std::vector<LinkSpec> read_links(Settings& settings, const Topology& topology, Bytes packet) {
  // Its default is taken only if some class needs it, so that `describe` does not report it for nothing.
  const Parameter bandwidth{"links.bandwidth", "25 GB/s", "of a link, each way"};
  const auto common = [&] { return settings.bandwidth(bandwidth); };
  settings.has(bandwidth);
  const Time latency = settings.time({"links.latency", "50 ns", "of a link's cable"}, link_latencies);
  const Parameter usable{"links.efficiency", "", "the share of their bandwidth that packets get; by default all"};
  const double efficiency = settings.has(usable) ? settings.number(usable, {0.001, 1}) : 1;
  std::vector<LinkSpec> links;
  const bool overrides_file = settings.set_with("links.bandwidth", "topology.path");
  for (const std::string& name : topology.link_classes()) {
    const auto known = topology.known_bandwidth(static_cast<LinkClass>(links.size()));
    if (known && overrides_file && links.empty())
      settings.warn("links.bandwidth replaces the link rates of topology.path");
    const Parameter own_bandwidth{fmt::format("links.{}.bandwidth", name), "", "overrides links.bandwidth"};
    const Parameter own_latency{fmt::format("links.{}.latency", name), "", "overrides links.latency"};
    const Bandwidth usual = known && !overrides_file ? *known : common();
    links.push_back({name, settings.has(own_bandwidth) ? settings.bandwidth(own_bandwidth) : usual,
                     settings.has(own_latency) ? settings.time(own_latency, link_latencies) : latency});
    links.back().bandwidth.bytes_per_s *= efficiency;
    if (packet / links.back().bandwidth > longest_packet) {
      settings.refuse(settings.has(own_bandwidth) ? own_bandwidth.key : "links.bandwidth",
                      "a packet would take longer than the limit of 4.2 ms; raise it, or lower packet.payload");
    }
  }
  return links;
}

SwitchSpec read_switches(Settings& settings, const Machine& machine) {
  const Bytes packet = machine.packet.full();
  const Time latency =
      settings.time({"switch.latency", "150 ns", "from a packet's head entering to its leaving, when idle"});
  const bool stores =
      settings.choice({"switch.forwarding", "cut-through", "whether a packet may leave before its tail is in"},
                      {"cut-through", "store-and-forward"}) == 1;
  Bytes enough = kibibytes(64);
  for (const LinkSpec& link : machine.links) {
    while (enough < buffer_to_fill(link, latency, packet * (stores ? 2 : 1))) enough = enough * 2;
  }
  const Parameter buffer{
      "switch.buffer", show(enough),
      "for each input port and virtual channel; the default doubles until it covers every link's round trip"};
  const SwitchSpec spec{latency, settings.bytes(buffer, {Bytes(1), largest_buffer}), stores};
  if (spec.buffer < packet) {
    settings.refuse("switch.buffer", fmt::format("{} cannot hold a packet of {} (payload and overhead); raise it",
                                                 show(spec.buffer), show(packet)));
  }
  if (machine.routing->traits().bubble && spec.buffer < packet * 2)
    settings.refuse("switch.buffer", "the bubble rule needs room for two packets");
  return spec;
}

PacketSpec read_packet(Settings& settings) {
  const PacketSpec spec{
      settings.bytes({"packet.payload", "4 KiB", "the most data in a packet"}, {Bytes(1), mebibytes(16)}),
      settings.bytes({"packet.overhead", "64 B", "wire bytes added to each packet"}, {Bytes(), mebibytes(1)}),
      settings.bytes({"packet.chunk", "1 B", "data is padded to a multiple of this"}, {Bytes(1), mebibytes(16)})};
  if (spec.payload.count() % spec.chunk.count() != 0) settings.refuse("packet.chunk", "must divide packet.payload");
  return spec;
}

SteeringSpec read_steering(Settings& settings, RoutingTraits traits) {
  const std::array<Parameter, 4> keys{
      {{"routing.ordered", "per-packet", "how ordered traffic adapts; bulk data always does so packet by packet"},
       {"routing.flow_gap", "3 us", "a flow that pauses this long may take a new path"},
       {"routing.bias", "2", "full packets of load by which a detour must win"},
       {"routing.news_lifetime", "5 us", "how long a switch believes news of a remote queue"}}};
  SteeringSpec spec;
  if (settings.applies(keys[0], traits.adapts, "routing.algorithm")) {
    spec.ordered = static_cast<SteeringSpec::Ordered>(settings.choice(keys[0], {"per-packet", "per-flow", "fixed"}));
  }
  const bool per_flow = spec.ordered == SteeringSpec::Ordered::per_flow;
  if (per_flow && traits.reserves)
    settings.refuse(keys[0].key, "an escape channel cannot hold a flow to one path; use fixed");
  if (settings.applies(keys[1], per_flow, traits.adapts ? keys[0].key : "routing.algorithm"))
    spec.flow_gap = settings.time(keys[1]);
  if (settings.applies(keys[2], traits.detours, "routing.algorithm")) spec.bias = settings.number(keys[2], {0, 1e6});
  if (settings.applies(keys[3], traits.uses_feedback, "routing.algorithm"))
    spec.feedback_lifetime = settings.time(keys[3]);
  return spec;
}

void read_traffic_classes(Settings& settings, Machine& machine) {
  double shares = 0;
  for (const std::string& name : settings.names_in("traffic.classes")) {
    const std::string key = "traffic.classes." + name;
    machine.traffic_classes.push_back({name, settings.count({key + ".priority", "0", "higher goes first"}, {0, 255}),
                                       settings.number({key + ".share", "0", "of a link, guaranteed"}, {0, 1})});
    shares += machine.traffic_classes.back().share;
    if (shares > 1 + 1e-9) settings.refuse(key + ".share", "the classes' shares add up to more than 100%");
  }
  if (machine.traffic_classes.empty() && settings.values().contains("traffic.default"))
    settings.refuse("traffic.default", "needs traffic.classes");
  if (machine.traffic_classes.empty()) return;
  const TrafficClass& usual =
      settings.pick({"traffic.default", "", "the class that jobs use"}, machine.traffic_classes);
  machine.default_class = static_cast<std::size_t>(&usual - machine.traffic_classes.data());
}

std::shared_ptr<Topology> read_topology(Settings& settings) {
  const TopologyKind& kind = settings.pick({"topology.kind", "", "how switches are joined"}, topology_kinds());
  std::unique_ptr<Topology> topology = kind.read(settings);
  const Parameter hosts{"topology.hosts", "", "the nodes' names, as a Slurm host list"};
  if (topology->has_host_names() || !settings.has(hosts)) return topology;
  const std::string list = join(settings.texts(hosts), ",");
  std::vector<std::string> names = settings.about(hosts.key, [&] { return expand_host_list(list); });
  const std::uint32_t nodes = topology->wiring().nodes();
  if (names.size() < nodes || std::set(names.begin(), names.end()).size() < names.size()) {
    settings.refuse(hosts.key, fmt::format("needs {} different names", nodes));
  }
  names.resize(nodes);
  topology->name_hosts(std::move(names));
  return topology;
}

void warn_of_keys_for_no_link(Settings& settings, const std::vector<LinkSpec>& links) {
  const std::array<std::array<const char*, 3>, 6> general_and_own{{{"links.bandwidth", "links.", ".bandwidth"},
                                                                   {"links.latency", "links.", ".latency"},
                                                                   {"links.length", "links.", ".length"},
                                                                   {"cost.cable", "cost.cables.", ""},
                                                                   {"cost.metre", "cost.cables.", ""},
                                                                   {"cost.transceiver", "cost.transceivers.", ""}}};
  for (const auto& [general, before, after] : general_and_own) {
    std::vector<std::string> own;
    own.reserve(links.size());
    for (const LinkSpec& link : links) own.push_back(before + link.name + after);
    settings.warn_if_overridden(general, own);
  }
}

}  // namespace

Bytes buffer_to_fill(const LinkSpec& link, Time switch_latency, Bytes packet) {
  return Bytes(std::llround(std::min(link.bytes_in_round_trip(switch_latency) + packet.real(), largest_buffer.real())));
}

std::vector<Bandwidth> Machine::link_rates() const {
  std::vector<Bandwidth> rates;
  rates.reserve(links.size());
  for (const LinkSpec& link : links) rates.push_back(link.bandwidth);
  return rates;
}

EngineShape Machine::engine_shape() const {
  Time lookahead = links.front().latency;
  for (const LinkSpec& link : links) lookahead = std::min(lookahead, link.latency);
  return {wiring().units(), lookahead};
}

Machine read_machine(Settings& settings) {
  Machine machine;
  machine.name = settings.text({"name", "unnamed", "what reports call the machine; by default its file's name"});
  const std::shared_ptr<Topology> topology = read_topology(settings);
  machine.topology = topology;
  const RoutingAlgorithm& algorithm = read_routing_algorithm(settings, machine.topology->family());
  machine.routing = make_routing(algorithm, *machine.topology, settings);
  machine.routing_name = algorithm.name;
  machine.steering = read_steering(settings, machine.routing->traits());
  machine.packet = read_packet(settings);
  machine.links = read_links(settings, *machine.topology, machine.packet.full());
  if (auto* const tree = dynamic_cast<FatTree*>(topology.get())) tree->set_link_rates(machine.link_rates());
  machine.switches = read_switches(settings, machine);
  read_traffic_classes(settings, machine);
  apply_hwloc_file(settings, machine.wiring().nics_of(0));
  machine.node = read_node(settings, machine.wiring());
  machine.gpu = read_gpus(settings, machine.wiring());
  if (settings.choice({"offload.kind", "none", "`switch` lets switches reduce and multicast"}, {"none", "switch"}) ==
      1) {
    machine.offload = {settings.time({"offload.hop_latency", "20 ns", "added at each switch"}),
                       settings.count({"offload.communicators", "16", "how many can use it"}, {1, 1 << 30})};
    if (const Parameter key{"offload.largest", "", "buffer of an MPI call that can use it"}; settings.has(key))
      machine.offload->largest = settings.bytes(key, {Bytes(), size_limit});
  }
  machine.nic = read_nic(settings);
  machine.islands = islands_of(machine.wiring(), {});
  read_fabric_policies(settings, machine);
  read_component_costs(settings, machine);
  machine.accuracy = read_accuracy(settings, "accuracy");
  warn_of_keys_for_no_link(settings, machine.links);
  return machine;
}

}  // namespace fabrisim
