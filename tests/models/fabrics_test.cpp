#include <gtest/gtest.h>

#include "models/routing/idle_route.hpp"
#include "support/fixtures.hpp"
#include "tools/api/benchmarks.hpp"

namespace fabrisim {
namespace {

const std::string dragonfly = "{kind: dragonfly, groups: 9, switches_per_group: 4, nics_per_switch: 2}";

std::size_t links_used(const System& system, const Result& result) {
  std::size_t used = 0;
  for (PortId port = 0; port < result.network.link_bytes.size(); ++port) {
    used += system.machine.wiring().joins_switches(port) && !result.network.link_bytes[port].zero() ? 1 : 0;
  }
  return used;
}

Script one_to(RankId to, std::int64_t bytes) {
  Script script(to + 1);
  script.front() = {send_to(to, 0, Bytes(bytes))};
  script.back() = {receive_from(0, 0)};
  return script;
}

TEST(Slingshot, ANodesNicsSpreadOverSwitchesAndGroupsMayBePartlyFilled) {
  const System system = plain_system(
      "{kind: dragonfly, groups: 3, switches_per_group: 4, nics_per_switch: 2, switches_per_node: 2, "
      "nodes_per_group: [3, 1, 4]}",
      {"node.nics=2"});
  std::vector<SwitchId> switches;
  for (NicId nic = 0; nic < 10; ++nic) switches.push_back(system.machine.wiring().switch_of(nic));
  EXPECT_EQ(switches, (std::vector<SwitchId>{0, 1, 0, 1, 2, 3, 4, 5, 8, 9}));
  EXPECT_EQ(system.machine.wiring().nodes(), 8);
}

TEST(Slingshot, OrderedTrafficKeepsToOnePathWhileBulkDataSpreads) {
  const auto run = [](const char* limit) {
    const System system = plain_system(
        dragonfly, {"routing={algorithm: progressive, ordered: per-flow}", "links.host.bandwidth=4 GB/s", limit});
    return run_on(system, one_to(70, 400000));
  };
  const Result ordered = run("mpi.eager_limit=1MB");
  EXPECT_LE(links_used(plain_system(dragonfly), ordered), 3);
  EXPECT_LT(run("mpi.eager_limit=0").time, ordered.time / 2);
}

LoadPoint group_shift(const std::string& topology, const std::string& routing, double load) {
  return saturate(plain_system(topology, {"routing=" + routing}).config, {"group-shift", {load}, microseconds(2000)})
      .points.at(0);
}

TEST(Slingshot, ProgressiveRoutingNearsValiantsThroughputAtMinimalLatency) {
  EXPECT_NEAR(group_shift(dragonfly, "{algorithm: valiant}", 0.4).accepted, 0.4, 0.01);
  EXPECT_NEAR(group_shift(dragonfly, "{algorithm: progressive}", 0.4).accepted, 0.4, 0.01);
  const Time minimal = group_shift(dragonfly, "{algorithm: minimal}", 0.01).latency.mean();
  EXPECT_NEAR(group_shift(dragonfly, "{algorithm: progressive}", 0.01).latency.mean().real(), minimal.real(),
              0.02 * minimal.real());
  EXPECT_GT(group_shift(dragonfly, "{algorithm: valiant}", 0.01).latency.mean().real(), 1.1 * minimal.real());
}

TEST(Slingshot, NewsOfARemoteQueueSavesWaitingInIt) {
  EXPECT_LT(group_shift(dragonfly, "{algorithm: progressive, news_lifetime: 30 us}", 0.3).latency.mean(),
            group_shift(dragonfly, "{algorithm: progressive, news_lifetime: 0 us}", 0.3).latency.mean());
}

TEST(DragonflyPlus, DetoursLiftTheBoundOfOneGlobalLink) {
  const std::string plus = "{kind: dragonfly+, groups: 7, leaves_per_group: 3, spines_per_group: 3, nics_per_leaf: 3}";
  EXPECT_NEAR(group_shift(plus, "{algorithm: deterministic}", 0.25).accepted, 1.0 / 9, 0.003);
  EXPECT_NEAR(group_shift(plus, "{algorithm: adaptive}", 0.25).accepted, 0.25, 0.01);
}

TEST(EndpointControl, SparesABystanderAndKeepsTheHotLinkFull) {
  Script script(16);
  for (const RankId rank : {0U, 1U, 2U, 3U, 9U, 10U, 11U, 12U, 13U, 14U})
    script[rank] = {send_to(8, 0, Bytes(1000000))};
  script[7] = {after(microseconds(2000), send_to(15, 0, Bytes(500000)))};
  script[15] = {receive_from(7, 0)};
  const auto run = [&](const char* control) {
    return run_on(plain_system("{kind: fat-tree, down: [8, 2], up: [1]}", {"mpi.eager_limit=1MB", control}), script);
  };
  const Result with = run("congestion_control={kind: endpoint, threshold: 8000}");
  const Result without = run("congestion_control.kind=none");
  EXPECT_LT(with.ranks[15].end - microseconds(2000), (without.ranks[15].end - microseconds(2000)) / 5);
  EXPECT_NEAR(with.messages.latency.max().real(), without.messages.latency.max().real(),
              0.05 * without.messages.latency.max().real());
}

TEST(BlueGene, GoesLongestDimensionFirstInChunksWithAQueueForEachDirection) {
  const Machine mira = load_system({"mira"}).machine;
  std::vector<std::string> names;
  const NicId far = (((1 * 12 + 1) * 16 + 1) * 16 + 1) * 2 + 1;
  for (const PortId port : idle_route(mira.wiring(), *mira.routing, 0, far))
    names.push_back(mira.topology->end_name(port));
  EXPECT_EQ(names, (std::vector<std::string>{"node0", "t0.0.0.0.0", "t0.0.1.0.0", "t0.0.1.1.0", "t0.1.1.1.0",
                                             "t1.1.1.1.0", "t1.1.1.1.1"}));
  EXPECT_EQ(mira.packet.on_wire(Bytes(33)), mira.packet.overhead + Bytes(64));

  // Rank 0's link to rank 1 is crowded by rank 4; its message the other way must not wait for that.
  Script script = one_to(4, 200000);
  script[0] = {send_to(1, 0, Bytes(200000), 1), send_to(4, 0, Bytes(200000), 2)};
  script[4].insert(script[4].begin(), send_to(1, 0, Bytes(200000), 1));
  script[4].push_back({.kind = OpKind::mark});
  const auto time = [&](const char* queues) {
    return run_on(plain_system("{kind: torus, dims: [5]}",
                               {"links.host.bandwidth=10 GB/s", "mpi.eager_limit=1MB", queues}),
                  script)
        .ranks[4]
        .marks.at(0);
  };
  EXPECT_NEAR(to_seconds(time("nic.injection_queues=2")), 205e-6, 2e-6);
  EXPECT_GT(time("nic.injection_queues=1"), microseconds(350));
}

TEST(BlueGene, ZonesLimitTheDimensionsThatAPacketMayUse) {
  const auto open_ways = [](int zone) {
    const Machine machine =
        plain_system("{kind: torus, dims: [6, 8, 8, 3]}",
                     {"routing={algorithm: adaptive, order: longest-first}", "routing.zone=" + std::to_string(zone)})
            .machine;
    Random random(0, 0, 0);
    Candidates candidates;
    machine.routing->list({Packet{.adaptive = true}, 0, ((1 * 8 + 1) * 8 + 1) * 3 + 1, random}, candidates);
    std::string letters;
    for (const Candidate& way : std::span(candidates).subspan(1))
      letters += static_cast<char>('A' + (way.port - 1) / 2);
    return letters;
  };
  EXPECT_EQ(open_ways(0), "BC");
  EXPECT_EQ(open_ways(1), "BCAD");
  EXPECT_EQ(open_ways(2), "B");
  EXPECT_EQ(open_ways(3), "BD");
}

TEST(BlueGene, AJobGetsTheSmallestPartitionThatHoldsIt) {
  const auto shape = [](const std::string& machine, std::uint32_t ranks, std::vector<std::string> settings = {}) {
    const Scenario scenario{config_of({machine, std::move(settings)}), make_program("", ranks, {}), {1}};
    return place(scenario).machine().topology->shape();
  };
  EXPECT_EQ(shape("mira", 8), "4 x 4 x 4 x 4 x 2 torus");
  EXPECT_EQ(shape("mira", 2049), "4 x 4 x 8 x 16 x 2 torus");
  EXPECT_EQ(shape("mira", 8, {"topology.partition=8x4x4x16x2"}), "8 x 4 x 4 x 16 x 2 torus");
  EXPECT_EQ(shape("mira", 8, {"topology.nodes=1024"}), "4 x 4 x 4 x 8 x 2 torus");
  EXPECT_EQ(shape("mira", 8, {"topology.nodes=1e3"}), "4 x 4 x 4 x 8 x 2 torus");
  EXPECT_EQ(shape("mira", 8, {"topology.dims=[8,8,8,8,2]"}), "8 x 8 x 8 x 8 x 2 torus");
  EXPECT_EQ(shape("vesta", 100), "2 x 2 x 4 x 4 x 2 torus, partly a mesh");
}

TEST(Tofu, AJobGetsATorusNearACube) {
  const auto shape = [](std::uint32_t ranks, std::vector<std::string> settings = {}) {
    const Scenario scenario{config_of({"fugaku", std::move(settings)}), make_program("", ranks, {}), {1}};
    return place(scenario).machine().topology->shape();
  };
  EXPECT_EQ(shape(64), "4 x 4 x 4 torus");
  EXPECT_EQ(shape(384), "8 x 8 x 6 torus");
  EXPECT_EQ(shape(67), "6 x 4 x 3 torus");
  EXPECT_EQ(shape(8, {"topology.partition=12x2x3"}), "12 x 2 x 3 torus");
  EXPECT_EQ(shape(8, {"topology.partition=27"}), "3 x 3 x 3 torus");
  for (const std::string wrong : {"4x4", "99x99x99", "0", "999999999999"})
    EXPECT_EQ(lacks(error_of([&] { shape(8, {"topology.partition=" + wrong}); }), {"fits the machine"}), "");
}

TEST(Rails, AMessageStaysOnItsSendersRail) {
  const System system = plain_system("{kind: fat-tree, down: [2, 2], up: [2], rails: 2}", {"node={cores: 2, nics: 2}"});
  const Result result = run_on(system, one_to(7, 1000));
  EXPECT_EQ(result.time, plain_flight(1000, 3));
  EXPECT_EQ(result.network.link_bytes[system.machine.wiring().peer(system.machine.wiring().port_of_nic(6))],
            Bytes(1024));
}

TEST(Damage, OneFailedLinkDisturbsOnlyItsOwnTraffic) {
  const System system = plain_system("{kind: torus, dims: [5, 5]}", {}, {"t0.1 -> t0.0"});
  EXPECT_EQ(run_on(system, one_to(1, 8)).time, plain_flight(8, 4));
  EXPECT_EQ(run_on(system, one_to(5, 8)).time, plain_flight(8, 2));
  const System tree = plain_system("{kind: fat-tree, down: [2, 2], up: [2]}", {}, {"spine1.0 -> leaf1"});
  EXPECT_EQ(run_on(tree, one_to(2, 8)).time, plain_flight(8, 3));
}

TEST(Damage, ASlowLinkSetsThePaceWhicheverWayItsFactorIsWritten) {
  for (const char* slow : {"t0 -> t1:0.25", "t1->t0:4", "100%:25%"}) {
    EXPECT_EQ(run_on(plain_system("{kind: torus, dims: [5]}", {}, {"", {slow}}), one_to(1, 1000)).time,
              plain_flight(1000, 2) + nanoseconds(1024) * 3);
  }
}

TEST(Damage, NodesThatAreCutOffAreNamed) {
  const std::string ring = "{kind: torus, dims: [6]}";
  EXPECT_EQ(lacks(error_of([&] { run_on(plain_system(ring, {}, {"t1 -> t2, t3 -> t4"}), one_to(5, 8)); }),
                  {"cut off 2 nodes", "node2, node3"}),
            "");
  EXPECT_EQ(lacks(error_of([&] { plain_system(ring, {}, {"t1 -> t3"}); }), {"--fail-links", "no link", "t1 -> t"}), "");
}

TEST(Saturation, IsSetByTheWorstNicAndNotByTheMean) {
  const System system = plain_system("{kind: fat-tree, down: [64]}", {}, {"", {"node0 -> leaf0:0.1"}});
  const double found = *saturate(system.config, {"uniform", {}, microseconds(5000)}).saturates_at;
  EXPECT_NEAR(found, 0.115, 0.02);
}

}  // namespace
}  // namespace fabrisim
