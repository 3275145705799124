#include <gtest/gtest.h>

#include "models/transport/packet_transport.hpp"
#include "support/engines.hpp"
#include "support/fixtures.hpp"
#include "tools/api/benchmarks.hpp"

namespace fabrisim {
namespace {

/// Every NIC sends a burst at once, and the fabric must drain.
void expect_burst_to_drain(const Machine& machine, Random& random) {
  const auto engine = make_window_engine(machine.engine_shape());
  Context context(machine, *engine);
  PacketTransport transport(context, 1, {true, std::array<TrafficClass, 2>{{{"a", 0, 0.2}, {"b", 1, 0}}}});
  const Wiring& wiring = machine.wiring();
  std::vector<Bytes> wire_bytes(wiring.ports());
  std::map<std::uint64_t, int> sent;
  std::map<std::uint64_t, int> arrived;
  using Label = std::array<std::uint32_t, 3>;
  const auto receive = [&](const Envelope& envelope, std::uint32_t /*switches*/) {
    const auto [from, to, number] = envelope.as<Label>();
    EXPECT_EQ(number, arrived[pack(from, to)]++);
  };
  transport.add_client(receive);
  const bool two_classes = random.below(3) == 0;
  const std::uint32_t shift = random.below(wiring.nics());
  for (NicId from = 0; from < wiring.nics(); ++from) {
    for (int i = 0; i < 24; ++i) {
      const NicId to = i % 2 == 0 ? (from + shift) % wiring.nics() : random.below(wiring.nics());
      const Bytes bytes(random.below(4) == 0 ? random.below(100) : random.below(4000));
      Message message{from, to, bytes, pack(from, to), true, random.below(5) != 0, 0, {}};
      message.cross_traffic = two_classes && from % 2 == 0;
      message.envelope.put(Label{from, to, static_cast<std::uint32_t>(sent[pack(from, to)]++)});
      transport.send(message, {});
      const Bytes on_wire = bytes + machine.packet.overhead * machine.packet.packets_in(bytes);
      wire_bytes[wiring.port_of_nic(from)] += on_wire;
      wire_bytes[wiring.peer(wiring.port_of_nic(to))] += on_wire;
    }
  }
  engine->run();
  EXPECT_EQ(arrived, sent);
  EXPECT_TRUE(transport.fabric().links().at_rest());
  std::vector<Bytes> carried = transport.counters().link_bytes;
  const std::vector<Bytes> cross_traffic = transport.counters().neighbours_link_bytes;
  for (PortId port = 0; port < wiring.ports(); ++port) {
    carried[port] += cross_traffic[port];
    EXPECT_TRUE(machine.failed.empty() || !machine.failed[port] || carried[port].zero());
  }
  std::vector<Bytes> balance(wiring.switches());
  for (PortId port = 0; port < wiring.ports(); ++port) {
    if (wiring.peer(port) == no_port) continue;
    if (!wiring.is_nic(port)) balance[wiring.owner(port)] += carried[port] - carried[wiring.peer(port)];
    if (wiring.joins_switches(port)) continue;
    EXPECT_EQ(carried[port], wire_bytes[port]);
  }
  EXPECT_EQ(balance, std::vector<Bytes>(wiring.switches()));
}

void expect_every_routing_to_drain(std::uint64_t first_seed, const std::string& failed_links) {
  int drained = 0;
  for (std::uint64_t seed = first_seed; seed < first_seed + 100; ++seed) {
    Random random(seed, 0, 0);
    const RandomTopology topology = random_topology(random);
    for (const std::string& routing : routing_settings(topology.kind)) {
      SCOPED_TRACE(topology.yaml + " " + routing);
      const std::array extras{"links.host.bandwidth=4 GB/s", "nic.injection_queues=3",
                              "congestion_control={kind: endpoint, threshold: 1000}"};
      const char* const smallest =
          routing.find("bubble") == std::string::npos ? "switch.buffer=1024" : "switch.buffer=2048";
      const std::vector<std::string> settings{routing, smallest, extras[0], extras[seed % extras.size()]};
      const bool has_links = plain_system(topology.yaml).machine.wiring().switches() > 1;
      const Machine machine = plain_system(topology.yaml, settings, {has_links ? failed_links : "", {}, seed}).machine;
      if (!machine.islands.empty()) continue;
      expect_burst_to_drain(machine, random);
      ++drained;
    }
  }
  EXPECT_GT(drained, 400);
}

TEST(Network, NoRoutingDeadlocksOrLosesAByteOrACreditWithTheSmallestBuffers) { expect_every_routing_to_drain(0, ""); }
TEST(Network, NorDoesAnyAroundFailedLinks) { expect_every_routing_to_drain(1000, "20%"); }

Time one_message(const System& system, RankId to, std::int64_t bytes) {
  Script script(to + 1);
  script.front() = {send_to(to, 0, Bytes(bytes))};
  script.back() = {receive_from(0, 0)};
  return run_on(system, script).time;
}

TEST(Network, ALoneMessageFollowsTheIdleFormulaUnderEveryRouting) {
  const std::array<std::tuple<std::string, std::string, RankId, int>, 3> cases{
      {{"torus", "{kind: torus, dims: [4, 5]}", 13, 5},
       {"fat-tree", "{kind: fat-tree, down: [2, 2, 2], up: [2, 2]}", 7, 5},
       {"dragonfly", "{kind: dragonfly, groups: 5, switches_per_group: 2, nics_per_switch: 1}", 2, 3}}};
  for (const auto& [kind, topology, peer, switches] : cases) {
    for (const std::string& routing : routing_settings(kind)) {
      if (routing.find("valiant") != std::string::npos) continue;
      const System system =
          plain_system(topology, {routing, "mpi.eager_limit=1MB", "nic.latency=70ns", "nic.message_rate=1k/s"});
      for (const std::int64_t bytes : {0, 1, 1000, 1001, 100000}) {
        EXPECT_EQ(one_message(system, peer, bytes), plain_flight(bytes, switches) + nanoseconds(140))
            << routing << bytes;
      }
    }
  }
}

TEST(Network, TheSlowestLinkSetsTheWireTime) {
  const std::string tree = "{kind: fat-tree, down: [1, 2], up: [1]}";
  for (const char* faster : {"links.host.bandwidth=8 GB/s", "links.level1.bandwidth=8 GB/s"}) {
    EXPECT_EQ(one_message(plain_system(tree, {faster}), 1, 3000), plain_flight(3000, 3)) << faster;
  }
}

TEST(Network, AOnePacketBufferWaitsForEachCredit) {
  const System system = plain_system(one_switch, {"switch.buffer=1024"});
  EXPECT_EQ(one_message(system, 1, 4000), plain_flight(4000, 1) + nanoseconds(100 + 50 + 100) * 3);
}

TEST(Network, InputsTakeTurnsSoALightFlowPassesAHeavyBacklog) {
  Script script(10);
  for (RankId rank = 1; rank < 9; ++rank) script[rank] = {send_to(0, 0, Bytes(100000))};
  script[9] = {after(microseconds(200), send_to(0, 1, Bytes(8)))};
  script[0] = {receive_from(9, 1)};
  const Time waited =
      run_on(plain_system(one_switch, {"mpi.eager_limit=1MB"}), script).ranks[0].end - microseconds(200);
  EXPECT_LE(waited, plain_flight(8, 1) + nanoseconds(1024) * 9);
}

TEST(Network, CongestionSpreadsBackToABystander) {
  // Ranks 0 and 1 share an uplink. Only rank 0 sends to the crowded rank 4.
  const auto bystander_time = [](bool crowd) {
    Script script(8);
    script[0] = {send_to(4, 0, Bytes(400000))};
    for (RankId rank = 6; crowd && rank < 8; ++rank) script[rank] = {send_to(4, 0, Bytes(1000000))};
    script[1] = {send_to(5, 0, Bytes(400000))};
    script[5] = {receive_from(1, 0)};
    return run_on(plain_system("{kind: fat-tree, down: [4, 2], up: [1]}", {"mpi.eager_limit=1MB"}), script)
        .ranks[5]
        .end.real();
  };
  EXPECT_NEAR(bystander_time(true) / bystander_time(false), 1.5, 0.1);
}

TEST(Network, HalfWayTrafficUsesBothDirections) {
  Script script(8);
  for (RankId rank = 0; rank < 8; ++rank)
    script[rank] = {send_to(rank ^ 4U, 0, Bytes(4000)), receive_from(rank ^ 4U, 0)};
  const System ring = plain_system("{kind: torus, dims: [8]}");
  const Result result = run_on(ring, script);
  for (PortId port = 0; port < ring.machine.wiring().ports(); ++port) {
    EXPECT_EQ(result.network.link_bytes[port], Bytes(4096) * (ring.machine.wiring().joins_switches(port) ? 2 : 1));
  }
}

TEST(Network, OneLongMessageSplitsEvenlyOverADoubleLink) {
  const System pair = plain_system("{kind: torus, dims: [2]}", {"links.host.bandwidth=2 GB/s", "mpi.eager_limit=1MB"});
  EXPECT_NEAR(to_seconds(one_message(pair, 1, 1000000)), 1.024e-3 / 2, 2e-6);
}

TEST(Network, ANicInterleavesDestinationsAndSpacesMessages) {
  const Script script{
      {send_to(1, 0, Bytes(100000), 1), send_to(2, 0, Bytes(8), 2)}, {receive_from(0, 0)}, {receive_from(0, 0)}};
  EXPECT_LE(run_on(plain_system(one_switch, {"mpi.eager_limit=1MB"}), script).ranks[2].end,
            plain_flight(8, 1) + nanoseconds(2048));
  Script fan_out(11, {receive_from(0, 0)});
  Script fan_in(11, {send_to(0, 0, Bytes(8))});
  fan_out[0].clear();
  fan_in[0].clear();
  for (RankId rank = 1; rank < 11; ++rank) {
    fan_out[0].push_back(send_to(rank, 0, Bytes(8), rank));
    fan_in[0].push_back(receive_from(rank, 0));
  }
  for (const Script& fan : {fan_out, fan_in}) {
    EXPECT_EQ(run_on(plain_system(one_switch, {"nic.message_rate=1 M/s"}), fan).time,
              microseconds(9) + plain_flight(8, 1));
  }
}

double accepted(const std::string& topology, const std::string& routing, std::string_view pattern, double load,
                const Execution& execution = {}) {
  const System system = plain_system(topology, {"routing.algorithm=" + routing});
  return saturate(system.config, {std::string(pattern), {load}, microseconds(1500)}, execution).points.at(0).accepted;
}

TEST(Saturation, ADirectNetworkCarriesUniformTrafficUpToItsLinksOverItsMeanDistance) {
  for (const char* routing : {"deterministic", "adaptive"}) {
    EXPECT_NEAR(accepted("{kind: hyperx, dims: [4, 4], nics_per_switch: 8}", routing, "uniform", 1), 6 / (8 * 1.5),
                0.03);
    EXPECT_NEAR(accepted("{kind: slim-fly, q: 5, nics_per_switch: 8}", routing, "uniform", 1), 7 / (8 * 1.82), 0.03);
  }
}

TEST(Saturation, MeetsTheBoundsOfEachTopology) {
  const std::string groups = "{kind: dragonfly, groups: 9, switches_per_group: 4, nics_per_switch: 2}";
  EXPECT_NEAR(accepted(groups, "minimal", "group-shift", 0.3), 1.0 / 8, 0.002);
  EXPECT_NEAR(accepted(groups, "adaptive", "group-shift", 0.3), 0.3, 0.01);
  const std::string torus = "{kind: torus, dims: [8, 8]}";
  EXPECT_NEAR(accepted(torus, "deterministic", "tornado", 0.3), 0.3, 0.01);
  EXPECT_LE(accepted(torus, "deterministic", "tornado", 0.9), 1.0 / 3 + 0.002);
  EXPECT_GT(accepted(torus, "adaptive", "transpose", 0.5), 1.2 * accepted(torus, "deterministic", "transpose", 0.5));
  // Three quarters of the 31 other nodes' worth of traffic leaves a leaf, over a quarter of the links.
  EXPECT_NEAR(accepted("{kind: fat-tree, down: [8, 4], up: [2]}", "adaptive", "uniform", 0.9), 0.25 * 31 / 24, 0.01);
}

TEST(Saturation, IsTheSameOnTheHeapEngine) {
  const std::string torus = "{kind: torus, dims: [4, 4]}";
  EXPECT_EQ(accepted(torus, "adaptive", "uniform", 1), accepted(torus, "adaptive", "uniform", 1, {make_heap_engine}));
}

}  // namespace
}  // namespace fabrisim
