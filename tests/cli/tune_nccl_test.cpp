#include "cli/commands.hpp"
#include "protocols/ccl/tuner_file.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

/// Each test sets the costs that its answer rests on, so that none depends on a fitted value.
class TuneNccl : public CommandTest {
 protected:
  TuneNccl() {
    folder.write("gpus.yaml", R"(name: gpus
topology: {kind: fat-tree, down: [4, 4], up: [4]}
links: {bandwidth: 25 GB/s, latency: 100 ns}
packet: {payload: 4096, overhead: 30}
node: {cores: 8, nics: 2}
gpu: {count: 4, switched: true, peer_bandwidth: 300 GB/s}
mpi: {library: nccl}
)");
  }

  /// NCCL's tables know nothing of this, and go on choosing LL and LL128 for small calls.
  static constexpr const char* slow_flags = " --on gpus.yaml --set ccl.ll.latency=1ms --set ccl.ll128.latency=1ms";

  /// Writes `job.sh` with the advice's lines.
  Json advise(const std::string& arguments) {
    Json advice = json("tune " + arguments);
    folder.write("job.sh", join(advice["lines"].get<std::vector<std::string>>(), "\n") + "\n");
    return advice;
  }

  std::vector<std::string> tuner_rows() {
    std::vector<std::string> rows;
    const std::string text = output_of("cat tuner.csv");
    for (const std::string_view line : split(text, "\n")) {
      if (!line.starts_with('#')) rows.emplace_back(line);
    }
    return rows;
  }

  static std::string settings_tried(const Json& advice) { return column(advice["rows"], "setting").dump(); }
};

TEST_F(TuneNccl, TheFileGivesTheStatedTimes) {
  const std::string grid = fmt::format("collectives --nodes 3 --sizes 1KiB,4MiB{}", slow_flags);
  const Json advice = advise(grid + " --emit nccl -o tuner.csv");
  ASSERT_EQ(advice["rows"].size(), 5 * 2);
  EXPECT_NE(column(advice["rows"], "time_s"), column(advice["rows"], "baseline_s"));
  for (const Json& row : advice["rows"]) {
    const std::string call = fmt::format("run {}:ranks={},size={}{}", row["collective"].get<std::string>(),
                                         row["ranks"].dump(), row["bytes"].dump(), slow_flags);
    EXPECT_EQ(json(call + " --env NCCL_TUNER_CONFIG_FILE=tuner.csv")["time_s"], row["time_s"]) << call;
    EXPECT_EQ(json(call)["time_s"], row["baseline_s"]) << call;
    EXPECT_LE(row["time_s"], row["baseline_s"]) << call;
  }
  EXPECT_EQ(lacks(advice["lines"].dump(), {"NCCL_TUNER_PLUGIN=libnccl-tuner-example.so", "NCCL_TUNER_CONFIG_FILE="}),
            "");
  EXPECT_EQ(lacks(advice["verdict"].dump(), {"*nChannels = 1"}), "");

  const Json without_file = json("tune " + grid);
  EXPECT_EQ(without_file["rows"], advice["rows"]);
  EXPECT_EQ(without_file["lines"], Json::array());
}

TEST_F(TuneNccl, ARowHasTheWholeBufferAndCountsNvlinkDomains) {
  advise(fmt::format(
      "collectives --nodes 4 --sizes 64 --collectives allgather --set gpu.domain_nodes=2{} --emit nccl -o tuner.csv",
      slow_flags));
  EXPECT_EQ(tuner_rows(), std::vector<std::string>{"allgather,1024,1024,ring,simple,-1,2,16"});
}

