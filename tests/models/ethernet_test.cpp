#include <fmt/format.h>
#include <gtest/gtest.h>

#include "models/topology/distances.hpp"
#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

constexpr const char* two_level_tree = "{kind: fat-tree, down: [8, 4], up: [8]}";
constexpr const char* all_eager = "mpi.eager_limit=1GB";

Script flows_of(std::uint32_t ranks, const std::vector<std::pair<RankId, RankId>>& pairs, Bytes bytes) {
  Script script(ranks);
  for (const auto& [from, to] : pairs) script[from].push_back(send_to(to, 0, bytes));
  for (const auto& [from, to] : pairs) script[to].push_back(receive_from(from, 0));
  return script;
}

Script incast_of(std::uint32_t senders, Bytes bytes) {
  std::vector<std::pair<RankId, RankId>> pairs;
  for (RankId from = 1; from <= senders; ++from) pairs.emplace_back(from, 0);
  return flows_of(senders + 1, pairs, bytes);
}

TEST(Ethernet, AStoringSwitchAddsAPacketsTimeToALoneMessage) {
  const System system = plain_system(two_level_tree, {all_eager, "switch.forwarding=store-and-forward"});
  EXPECT_EQ(run_on(system, flows_of(9, {{0, 8}}, Bytes(50'000))).time, plain_flight(50'000, 3) + nanoseconds(1024) * 3);
}

TEST(Ethernet, AnIncastKeepsItsLinkBusyWhetherItIsPausedOrTrimmed) {
  const double on_wire = 15 * 1000 * nanoseconds(1024).real();
  const auto run = [](const char* flow, const char* control) {
    return run_on(
        plain_system(two_level_tree, {all_eager, "routing.algorithm=spray", "links.latency=5 us", flow, control}),
        incast_of(15, Bytes(1'000'000)));
  };
  const Result paused = run("flow_control={kind: pfc, shared_buffer: 100000}", "congestion_control.kind=none");
  EXPECT_GT(paused.network.paused_ns, 0);
  EXPECT_EQ(paused.network.trimmed, 0);
  EXPECT_NEAR(paused.time.real() / on_wire, 1, 0.01);
  for (const char* control : {"congestion_control.kind=nscc", "congestion_control.kind=rccc"}) {
    const Result trimmed = run("flow_control.kind=trim", control);
    EXPECT_GT(trimmed.network.trimmed, 0) << control;
    EXPECT_NEAR(trimmed.time.real() / on_wire, 1.1, 0.1) << control;
  }
}

TEST(Ethernet, PausesSpreadToABystanderAndEachRateControlSparesIt) {
  // Ranks 8 to 11 flood rank 0, and rank 12 shares only their uplink.
  const auto bystander = [](std::vector<std::string> settings) {
    Script script = flows_of(13, {{8, 0}, {9, 0}, {10, 0}, {11, 0}}, Bytes(4'000'000));
    script[12] = {after(microseconds(4000), send_to(1, 0, Bytes(1'000'000)))};
    script[1] = {receive_from(12, 0), after(seconds(1))};
    settings.insert(settings.end(), {all_eager, "links.level1.bandwidth=4 GB/s"});
    const Time end = run_on(plain_system("{kind: fat-tree, down: [8, 2], up: [1]}", settings), script).time;
    return (end - seconds(1) - microseconds(4000)).real() / plain_flight(1'000'000, 3).real();
  };
  const char* const pfc = "flow_control={kind: pfc, shared_buffer: 2 MB}";
  EXPECT_GT(bystander({pfc}), 2);
  EXPECT_LT(bystander({pfc, "congestion_control.kind=dcqcn", "marking={least: 5000, most: 50000}"}), 1.3);
  EXPECT_GT(bystander({}), 2);
  EXPECT_LT(bystander({"congestion_control.kind=infiniband"}), 1.3);
}

TEST(Ethernet, HashesCollideLessWithMoreFlowsAndLeastWhenSprayed) {
  std::vector<std::pair<RankId, RankId>> pairs;
  for (RankId from = 0; from < 32; ++from) pairs.emplace_back(from, (from + 8) % 32);
  const auto slowdown = [&](const char* routing) {
    return run_on(plain_system(two_level_tree, {all_eager, routing}), flows_of(32, pairs, Bytes(500'000))).time.real() /
           plain_flight(500'000, 3).real();
  };
  const double one = slowdown("routing.algorithm=ecmp");
  const double many = slowdown("routing={algorithm: ecmp, flows_per_pair: 16}");
  const double sprayed = slowdown("routing={algorithm: spray, entropies: 256}");
  // The busiest link carries a whole number of flows.
  EXPECT_GE(one, 1.95);
  EXPECT_LT(many, one);
  EXPECT_LT(sprayed, many);
  // A link's share of a leaf's 2,048 hashes has a deviation of 6%.
  EXPECT_LT(sprayed, 1.3);
}

TEST(Ethernet, APfcDeadlockIsNamedWithItsLinks) {
  std::vector<std::pair<RankId, RankId>> pairs;
  for (RankId from = 0; from < 8; ++from) pairs.emplace_back(from, (from + 3) % 8);
  const auto run = [&](const char* priorities) {
    run_on(plain_system("{kind: torus, dims: [8]}",
                        {all_eager, "flow_control={kind: pfc, shared_buffer: 30000}", priorities}),
           flows_of(8, pairs, Bytes(500'000)));
  };
  EXPECT_EQ(lacks(error_of([&] { run("flow_control.priorities=one"); }), {"PFC has deadlocked", "t0 -> t1"}), "");
  EXPECT_EQ(error_of([&] { run("flow_control.priorities=each-channel"); }), "");
}

TEST(SwitchReductions, TakeOneBuffersTimeOnEachNicAndGoAroundFailedLinks) {
  const auto time = [](const char* nics, const Damage& damage) {
    const System system =
        plain_system(two_level_tree, {"offload.kind=switch", "mpi.collectives.allreduce=offload", nics}, damage);
    Script script(16);
    for (RankId rank = 0; rank < 16; ++rank)
      script[rank] = {take_part_in(Collective::allreduce, rank, Bytes(1'000'000), 0)};
    return run_on(system, script).time.real() / nanoseconds(1'024'000).real();
  };
  EXPECT_NEAR(time("node.nics=1", {}), 1, 0.01);
  EXPECT_NEAR(time("node.nics=2", {}), 0.5, 0.01);
  EXPECT_NEAR(time("node.nics=1", {"30%", {}, 1}), 1, 0.01);
}

TEST(SwitchReductions, TheTreesOfANodesNicsShareNoLinkWhereThereAreEnough) {
  for (const char* const topology :
       {"{kind: fat-tree, down: [8, 16], up: [8]}", "{kind: fat-tree, down: [8, 16], up: [8], parallel: [4]}",
        "{kind: fat-tree, down: [8, 4, 4], up: [8, 4]}",
        "{kind: fat-tree, down: [8, 8, 2], up: [8, 8], rail_optimised: true}"}) {
    for (const int nics : {2, 4, 8}) {
      const System system = plain_system(
          topology, {"offload.kind=switch", "mpi.collectives.allreduce=offload", fmt::format("node.nics={}", nics)});
      Script script(16);
      for (RankId rank = 0; rank < 16; ++rank)
        script[rank] = {take_part_in(Collective::allreduce, rank, Bytes(std::int64_t{200'000} * nics), 0)};
      EXPECT_NEAR(run_on(system, script).time.real() / nanoseconds(204'800).real(), 1, 0.05) << topology << nics;
    }
  }
}

TEST(SwitchReductions, TreesHaveRootsOfTheirOwnWhereAllSwitchesAreJoined) {
  const System system = plain_system("{kind: hyperx, dims: [8], nics_per_switch: 4}",
                                     {"offload.kind=switch", "mpi.collectives.allreduce=offload", "node.nics=4"});
  Script script(8);
  for (RankId rank = 0; rank < 8; ++rank) script[rank] = {take_part_in(Collective::allreduce, rank, Bytes(800'000), 0)};
  // Only a link between two roots carries two of the four trees.
  EXPECT_NEAR(run_on(system, script).time.real() / nanoseconds(204'800).real(), 2, 0.05);
}

TEST(SwitchReductions, TheirLatencyIsPaidOnceAtEachSwitchAndLimitsNoRate) {
  const auto time = [](const char* latency) {
    const System system =
        plain_system(two_level_tree, {"offload.kind=switch", "mpi.collectives.allreduce=offload", latency});
    return run_on(system, "allreduce:ranks=16,size=4MB").time;
  };
  // Through a leaf, the spine, and a leaf again.
  EXPECT_EQ(time("offload.hop_latency=100us") - time("offload.hop_latency=0s"), nanoseconds(300'000));
}

TEST(DirectNetworks, ASlimFlyHasDiameterTwoAndItsDegreeForEveryKindOfField) {
  for (const auto& [q, degree] : {std::pair(3U, 5U), {4U, 6U}, {5U, 7U}, {7U, 11U}, {8U, 12U}, {9U, 13U}, {11U, 17U}}) {
    const System system = plain_system(fmt::format("{{kind: slim-fly, q: {}, nics_per_switch: 1}}", q));
    const Wiring& wiring = system.machine.wiring();
    EXPECT_EQ(wiring.switches(), 2 * q * q);
    const auto [longest, mean] = search_distances(wiring);
    EXPECT_EQ(longest, 2U) << q;
    EXPECT_NEAR(mean, 2 - degree / (wiring.switches() - 1.0), 1e-9) << q;
  }
  EXPECT_EQ(lacks(error_of([] { plain_system("{kind: slim-fly, q: 6}"); }), {"prime's power"}), "");
}

}  // namespace
}  // namespace fabrisim
