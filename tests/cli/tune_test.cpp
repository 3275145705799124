#include <fstream>
#include <set>

#include "cli/commands.hpp"

namespace fabrisim {
namespace {

class Tune : public CommandTest {
 protected:
  /// The lines that a study tells its user to paste, as a job script.
  void write_job_script(const Json& advice) {
    std::string script;
    for (const Json& line : advice["lines"]) script += line.get<std::string>() + "\n";
    folder.write("job.sh", script);
  }

  /// Long links make a handshake dear.
  const std::string distant = " --on example-torus --set links.latency=5us --ppn 1 ";
};

TEST_F(Tune, ThresholdsGiveTheStatedTimeWhenPasted) {
  for (const char* library : {"mvapich2", "openmpi-ucx", "cray-mpich-cxi", "pami"}) {
    const std::string job = "halo3d:ranks=8,size=40KiB,iterations=2" + distant + "--mpi " + library;
    const Json advice = json("tune thresholds " + job);
    EXPECT_LT(advice["best"]["time_s"], advice["baseline"]["time_s"]) << library;
    EXPECT_EQ(json("run " + job)["time_s"], advice["baseline"]["time_s"]) << library;
    write_job_script(advice);
    EXPECT_EQ(json("run " + job + " --env-file job.sh")["time_s"], advice["best"]["time_s"]) << library;
  }
}

TEST_F(Tune, ThresholdsRespectTheMemoryLimit) {
  folder.write("late.txt", "0 send 1 0 40000\n0 sleep 0.001\n1 sleep 0.001\n1 recv 0 0 40000\n");
  const std::string tune = "tune thresholds late.txt --mpi mvapich2" + distant;
  EXPECT_GE(json(tune)["best"]["unexpected_bytes"], 40000);
  const Json limited = json(tune + "--memory-limit 30000");
  EXPECT_LE(limited["best"]["unexpected_bytes"], 30000);
  EXPECT_EQ(limited["best"]["env"], Json::object());
}

TEST_F(Tune, ThresholdsThatDeadlockAreMarkedAndNotChosen) {
  folder.write("swap.txt", "0 send 1 0 9000\n0 recv 1 0 9000\n1 send 0 0 9000\n1 recv 0 0 9000\n");
  const Json advice = json("tune thresholds swap.txt --mpi mvapich2" + distant);
  EXPECT_EQ(lacks(column(advice["rows"], "status").dump(), {"deadlock", "done"}), "");
  EXPECT_EQ(advice["best"]["status"], "done");
}

TEST_F(Tune, APlacementGivesTheStatedTimeAndIsNeverWorse) {
  for (const char* job : {"halo3d:ranks=32,size=4KiB,iterations=1 --placement random",
                          "fft:ranks=16,size=2KiB --ppn 1 --allocation random", "barrier:ranks=7"}) {
    const Json advice = json(fmt::format("tune placement {} --on small.yaml -o order --force", job));
    EXPECT_LE(advice["best"]["time_s"], advice["baseline"]["time_s"]) << job;
    EXPECT_EQ(json(fmt::format("run {} --on small.yaml", job))["time_s"], advice["baseline"]["time_s"]) << job;
    const std::string_view unplaced = std::string_view(job).substr(0, std::string_view(job).find("--placement"));
    EXPECT_EQ(json(fmt::format("run {} --on small.yaml --placement order", unplaced))["time_s"],
              advice["best"]["time_s"])
        << job;
  }
}

TEST_F(Tune, PlacementRanksTheAllocationsByTheirOwnRuns) {
  const std::string job = " halo1d:ranks=4,size=8,iterations=1 --on small.yaml --set topology.dims=[16] --ppn 1 ";
  const Json allocations = json("tune placement" + job + "-o order")["allocations"];
  ASSERT_EQ(allocations.size(), 3);
  EXPECT_EQ(allocations[0]["allocation"], "first");
  for (const Json& row : allocations) {
    const std::string policy = row["allocation"];
    double total = 0;
    for (const int seed : {1, 2, 3})
      total += json(fmt::format("run{}--placement order --allocation {} --seed {}", job, policy, seed))["time_s"]
                   .get<double>();
    EXPECT_NEAR(row["time_s"], total / 3, 1e-12) << policy;
  }
}

TEST_F(Tune, AThresholdThatGainsOnlyOnTheseNodesIsNotChosen) {
  // The handshake is a share of 0.1 ms of computing that is worth having across the ring, and not between neighbours.
  folder.write("one.txt", "0 sleep 0.0001\n0 send 1 0 20000\n1 recv 0 0 20000\n");
  folder.write("ring.yaml",
               "extends: small.yaml\ntopology: {kind: fat-tree, down: [15, 2], up: [1], nodes: 16}\nlinks: {latency: 1 "
               "ns, level1: {latency: 2 us}}\nswitch: {latency: 0 ns}\nnic: {latency: 0 ns}\n");
  const auto advice = [&](const std::string& allocation) {
    return json("tune thresholds one.txt --on ring.yaml --ppn 1 " + allocation);
  };
  EXPECT_EQ(lacks(column(advice("--allocation 0,15")["rows"], "remark").dump(), {"chosen"}), "");
  for (int seed = 1; seed < 100; ++seed) {
    const std::string random = fmt::format("--allocation random --seed {}", seed);
    if (json("run one.txt --on ring.yaml --ppn 1 " + random)["hops"]["messages"].contains("1")) continue;
    EXPECT_EQ(lacks(column(advice(random)["rows"], "remark").dump(), {"not robust"}), "");
    return;
  }
  FAIL() << "no seed puts the ranks on two leaves";
}

TEST_F(Tune, PlacementPutsPartnersOnOneNode) {
  std::string trace;
  const std::array partners{5, 3, 7, 1, 6, 0, 4, 2};
  for (std::size_t rank = 0; rank < partners.size(); ++rank) {
    trace += fmt::format("{} {} {} 0 100000\n", rank, static_cast<int>(rank) < partners[rank] ? "send" : "recv",
                         partners[rank]);
  }
  folder.write("pairs.txt", trace);
  for (const std::string format : {"mpich", "bluegene"}) {
    const Json advice = json("tune placement pairs.txt --on small.yaml -o order --force --emit " + format);
    const Json placed = json("run pairs.txt --on small.yaml --placement order");
    EXPECT_EQ(placed["hops"]["messages"], Json({{"0", 4}})) << format;
    EXPECT_EQ(placed["time_s"], advice["best"]["time_s"]) << format;
  }
  run("tune placement pairs.txt --on small.yaml -o hosts --emit slurm");
  run("tune placement pairs.txt --on small.yaml -o ranks --emit openmpi");
  std::vector<std::string> hosts(partners.size());
  std::ifstream file(folder.path("hosts"));
  for (std::string& host : hosts) file >> host;
  EXPECT_EQ(std::set(hosts.begin(), hosts.end()).size(), 4);
  for (std::size_t rank = 0; rank < partners.size(); ++rank) {
    EXPECT_EQ(hosts[rank], hosts.at(static_cast<std::size_t>(partners[rank])));
    EXPECT_EQ(lacks(read_file(folder.path("ranks")), {fmt::format("rank {}={} slot=", rank, hosts[rank])}), "");
  }
}

}  // namespace
}  // namespace fabrisim
