// Tidy tables, predictions of what a fit has not seen, and the ranges that come from those.
#include "cli/commands.hpp"

namespace fabrisim {
namespace {

class Ranges : public CommandTest {
 protected:
  Ranges() {
    folder.write("real.yaml",
                 "extends: small.yaml\nname: real\naccuracy: {of: real, low: 0.5, high: 2, median: 0.1, p90: 0.4, "
                 "points: 60, nodes: 1}\n");
  }

  static constexpr const char* head = "set,benchmark,nodes,ranks_per_node,bytes,statistic,value,unit\n";

  /// Writes allreduces on 2 to 8 nodes as `bench` times them, with those on 8 nodes so many times as long.
  void measure(double factor) {
    std::string text = head;
    for (const int nodes : {2, 4, 8}) {
      const Json rows = json(fmt::format(
          "bench allreduce --on small.yaml --ppn 1 --nodes {} --sizes 8,16,32,64,128,256,512,1024,2048,4096",
          nodes))["rows"];
      for (const Json& row : rows) {
        text += fmt::format("jobs/{0},allreduce,{0},1,{1},median-of-slowest,{2},s\n", nodes, row["bytes"].get<int>(),
                            row["max_s"].get<double>() * (nodes == 8 ? factor : 1));
      }
    }
    folder.write("table.csv", text);
  }
};

TEST_F(Ranges, OnlyTheTimeOutsideComputeIsUncertain) {
  const Json result = json("run barrier:ranks=2,compute=1ms --ppn 1 --on real.yaml");
  const double waiting = result["time_s"].get<double>() - 1e-3;
  EXPECT_NEAR(result["range_s"][0], 1e-3 + waiting / 2, 1e-11);
  EXPECT_NEAR(result["range_s"][1], 1e-3 + waiting * 2, 1e-11);
  EXPECT_TRUE(json("run barrier:ranks=2 --on small.yaml")["range_s"].is_null());
}

TEST_F(Ranges, AreWiderWhereNothingWasChecked) {
  const auto reach = [&](const std::string& options) {
    const Json row = json("bench barrier --ppn 1 " + options)["rows"][0];
    return row["range_s"][1].get<double>() / row["time_s"].get<double>();
  };
  folder.write("sibling.yaml", "extends: real.yaml\nname: sibling\n");
  EXPECT_NEAR(reach("--nodes 2 --on real.yaml"), 2, 1e-9);
  for (const char* const other :
       {"--nodes 16 --on real.yaml", "--nodes 2 --on sibling.yaml", "--nodes 2 --on real.yaml --mpi generic",
        "--nodes 2 --on real.yaml --set gpu.count=1 --buffers gpu", "--nodes 2 --on real.yaml --set links.latency=1us"})
    EXPECT_GT(reach(other), 2.1) << other;
  EXPECT_NEAR(reach("--nodes 2 --on real.yaml --set mpi.eager_limit=1KiB"), 2, 1e-9);
  const Json busy = json("run barrier:ranks=2 --ppn 1 --on real.yaml --background 0.1");
  EXPECT_NEAR(busy["range_s"][1].get<double>() / busy["time_s"].get<double>(), 3, 1e-4);
  EXPECT_NEAR(reach("--on real.yaml --background 0.1"), 3, 1e-4);
  EXPECT_TRUE(json("run barrier:ranks=2 --on real.yaml --model analytic")["range_s"].is_null());
  const Json step = json("run train:layers=2,data=1 --on dgx-h100");
  EXPECT_GT(step["range_s"][1].get<double>() / step["time_s"].get<double>(), 1.09);
  EXPECT_EQ(json("describe real.yaml")["validated"], Json({{"median", 0.1}, {"p90", 0.4}, {"points", 60}}));
  EXPECT_TRUE(json("describe sibling.yaml")["validated"].is_null());
  EXPECT_EQ(lacks(run("describe sibling.yaml"), {"inherits what was fitted on real"}), "");
}

TEST_F(Ranges, AreWiderForCallsAndFullNodesThatWereNotMeasured) {
  folder.write("pairs.yaml",
               "extends: real.yaml\naccuracy: {ppn: 1, collectives: false}\nnode: {cores: 4}\nname: real\n");
  const auto reach = [&](const std::string& job) {
    const Json result = json("run " + job + " --on pairs.yaml");
    return result["range_s"][1].get<double>() / result["time_s"].get<double>();
  };
  EXPECT_NEAR(reach("wavefront:ranks=4,compute=0s --ppn 2"), 2, 1e-4);
  EXPECT_NEAR(reach("wavefront:ranks=4,compute=0s --ppn 4"), 2 * 1.3, 1e-4);
  EXPECT_NEAR(reach("allreduce:ranks=4 --ppn 2"), 2 * 1.5, 1e-4);
}

TEST_F(Ranges, ALatencyHardlyDependsOnTheSeedOfItsNoise) {
  const auto latency = [&](int seed) {
    return json(fmt::format("bench latency --on fugaku --set topology.partition=8 --sizes 8 --seed {}",
                            seed))["rows"][0]["time_s"]
        .get<double>();
  };
  for (const int seed : {2, 3, 4, 5}) EXPECT_NEAR(latency(seed) / latency(1), 1, 0.03) << seed;
}

TEST_F(Ranges, AFitSaysWhenItsNodeLacksAMeasuredDistance) {
  folder.write("table.csv",
               "set,benchmark,nodes,ranks_per_node,distance,bytes,value,unit\n"
               "a,pingpong,1,2,same-numa,8,0.3,us\na,pingpong,1,2,other-socket,8,0.9,us\n");
  const std::string fit = "calibrate table.csv --on small.yaml -o fitted.yaml --force";
  EXPECT_EQ(lacks(run(fit + " 2>&1"), {"node.sockets"}), "");
  EXPECT_NE(lacks(run(fit + " --set node.sockets=2 --set node.cores=4 2>&1"), {"distances within a node"}), "");
}

TEST_F(Ranges, EveryRealPresetHasOne) {
  for (const std::string name :
       {"alps", "archer2", "cetus", "frontier", "fugaku", "hyperion", "lassen", "leonardo", "lumi", "lumi-c", "polaris",
        "quartz", "ranger", "sierra", "spock", "vulcan", "dgx-h100 --mpi openmpi-ucx"}) {
    const Json result = json("run bcast:ranks=2 --ppn 1 --on " + name);
    EXPECT_LT(result["range_s"][0], result["time_s"]) << name;
    EXPECT_GT(result["range_s"][1], result["time_s"]) << name;
  }
}

TEST_F(Ranges, AFitIsJudgedByTheLargestJobsBeforeItSeesThem) {
  measure(2);
  const Json fit = json("calibrate table.csv --on small.yaml -o fitted.yaml");
  EXPECT_EQ(fit["validated"]["points"], 10);
  EXPECT_NEAR(fit["validated"]["median"], 0.5, 0.05);
  const Json row = json("bench allreduce --on fitted.yaml --ppn 1 --nodes 8 --sizes 64")["rows"][0];
  EXPECT_NEAR(row["range_s"][1].get<double>() / row["time_s"].get<double>(), 2, 0.2);
}

TEST_F(Ranges, ATidyTableIsPredictedAsBenchTimesItsSlowestRank) {
  measure(1);
  EXPECT_LT(json("validate table.csv --on small.yaml")["error"]["worst"], 0.02);
}

TEST_F(Ranges, ABadRowOfATidyTableIsNamed) {
  for (const auto& [rows, cause] :
       std::map<std::string, std::string>{{"a,allreduce,0,1,8,median,1,us", "`nodes`"},
                                          {"a,allreduce,2,1,8,median,1,weeks", "weeks"},
                                          {"a,allreduce,2,1,8,median,\"1,5\",us", "decimal point"},
                                          {"a,bcast,2,1,8,median,1,us\na,bcast,2,1,8,median,2,us", "twice"}}) {
    folder.write("table.csv", head + rows + "\n");
    EXPECT_EQ(lacks(refusal("validate table.csv --on small.yaml"), {"table.csv:", cause}), "");
  }
}

}  // namespace
}  // namespace fabrisim
