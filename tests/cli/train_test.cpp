#include "cli/commands.hpp"

namespace fabrisim {
namespace {

class TrainCommands : public CommandTest {
 protected:
  TrainCommands() {
    for (const auto& [name, rate] : {std::pair{"wide", "400 Gb/s"}, {"thin", "10 Gb/s"}}) {
      folder.write(fmt::format("{}.yaml", name), fmt::format(R"(name: {}
topology: {{kind: fat-tree, down: [4]}}
links: {{bandwidth: {}}}
node: {{cores: 2}}
gpu: {{count: 2, teraflops: 100, memory: 2400 MiB}}
mpi: {{library: nccl}}
)",
                                                             name, rate));
    }
  }

  const std::string model = "train:layers=8,hidden=512,sequence=256,vocabulary=512,ranks=8,";
};

TEST_F(TrainCommands, ARunsPartsAddUpAndAreStored) {
  const std::string job = model + "tensor=2,pipeline=2,batch=8 --on thin.yaml";
  const Json result = json("run " + job + " --out kept");
  const Json& training = result["training"];
  const auto time_s = result["time_s"].get<double>();
  EXPECT_NEAR(
      training["compute_s"].get<double>() + training["bubble_s"].get<double>() + result["exposed_s"].get<double>(),
      time_s, 1e-9);
  EXPECT_EQ(training["degrees"]["data"], 2);
  EXPECT_EQ(lacks(run("run " + job), {"MFU", "bubble", "exposed communication", "a GPU"}), "");
  EXPECT_EQ(json("explain kept")["mfu"], result["mfu"]);
  const Json explained = json("explain " + job);
  EXPECT_EQ(explained["training"], training);
  EXPECT_NEAR(explained["efficiency"]["transfer"].get<double>(), 1 - result["exposed_s"].get<double>() / time_s, 1e-6);
  EXPECT_FALSE(json("run halo1d:ranks=2 --on small.yaml").contains("mfu"));
}

TEST_F(TrainCommands, ItCallsNcclUnlessAnotherLibraryIsNamed) {
  folder.write("hpc.yaml", "extends: thin.yaml\nname: hpc\nmpi: {library: generic}\n");
  const std::string job = model + "batch=8,sharding=full --on hpc.yaml";
  const Json over_nccl = json("run " + job + " --mpi nccl")["time_s"];
  EXPECT_EQ(json("run " + job)["time_s"], over_nccl);
  EXPECT_EQ(json("sweep " + job + " --vary batch=8")["rows"][0]["time_s"], over_nccl);
  EXPECT_EQ(json("sweep " + model + "batch=8,sharding=full --vary on=hpc.yaml")["rows"][0]["time_s"], over_nccl);
  EXPECT_NE(json("run " + job + " --mpi generic")["time_s"], over_nccl);
  EXPECT_NE(json("run " + job + " --set mpi.library=generic")["time_s"], over_nccl);
}

TEST_F(TrainCommands, ASweepKeepsTheGpusAndGoesOnPastWhatDoesNotFit) {
  // Without a pipeline the workload is not valid, and with the largest micro-batch it does not fit.
  const std::string command =
      "sweep " + model + "interleave=2,batch=64 --on wide.yaml --vary pipeline=1,4 --vary micro_batch=8,1 --out kept";
  const Json rows = json(command)["rows"];
  EXPECT_EQ(column(rows, "fits"), Json::parse("[null, null, false, true]"));
  EXPECT_EQ(column(rows, "status"), Json({"failed", "failed", "failed", "done"}));
  const Json alone = json("run " + model + "interleave=2,batch=64,pipeline=4 --on wide.yaml");
  for (const char* const key : {"mfu", "exposed_s"}) EXPECT_EQ(rows[3][key], alone[key]);
  EXPECT_EQ(json(command)["rows"][3]["mfu"], alone["mfu"]);
  EXPECT_EQ(lacks(run(command), {"MFU", "does not fit", "needs a pipeline"}), "");
}

TEST_F(TrainCommands, AComparisonGivesEachMachinesMfu) {
  const std::string machines = " --on thin.yaml --on wide.yaml --idle --seeds 1";
  const Json rows = json("compare " + model + "sharding=full" + machines)["rows"];
  EXPECT_EQ(rows[0]["machine"], "wide");
  EXPECT_NEAR(rows[0]["mfu"].get<double>() / rows[1]["mfu"].get<double>(),
              rows[1]["time_s"].get<double>() / rows[0]["time_s"].get<double>(), 1e-6);
  EXPECT_EQ(lacks(refusal("compare " + model + "micro_batch=64" + machines), {"does not fit", "thin"}), "");
}

TEST_F(TrainCommands, FasterGpusHaveAHigherPeak) {
  const std::string job = "run train:layers=2,hidden=4096 --on dgx-h100";
  EXPECT_NEAR(json(job + " --compute-scale 0.25")["mfu"], json(job)["mfu"], 0.01);
}

}  // namespace
}  // namespace fabrisim
