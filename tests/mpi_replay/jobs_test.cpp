#include <gtest/gtest.h>

#include "mpi_replay/workloads/gpcnet.hpp"
#include "support/engines.hpp"
#include "support/fixtures.hpp"
#include "tools/api/benchmarks.hpp"
#include "tools/report/stored_scenario.hpp"

namespace fabrisim {
namespace {

class Placing : public testing::Test {
 protected:
  /// Each rank's node, as one digit.
  std::string nodes(const std::string& placement, const std::string& allocation = "first", std::uint32_t ranks = 6) {
    WorkloadInfo workload;
    workload.ranks = ranks;
    std::string digits;
    for (const RankSlot slot : place_job(machine, workload, {2, placement, allocation}).placement)
      digits += std::to_string(slot.node);
    return digits;
  }
  std::string error_in_file(const std::string& text) {
    return error_of([&] { nodes(folder.write("ranks", text), "first", 3); });
  }

  Machine machine = plain_system("{kind: torus, dims: [3, 3]}", {"node.cores=2"}).machine;
  Folder folder;
};

TEST_F(Placing, OrdersAndAllocations) {
  EXPECT_EQ(nodes("block"), "001122");
  EXPECT_EQ(nodes("cyclic"), "012012");
  EXPECT_EQ(nodes("folded"), "012210");
  EXPECT_EQ(nodes("BAT"), "003366");
  EXPECT_EQ(nodes("tba", "first", 8), "03610361");
  EXPECT_EQ(nodes("block", "spread"), "003366");
  EXPECT_EQ(nodes("block", "node[7,2-5]"), "772233");
  EXPECT_EQ(nodes("block", "8,1-2"), "881122");
  std::string shuffled = nodes("random", "first", 18);
  EXPECT_NE(shuffled, nodes("block", "first", 18));
  std::sort(shuffled.begin(), shuffled.end());
  EXPECT_EQ(shuffled, nodes("block", "first", 18));
  EXPECT_NE(nodes("block", "random"), nodes("block"));
  EXPECT_EQ(lacks(error_of([&] { nodes("block", "node[1-2]"); }), {"needs 3 nodes", "has 2"}), "");
}

TEST_F(Placing, FilesAreFollowedOrTheirLineIsNamed) {
  EXPECT_EQ(nodes(folder.write("order", "# ranks\n5,0,\n4-1\n")), "022110");
  EXPECT_EQ(nodes(folder.write("map", "2 2 1 # rank 0\n0 1 0\n2 2 0\n"), "first", 3), "818");
  EXPECT_EQ(lacks(error_in_file("0,1\n1,2\n"), {"ranks:2", "duplicate", "rank 1"}), "");
  EXPECT_EQ(lacks(error_in_file("0,\n2\n"), {"ranks:2", "rank 1 is missing"}), "");
  EXPECT_EQ(lacks(error_in_file("0 0 0\n0 1 0\n0 0 0\n"), {"ranks:3", "duplicate"}), "");
  EXPECT_EQ(lacks(error_in_file("0 0 0\n0 3 0\n"), {"ranks:2", "0 to 2"}), "");
  EXPECT_EQ(lacks(error_in_file("0 0 0\n"), {"rank 1 is missing"}), "");
}

class Neighbours : public testing::Test {
 protected:
  /// The main job and its neighbour each stream across the one link between two leaves.
  Result run(const std::vector<std::string>& with, const std::string& own_class = "", const Execution& execution = {},
             const std::string& main = "0 send 1 0 1000000\n1 recv 0 0 1000000\n") {
    const std::vector<std::string> settings{"topology={down: [4, 2], up: [1]}",
                                            "links.bandwidth=1GB/s",
                                            "packet={payload: 1000, overhead: 0}",
                                            "node.cores=1",
                                            "switch.buffer=8000",
                                            "traffic.default=usual",
                                            "traffic.classes={usual: {priority: 1, share: 20%}, urgent: {priority: 2}}",
                                            "traffic.classes={bulk: {share: 25%}, peer: {priority: 1, share: 20%}}"};
    Scenario scenario{.machine = config_of({"example-fat-tree", settings, "ideal"}),
                      .workload = load_workload(folder.write("main.txt", main)),
                      .layout = {0, "block", "node[0,4]"},
                      .background = background,
                      .traffic_class = own_class};
    for (const std::string& text : with) {
      const auto [workload, allocation] = split_neighbour(text);
      scenario.neighbours.push_back({load_workload(workload), allocation});
    }
    return simulate(scenario, execution);
  }

