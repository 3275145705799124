#include "cli/commands.hpp"

namespace fabrisim {
namespace {

class Tender : public CommandTest {
 protected:
  Tender() {
    const std::string common = "node: {cores: 1}\ncost: {currency: EUR, switch: 1000, nic: 0, cable: 0}\n";
    folder.write("full.yaml", common + "topology: {kind: fat-tree, down: [8, 4], up: [8]}\n");
    folder.write("thin.yaml", common + "topology: {kind: fat-tree, down: [8, 4], up: [1]}\n");
  }

  static Json row_of(const Json& comparison, const std::string& machine) {
    return *std::ranges::find(comparison["rows"], machine,
                              [](const Json& row) { return row["machine"].get<std::string>(); });
  }

  const std::string bids = " --on full.yaml --on thin.yaml ";
  const std::string alltoall = "compare alltoall:ranks=12,size=16KiB";
};

TEST_F(Tender, AWorkloadCountsByItsShareWhateverItsLength) {
  const auto throughput = [&](const std::string& others) {
    return row_of(json(alltoall + others + bids + "--idle --seeds 1 --allocation spread"), "thin")["throughput"]
        .get<double>();
  };
  const double alone = throughput("");
  EXPECT_LT(alone, 0.6);
  for (const char* const compute : {"1ms", "1s"})
    EXPECT_NEAR(throughput(fmt::format(" barrier:ranks=1,compute={} --shares 1,3", compute)), std::pow(alone, 0.25),
                1e-6);
  EXPECT_EQ(lacks(refusal(alltoall + bids + "--shares 1,2"), {"--shares", "1 workload"}), "");
}

TEST_F(Tender, WithPricedNodesTheRankingIsByWorkForTheMoney) {
  const std::string command =
      "compare alltoall:ranks=12,size=16KiB,compute=100us" + bids + "--idle --seeds 1 --allocation spread";
  EXPECT_EQ(json(command)["ranked_by"], "time");
  const Json cheap_nodes = json(command + " --set cost.node=10");
  EXPECT_EQ(cheap_nodes["recommended"], "thin");
  const Json full = row_of(cheap_nodes, "full");
  const Json thin = row_of(cheap_nodes, "thin");
  EXPECT_NEAR(full["performance_per_cost"].get<double>(),
              thin["time_s"].get<double>() / full["time_s"].get<double>() * 5320 / 12'320, 1e-9);
  EXPECT_EQ(json(command + " --set cost.node=10000")["rows"][0]["machine"], "full");
}

TEST_F(Tender, OneLibraryAndNodeLeaveOnlyWhatIsDueToTheFabric) {
  folder.write("slow.yaml", "extends: full.yaml\nmpi: {library: openmpi-ucx, send_overhead: 5 us}\n");
  const Json comparison = json(alltoall + " --on full.yaml --on slow.yaml --idle --seeds 1 --allocation first");
  const Json slow = row_of(comparison, "slow");
  const double full_s = row_of(comparison, "full")["time_s"];
  EXPECT_GT(slow["time_s"], 2 * full_s);
  EXPECT_NEAR(slow["same_library_s"].get<double>() / full_s, 1, 1e-9);
  EXPECT_EQ(lacks(comparison["verdict"].dump(), {"with the node and library of full, slow takes"}), "");
}

TEST_F(Tender, OneLibraryIsTriedOnEveryAllocation) {
  folder.write("slow.yaml", "extends: thin.yaml\nmpi: {library: openmpi-ucx}\n");
  const std::string options = " --idle --seeds 1 --allocation first,spread";
  const Json alike = row_of(json(alltoall + " --on full.yaml --on slow.yaml" + options), "slow")["same_library_s"];
  EXPECT_NEAR(alike.get<double>() / row_of(json(alltoall + bids + options), "thin")["time_s"].get<double>(), 1, 1e-9);
}

TEST_F(Tender, ReductionsInSwitchesGoWithTheirFabric) {
  folder.write("sharp.yaml", "extends: full.yaml\noffload: {kind: switch}\nmpi: {collectives: {barrier: offload}}\n");
  for (const char* const both : {" --on sharp.yaml --on full.yaml", " --on full.yaml --on sharp.yaml"}) {
    const Json rows = json(std::string("compare barrier:ranks=16 --idle --seeds 1") + both)["rows"];
    EXPECT_EQ(column(rows, "same_library_s"), column(rows, "time_s"));
  }
}

TEST_F(Tender, BesideAMachineWithNcclAllRunOnTheirGpus) {
  const std::string command = "compare allreduce:ranks=16,size=1MiB --idle --seeds 1 --allocation first --on alps";
  const Json beside = json(command + " --on dgx-a100");
  EXPECT_EQ(row_of(beside, "alps")["time_s"], row_of(json(command + " --on lumi --buffers gpu"), "alps")["time_s"]);
  EXPECT_EQ(lacks(shell(folder, "fabrisim " + command + " --on dgx-a100").err, {"NCCL", "GPUs"}), "");
}

TEST_F(Tender, TheTasksOfAnArrayKeepAllRunsAndAChangedLogKeepsNoneThatItDecides) {
  folder.write("jobs.txt", "JobID|NNodes|Submit|Elapsed\n1|5|0|10:00\n2|6|0|10:00\n3|7|0|10:00\n");
  const std::string command = alltoall + bids + "--jobs jobs.txt --seeds 2";
  const Json array = json(command + " --out kept --emit slurm");
  EXPECT_EQ(array["points"], 2 * (2 + 2 + 3));
  output_of("for task in $(seq 0 13); do SLURM_ARRAY_TASK_ID=$task sh kept/compare.sbatch || exit 1; done");
  const Json gathered = json(command + " --out kept");
  EXPECT_EQ(gathered["cached"], 14);
  EXPECT_EQ(gathered["rows"], json(command)["rows"]);
  for (const Json& row : gathered["workloads"]) EXPECT_LE(row["median_s"], row["p95_s"]);
  folder.write("jobs.txt", "JobID|NNodes|Submit|Elapsed\n1|9|0|10:00\n2|9|0|10:00\n");
  EXPECT_LE(json(command + " --out kept")["cached"], 4);
}

TEST_F(Tender, ARunAmongALogsJobsIsStoredWithThem) {
  folder.write("jobs.txt", "JobID|NNodes|Submit|Elapsed\n1|5|0|10:00\n2|1|0|10:00\n3|7|0|10:00\n4|99|0|10:00\n");
  const Json result = json("run alltoall:ranks=12 --on thin.yaml --jobs jobs.txt --out busy");
  EXPECT_EQ(column(result["neighbours"], "nodes"), Json({5, 7}));
  EXPECT_EQ(json("rerun busy")["digest"], result["digest"]);
}

TEST_F(Tender, ANeighbourTakesOnlyItsOwnNodesFromAJobMix) {
  const std::string job = "run barrier:ranks=2 --ppn 1 --on small.yaml --set topology.dims=[8,8] --jobs usual";
  const auto nodes_in = [](const std::string& text) {
    return std::stoi(text.substr(text.rfind(" on ", text.find("of them use the fabric")) + 4));
  };
  EXPECT_GE(nodes_in(run(job + " --with barrier:ranks=16@random")), nodes_in(run(job)) - 16);
}

}  // namespace
}  // namespace fabrisim