TEST_F(TuneNccl, SizesBetweenThePointsGainAndOtherCallsStay) {
  advise(fmt::format("collectives --nodes 2 --sizes 1KiB,4KiB --collectives allreduce{} --emit nccl -o tuner.csv",
                     slow_flags));
  const auto speed_up = [&](const std::string& workload) {
    const std::string call = "run " + workload + slow_flags;
    return json(call)["time_s"].get<double>() / json(call + " --env-file job.sh")["time_s"].get<double>();
  };
  EXPECT_GT(speed_up("allreduce:ranks=8,size=3000"), 2);
  for (const char* const other :
       {"allreduce:ranks=8,size=1023", "allreduce:ranks=8,size=4097", "allreduce:ranks=12,size=1KiB",
        "allreduce:ranks=8,size=1KiB --ppn 2", "bcast:ranks=8,size=1KiB"})
    EXPECT_EQ(speed_up(other), 1) << other;
}

TEST_F(TuneNccl, FewerChannelsAreWrittenWhereTheyGain) {
  // A proxy serves its channels in turn.
  const std::string machine = " --on gpus.yaml --set ccl.proxy_overhead=10ms --env NCCL_MIN_NCHANNELS=16";
  const Json row =
      advise("collectives --nodes 2 --sizes 1MiB --collectives bcast --emit nccl -o tuner.csv" + machine)["rows"][0];
  const CclChoice choice = ccl_choice_named(row["rule"].get<std::string>());
  EXPECT_GT(choice.channels, 0);
  EXPECT_LT(choice.channels, 16);
  EXPECT_EQ(row["algorithm"], name_of(choice));
  EXPECT_EQ(json("run bcast:ranks=8,size=1MiB --env-file job.sh" + machine)["time_s"], row["time_s"]);
  EXPECT_THROW(ccl_choice_named("ring"), InputError);
}

TEST_F(TuneNccl, AWorkloadReplaysAsStated) {
  const std::string job = fmt::format(" reduce_scatter:ranks=8,size=100,iterations=3{}", slow_flags);
  const Json advice = advise("collectives" + job + " --emit nccl -o tuner.csv");
  EXPECT_EQ(tuner_rows(), std::vector<std::string>{"reducescatter,800,800,ring,simple,-1,2,8"});
  EXPECT_EQ(json("run" + job + " --env-file job.sh")["time_s"], advice["best"]["time_s"]);
  EXPECT_EQ(json("run" + job)["time_s"], advice["baseline"]["time_s"]);
}

TEST_F(TuneNccl, NoRuleGoesPastTheVariablesOrTheHardware) {
  const std::string grid = "collectives --nodes 2 --sizes 1KiB --collectives bcast --emit nccl -o tuner.csv --force";
  const Json pinned = advise(grid + slow_flags + " --env NCCL_PROTO=LL");
  EXPECT_TRUE(tuner_rows().empty());
  EXPECT_EQ(pinned["lines"], Json::array());
  EXPECT_EQ(lacks(pinned["verdict"].dump(), {"NCCL_PROTO=LL", "without a tuner plug-in"}), "");

  const std::string only_ll128 = " --on gpus.yaml --set ccl.ll.latency=1ms --set ccl.simple.latency=1ms";
  EXPECT_EQ(advise(grid + only_ll128)["rows"][0]["rule"], "ring/ll128");
  EXPECT_EQ(advise(grid + only_ll128 + " --set ccl.ll128.usable=false")["rows"].dump().find("ll128"),
            std::string::npos);
}

TEST_F(TuneNccl, WhatCannotBeTunedIsRefused) {
  folder.write("old.csv", "allreduce,0,8,ring,ll,-1,-1,-1\n");
  for (const auto& [options, words] : std::vector<std::pair<std::string, std::string>>{
           {"--emit openmpi -o f", "--emit nccl"},
           {"--emit mpich -o f", "--emit nccl"},
           {"--mpi openmpi-ucx --emit nccl -o f", "--mpi nccl"},
           {"--collectives allreduce,alltoall", "to choose from for alltoall"},
           {"alltoall:ranks=8", "to choose from for alltoall"},
           {"--sizes 0", "0 bytes"},
           {"--nodes 1 --ppn 1", "one GPU"},
           {"--nodes 2 --env NCCL_TUNER_CONFIG_FILE=old.csv", "tune without it"}})
    EXPECT_EQ(lacks(refusal("tune collectives --on gpus.yaml " + options), {words}), "") << options;
  EXPECT_EQ(lacks(refusal("rules --on gpus.yaml"), {"for MPI", "--mpi"}), "");
}

