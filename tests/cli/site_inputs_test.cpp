#include "cli/commands.hpp"

namespace fabrisim {
namespace {

class SiteInputs : public CommandTest {
 protected:
  SiteInputs() {
    folder.write("tree.conf", "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[3-4]\nSwitchName=top Switches=a,b\n");
  }

  Json hops_on(const std::string& machine) {
    return json("run alltoall:ranks=4,size=8 --ppn 1 --on " + machine)["hops"]["messages"];
  }
  Json placed_by(const std::string& text, const std::string& options = "") {
    folder.write("hosts", text);
    folder.write("chain.txt",
                 "0 send 1 0 8\n1 recv 0 0 8\n1 send 2 0 999\n2 recv 1 0 999\n2 send 3 0 64\n3 recv 2 0 64\n");
    return json("run chain.txt --on tree.conf --set node.cores=2 --placement hosts " + options)["digest"];
  }
  double predicted_for(const std::string& output) {
    folder.write("one.out", output);
    folder.write("all.yaml", "measurements:\n  - {file: one.out, nodes: 4, ppn: 1}\n");
    return json("validate all.yaml --on small.yaml")["rows"][0]["predicted"];
  }
};

TEST_F(SiteInputs, EachOfSlurmsFormsGivesTheSameTree) {
  folder.write("leaves.conf", "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[3-4]\n");
  folder.write("including.conf", "INCLUDE leaves.conf\nSwitchName=top Switches=a,b\n");
  folder.write("blocks.conf", "BlockSizes=2\nBlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n[3-4]\n");
  folder.write("topology.yaml", R"(---
- topology: login
  flat: true
- topology: main
  cluster_default: true
  tree:
    switches:
      - {switch: top, children: "a,b"}
      - switch: a
        nodes: n[1-2]
      - switch: b
        nodes: [n3, n4]
- topology: racks
  block:
    block_sizes: [2, 4]
    blocks:
      - block: a
        nodes: n[1-2]
      - block: b
        nodes: n[3-4]
- topology: cube
  torus3d: {toruses: [{name: t, dims: {x: 2, y: 2, z: 1}, nodes: "n[1-4]"}]}
)");
  for (const char* machine :
       {"including.conf", "blocks.conf", "topology.yaml", "topology.yaml --set topology.name=racks"})
    EXPECT_EQ(hops_on(machine), hops_on("tree.conf")) << machine;
  EXPECT_EQ(lacks(refusal("describe topology.yaml --set topology.name=login"), {"topology.yaml:", "flat"}), "");
  EXPECT_EQ(lacks(refusal("describe topology.yaml --set topology.name=cube"), {"torus3d"}), "");
  folder.write("loop.conf", "Include loop.conf\n");
  EXPECT_EQ(lacks(refusal("describe loop.conf"), {"loop.conf:1", "itself"}), "");
}

TEST_F(SiteInputs, NeighbouringBlocksPairUp) {
  folder.write(
      "blocks.conf",
      "BlockName=a Nodes=n1\nBlockName=b Nodes=n2\nBlockName=c Nodes=n3\nBlockName=d Nodes=n4\nBlockSizes=1,2\n");
  EXPECT_EQ(hops_on("blocks.conf"), Json({{"3", 4}, {"5", 8}}));
  folder.write("odd.conf", "BlockName=a Nodes=n1\nBlockSizes=1,3\n");
  EXPECT_EQ(lacks(refusal("describe odd.conf"), {"odd.conf:2", "power of two"}), "");
}

TEST_F(SiteInputs, HostAndRankFilesMeanWhatTheirPlainFormsDo) {
  const Json plain = placed_by("n3\nn3\nn1\nn2\n");
  EXPECT_NE(placed_by("n3\nn1\nn3\nn2\n"), plain);
  EXPECT_EQ(placed_by("n3*2, n1 # two\nn2*9\n"), plain);
  EXPECT_EQ(placed_by("n3:2\nn[1-2]\n"), plain);
  EXPECT_EQ(placed_by("n3 slots=2\nn1 slots = 1 max_slots=4\nn2 slots=2\n"), plain);
  EXPECT_EQ(placed_by("rank 3=+n1 slot=0\nrank 0=+n2 slot=0\nrank 1=n3 slot=1\nrank 2=+n0 slot=0\n"), plain);
  EXPECT_EQ(placed_by("rank 0=+n0 slot=0\nrank 1=+n0 slot=1\nrank 2=+n1 slot=0\nrank 3=+n2 slot=0\n",
                      "--allocation n3,n1,n2"),
            plain);
}

TEST_F(SiteInputs, TheSizeOfImbsReduceScatterDependsOnItsVersion) {
  const auto imb = [&](const std::string& version, int bytes) {
    return predicted_for(
        fmt::format("#  Intel(R) MPI Benchmarks {}, MPI-1 part\n# Benchmarking Reduce_scatter\n# #processes = "
                    "4\n#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n{} 10 1.00 1.00 1.00\n",
                    version, bytes));
  };
  const double whole =
      predicted_for("# OSU MPI Reduce_scatter Latency Test v7.4\n# Size Avg Latency(us)\n65536 1.00\n");
  for (const char* version : {"2018 Update 1", "2019", "4.1"}) EXPECT_EQ(imb(version, 65536), whole) << version;
  for (const char* version : {"2019 Update 1", "2021.7"}) EXPECT_EQ(imb(version, 16384), whole) << version;
}

TEST_F(SiteInputs, EachOfOsusDatatypesIsACurve) {
  folder.write("types.out",
               "# OSU MPI Latency Test v7.4\n# Datatype: MPI_CHAR.\n# Size Avg Latency(us)\n1 1.50\n4 1.60\n# "
               "Datatype: MPI_INT.\n# Size Avg Latency(us)\n4 1.70\n");
  EXPECT_EQ(column(json("validate types.out --on small.yaml")["rows"], "bytes"), Json({1, 4, 4}));
}

TEST_F(SiteInputs, TheMostNeighboursRunOnTheRichestFabric) {
  std::string with;
  for (int i = 0; i < 32; ++i) with += " --with barrier:ranks=2";
  for (const char* machine : {"example-dragonfly --set congestion_control.kind=endpoint --background 1%",
                              "mira-midplane", "example-fat-tree --model analytic"})
    EXPECT_EQ(json(fmt::format("run allreduce:ranks=4 --ppn 1 --on {}{}", machine, with))["neighbours"].size(), 32)
        << machine;
  EXPECT_EQ(
      lacks(refusal("run allreduce:ranks=4 --on example-dragonfly --with barrier:ranks=2" + with), {"--with", "32"}),
      "");
}

TEST_F(SiteInputs, GpuBuffersGetOneRankForEachGpu) {
  folder.write("gpus.yaml", "extends: small.yaml\nnode: {cores: 16}\ngpu: {count: 4}\n");
  EXPECT_EQ(json("run allreduce:ranks=16 --on gpus.yaml")["ppn"], 16);
  EXPECT_EQ(json("run allreduce:ranks=16 --on gpus.yaml --buffers gpu --ppn 8")["ppn"], 8);
  for (const char* command : {"run allreduce:ranks=16 --buffers gpu", "run halo3d:ranks=8,gpu=host-driven",
                              "bench allreduce --nodes 2 --sizes 8 --buffers gpu"})
    EXPECT_EQ(json(fmt::format("{} --on gpus.yaml", command))["ppn"], 4) << command;
}

TEST_F(SiteInputs, APlacementFileDecidesWhoSharesASocket) {
  const auto time_with = [&](const std::string& file) {
    folder.write("places", file);
    return json(
               "run bcast:ranks=4,size=8 --on small.yaml --set 'node={cores: 8, sockets: 2, numa_domains: 2, "
               "other_socket: {latency: 1 s}}' --set mpi.collectives.bcast=binomial --placement places")["time_s"]
        .get<double>();
  };
  const auto on_slots = [&](std::array<const char*, 4> slots) {
    std::string file;
    for (std::size_t rank = 0; rank < 4; ++rank) file += fmt::format("rank {}=+n0 slot={}\n", rank, slots.at(rank));
    return time_with(file);
  };
  EXPECT_NEAR(on_slots({"0", "1", "2-3", "3"}), 0, 0.01);
  EXPECT_NEAR(on_slots({"1:0", "1:1-2", "7", "1:*"}), 0, 0.01);
  EXPECT_NEAR(on_slots({"S0:C0", "0:*", "0:*", "0:*"}), 0, 0.01);
  EXPECT_NEAR(on_slots({"0-7", "0-7", "0-7", "0-7"}), 1, 0.01);
  // Rank 3 gets the data from the root by way of another.
  EXPECT_NEAR(on_slots({"0", "4", "5", "1"}), 2, 0.01);
  EXPECT_NEAR(time_with("0,3,1,2\n"), 2, 0.01);
  EXPECT_NEAR(time_with("0,1,2,3\n"), 1, 0.01);
  folder.write("places", "rank 0=+n0 slot=2:0\n");
  EXPECT_EQ(lacks(refusal("run barrier:ranks=1 --on archer2 --placement places"), {"places:1", "no socket"}), "");
}

}  // namespace
}  // namespace fabrisim