  Folder folder;
  double background = 0;
  const std::string stream = "bcast:ranks=2,size=16000@node[1,5]";
};

TEST_F(Neighbours, RepeatWhileTheMainJobLastsAndAreCountedApart) {
  const Result alone = run({});
  const Result shared = run({stream});
  EXPECT_NEAR(shared.time.real() / alone.time.real(), 2, 0.03);
  EXPECT_EQ(shared.network.link_bytes, alone.network.link_bytes);
  EXPECT_EQ(shared.network.switch_crossings, alone.network.switch_crossings);
  EXPECT_NEAR(static_cast<double>(shared.neighbours.at(0).passes), 1000000.0 / 16000, 3);
  EXPECT_EQ(run({"barrier:ranks=1"}).time, alone.time);
  EXPECT_EQ(lacks(error_of([&] { run({"barrier:ranks=2@node[3-4]"}); }), {"node4 belongs to another job"}), "");
}

TEST_F(Neighbours, StopAtTheSameInstantOnEveryEngine) {
  background = 0.2;
  const Result windows = run({stream}, "urgent");
  EXPECT_NEAR(windows.background.value().accepted, 0.1, 0.11);
  for (const EngineFactory& engine : {EngineFactory(make_heap_engine), EngineFactory(make_reversed_engine)}) {
    const Result other = run({stream}, "urgent", {engine});
    EXPECT_EQ(other.digest, windows.digest);
    EXPECT_EQ(other.network.neighbours_link_bytes, windows.network.neighbours_link_bytes);
  }
}

TEST_F(Neighbours, ClassesDivideALinkByShareAndThenPriority) {
  EXPECT_NEAR(to_seconds(run({stream}, "urgent").time), 1e-3 / 0.8, 3e-5);
  EXPECT_NEAR(to_seconds(run({stream}, "bulk").time), 1e-3 / 0.25, 1e-4);
  EXPECT_NEAR(to_seconds(run({stream}, "peer").time), 1e-3 / 0.5, 5e-5);
}

TEST_F(Neighbours, DeadlockIsJudgedByJob) {
  const std::string stuck = "0 recv 1 0 8\n1 recv 0 0 8\n";
  EXPECT_EQ(lacks(error_of([&] { run({stream}, "", {}, stuck); }), {"deadlock: 2 of 2"}), "");
  EXPECT_EQ(lacks(error_of([&] { run({folder.write("other.txt", stuck)}); }), {"neighbour", "other.txt", "deadlock"}),
            "");
}

TEST(Gpcnet, CongestionControlShieldsTheCanaries) {
  const auto impact = [](const std::string& control) {
    const Scenario scenario{
        .machine = config_of(
            {"example-fat-tree", {"topology={down: [10, 4], up: [10]}", "routing.algorithm=adaptive", control}}),
        .layout = {1}};
    const Congestion result = bench_congestion(scenario, 40, microseconds(200));
    EXPECT_EQ(result.loaded[0].count(), 8 * gpcnet::iterations[0]);
    return result.loaded[0].mean().real() / result.isolated[0].mean().real();
  };
  const double controlled = impact("congestion_control={kind: endpoint, threshold: 16KiB}");
  EXPECT_LT(controlled, 1.5);
  EXPECT_GT(impact("congestion_control.kind=none"), 1.3 * controlled);
}

}  // namespace
}  // namespace fabrisim