TEST_F(TuneNccl, ThresholdsAreNcclsVariablesAndNoneOfMpis) {
  const std::string job = fmt::format(" allreduce:ranks=8,size=1KiB{}", slow_flags);
  const Json advice = advise("thresholds" + job + " --out tuned");
  EXPECT_EQ(advice["lines"], Json({"export NCCL_PROTO=Simple"}));
  EXPECT_EQ(json("run" + job + " --env-file job.sh")["time_s"], advice["best"]["time_s"]);
  for (const Json& row : advice["rows"]) EXPECT_TRUE(row["variable"].get<std::string>().starts_with("NCCL_")) << row;
  EXPECT_EQ(settings_tried(advice).find("QPS"), std::string::npos);
  EXPECT_EQ(advice["verdict"].dump().find("unexpected"), std::string::npos);
}

TEST_F(TuneNccl, NoListOfProtocolsTurnsOneOn) {
  const auto lists = [&](const std::string& options) {
    Json tried = Json::array();
    const Json advice = json("tune thresholds allreduce:ranks=4,size=1KiB --on gpus.yaml " + options);
    for (const Json& row : advice["rows"]) {
      if (row["variable"] == "NCCL_PROTO" && row["remark"] != "default") tried.push_back(row["setting"]);
    }
    return tried;
  };
  EXPECT_EQ(lists(""), Json({"NCCL_PROTO=^LL128", "NCCL_PROTO=Simple"}));
  EXPECT_EQ(lists("--set ccl.ll128.usable=false"), Json({"NCCL_PROTO=Simple"}));
  EXPECT_EQ(lists("--env NCCL_PROTO=LL128,Simple"), Json({"NCCL_PROTO=Simple"}));
  EXPECT_EQ(lists("--env NCCL_PROTO=Simple"), Json::array());
}

TEST_F(TuneNccl, MoreChannelsComeWithTheirPrice) {
  const std::string job =
      " allreduce:ranks=8,size=64MiB --on gpus.yaml --env NCCL_PROTO=Simple --set ccl.simple.bandwidth=0.1GB/s";
  const Json advice = advise("thresholds" + job);
  EXPECT_EQ(advice["best"]["env"], Json({{"NCCL_MIN_NCHANNELS", "32"}}));
  EXPECT_EQ(lacks(advice["verdict"].dump(), {"takes an SM"}), "");
  EXPECT_EQ(json("run" + job + " --env-file job.sh")["time_s"], advice["best"]["time_s"]);
}

TEST_F(TuneNccl, MoreFlowsEvenOutEcmpBetweenNodes) {
  // The links are so slow that only their collisions count.
  const std::string machine =
      " --on gpus.yaml --set routing.algorithm=ecmp --set links.bandwidth=0.1GB/s --env NCCL_PROTO=Simple";
  const std::string job =
      " allgather:ranks=32,size=64KiB --ppn 1 --placement random --set topology.down=[8,8] --set topology.up=[8]" +
      machine;
  const Json advice = advise("thresholds" + job);
  EXPECT_TRUE(advice["best"]["env"].contains("NCCL_IB_QPS_PER_CONNECTION")) << advice["rows"];
  EXPECT_EQ(json("run" + job + " --env-file job.sh")["time_s"], advice["best"]["time_s"]);
  EXPECT_EQ(settings_tried(advise("thresholds allgather:ranks=4" + machine)).find("QPS"), std::string::npos);
}

}  // namespace
}  // namespace fabrisim
