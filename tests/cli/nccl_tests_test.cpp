#include "cli/commands.hpp"

namespace fabrisim {
namespace {

class NcclTests : public CommandTest {
 protected:
  NcclTests() {
    folder.write("gpus.yaml",
                 "topology: {kind: fat-tree, down: [8]}\nnode: {nics: 2}\ngpu: {count: 2}\nmpi: {library: nccl}\n");
  }

  /// What the suite would print for two such nodes, if they were as `changes` say.
  std::string output(const std::string& collective, const std::string& changes = "") {
    std::string text =
        "# nThread 1 nGpus 1 minBytes 64 maxBytes 268435456 step: 4(factor) warmup iters: 5 iters: 20\n#\n";
    for (int rank = 0; rank < 4; ++rank)
      text += fmt::format("#  Rank  {} Group  0 Pid   71{} on  host{} device  {} [0x07] A GPU\n", rank, rank, rank / 2,
                          rank % 2);
    text +=
        "host0:1:1 [0] NCCL INFO Connected all rings\n"
        "#       size         count      type   redop    root     time   algbw   busbw #wrong     time   algbw   busbw "
        "#wrong\n";
    const std::string sizes = "16,256,4KiB,64KiB,1MiB,16MiB,256MiB";
    const Json bench = json(fmt::format("bench {} --on gpus.yaml --nodes 2 --sizes {} {}", collective, sizes, changes));
    for (const Json& row : bench["rows"]) {
      const std::int64_t bytes = row["bytes"].get<std::int64_t>() * (collective == "allreduce" ? 1 : 4);
      text += fmt::format("  {} {} float sum -1 {:.2f} 1.00 1.50 0 1.00 1.00 1.50 0\n", bytes, bytes / 4,
                          row["time_s"].get<double>() * 1e6);
    }
    return text + "# Avg bus bandwidth    : 1.5\n";
  }
};

TEST_F(NcclTests, TheirSizesAreWholeBuffersAndTheirNamesMayStandInTheFileOrOnIt) {
  folder.write("all_gather_perf.log", output("allgather"));
  folder.write("both.log", "# Collective test starting: alltoall_perf\n" + output("alltoall") +
                               "# Collective test starting: reduce_scatter_perf\n" + output("reduce_scatter"));
  output_of("sed 's/^/ 0: /; s/$/\\r/' both.log > labelled.log");
  const Json checked = json("validate all_gather_perf.log both.log labelled.log --on gpus.yaml");
  EXPECT_EQ(checked["error"]["points"], 5 * 7);
  EXPECT_LT(checked["error"]["worst"], 0.001);
}

TEST_F(NcclTests, AFitFindsWhatWasChangedAndLeavesMpiAlone) {
  folder.write("all_reduce.log", output("allreduce", "--set ccl.nic_efficiency=50% --set ccl.kernel_overhead=30us"));
  EXPECT_LT(json("calibrate all_reduce.log --on gpus.yaml -o fitted.yaml")["error"]["median"], 0.03);
  const std::string fitted = output_of("cat fitted.yaml");
  EXPECT_EQ(lacks(fitted, {"ccl.nic_efficiency: !fitted ", "ccl.accuracy.of"}), "");
  EXPECT_EQ(fitted.find("\nmpi."), std::string::npos);
  const auto large = [&](const std::string& machine) {
    return json("run allreduce:ranks=8,size=1GiB --on " + machine)["time_s"].get<double>();
  };
  EXPECT_NEAR(large("fitted.yaml") / large("gpus.yaml --set ccl.nic_efficiency=50%"), 1, 0.03);
}

TEST_F(NcclTests, WhatCannotBeUsedIsNamed) {
  const std::string text = output("allreduce");
  folder.write("run.log", text);
  EXPECT_EQ(lacks(refusal("validate run.log --on gpus.yaml"), {"run.log:8", "benchmark"}), "");
  folder.write("allreduce.log", text);
  EXPECT_EQ(lacks(refusal("validate allreduce.log --on gpus.yaml --mpi generic"), {"nccl", "--mpi"}), "");
  folder.write("allreduce.log", text.substr(0, text.rfind(" 1.00 1.00")));
  EXPECT_EQ(lacks(refusal("validate allreduce.log --on gpus.yaml"), {"cut short"}), "");
}

}  // namespace
}  // namespace fabrisim
