// Commands must find what really limits a run, be it in the node, at a NIC or in the fabric.
#include "cli/commands.hpp"

namespace fabrisim {
namespace {

using Bottlenecks = CommandTest;

TEST_F(Bottlenecks, WhatIfsChangeTheNicsWayIntoTheNode) {
  const std::string job = "bcast:ranks=2,size=1MB --on small.yaml --ppn 1 --set ";
  const auto share_under = [&](const std::string& name, const std::string& key) {
    const Json seen = json("explain " + job + key);
    for (const Json& row : seen["what_if"]) {
      if (row["name"] == name) return row["time_s"].get<double>() / seen["time_s"].get<double>();
    }
    return -1.0;
  };
  for (const char* const key : {"nic.host_bandwidth=100MB/s", "node.io_bandwidth=100MB/s"}) {
    EXPECT_NEAR(share_under("double-bandwidth", key), 0.5, 0.01) << key;
    EXPECT_NEAR(share_under("ideal-network", key), 0, 0.01) << key;
  }
  EXPECT_NEAR(share_under("half-latency", "nic.host_latency=1s"), 0.5, 0.01);
  EXPECT_NEAR(share_under("ideal-network", "nic.host_latency=1s"), 0, 0.01);
}

TEST_F(Bottlenecks, NoEagerLimitLiftsTheNicsWayIntoTheNode) {
  for (const char* const protocol : {"eager_limit=16KiB", "eager_limit=2MB", "segmented_limit=2MB"}) {
    const Json result = json(fmt::format(
        "run bcast:ranks=2,size=1MB --on small.yaml --ppn 1 --set nic.host_bandwidth=100MB/s --set mpi.{}", protocol));
    EXPECT_NEAR(result["time_s"], 0.01, 1e-4) << protocol;
  }
}

TEST_F(Bottlenecks, TwiceTheBandwidthMeetsTheSameBackground) {
  const std::string job = " bcast:ranks=2,size=100kB --on small.yaml --ppn 1 --allocation 0,10 --background ";
  const Json doubled = json("explain" + job + "40%")["what_if"][1];
  EXPECT_EQ(doubled["name"], "double-bandwidth");
  EXPECT_EQ(doubled["time_s"], json("run" + job + "20% --set links.bandwidth=2GB/s")["time_s"]);
}

TEST_F(Bottlenecks, PacketsOnALongCableAreNoBacklog) {
  const Json seen = json(
      "saturate --on small.yaml --set 'topology={kind: fat-tree, down: [1, 2], up: [1]}' --pattern bit-complement "
      "--set links.level1.latency=2ms --set switch.buffer=16MiB --duration 20ms");
  EXPECT_GT(seen["saturation"], 0.95);
}

TEST_F(Bottlenecks, AHyperxIsCutIntoEqualHalves) {
  // Trying all cuts of 3 x 4 switches into six and six gives 12 links.
  const Json seen = json("describe small.yaml --set 'topology={kind: hyperx, dims: [3, 4], nics_per_switch: 4}'");
  EXPECT_EQ(seen["bisection_bytes_per_s"], 12e9);
}

TEST_F(Bottlenecks, AStreamNamesTheNicsWayIntoTheNode) {
  const std::string stream = "bench bandwidth --on small.yaml --sizes 1MB";
  EXPECT_EQ(json(stream)["rows"][0]["limit"], "link");
  for (const char* const more : {" --set nic.host_bandwidth=700MB/s", " --set nic.host_bandwidth=100MB/s"})
    EXPECT_EQ(json(stream + more)["rows"][0]["limit"], "nic") << more;
  const Json puts = json(stream + " --op put --buffers gpu --set gpu.count=1 --set gpu.host_bandwidth=100MB/s" +
                         " --set nic.host_bandwidth=9GB/s");
  EXPECT_NEAR(puts["rows"][0]["bytes_per_s"], 1e8, 5e6);
}

TEST_F(Bottlenecks, ACheckpointLeavesItsGpuAndItsNodeAtTheirRates) {
  const std::string job =
      "run checkpoint:ranks=1,size=10MB,stripe=100kB --on small.yaml --set storage.nodes=1 --set "
      "storage.bandwidth=9GB/s";
  for (const char* const more :
       {" --buffers gpu --set gpu.count=1 --set gpu.host_bandwidth=100MB/s", " --set nic.host_bandwidth=100MB/s"})
    EXPECT_NEAR(json(job + more)["time_s"], 0.1, 0.001) << more;
}

TEST_F(Bottlenecks, NcclSendsNoFasterThanItsNicReads) {
  const Json seen = json("run bcast:ranks=2,size=100MB --on dgx-h100 --ppn 1 --set nic.host_bandwidth=1GB/s");
  EXPECT_NEAR(seen["time_s"], 0.105, 0.005);
}

TEST_F(Bottlenecks, GpusCopyAtTheRatesOfTheirOwnLinks) {
  const auto time_of = [&](const std::string& job) {
    return json("run " + job + " --buffers gpu")["time_s"].get<double>();
  };
  EXPECT_GT(time_of("alltoall:ranks=8,size=100MB --on dgx-h100 --mpi openmpi4-ucx"), 7e8 / 450e9);
  EXPECT_GT(
      time_of("bcast:ranks=2,size=100MB --on lassen --ppn 1 --env MV2_USE_GPUDIRECT=0 --set gpu.host_bandwidth=1GB/s"),
      0.199);
  const std::string twins = "bcast:ranks=2,size=100MB --on frontier --mpi rccl --set gpu.twin_bandwidth=";
  EXPECT_NEAR(time_of(twins + "1GB/s") / time_of(twins + "2GB/s"), 2, 0.1);
}

TEST_F(Bottlenecks, SwitchesReduceNoMoreThanTheirLargestBuffer) {
  const std::string on = " --on small.yaml --ppn 1 --set offload.kind=switch --set offload.largest=32";
  const std::string forced = on + " --set mpi.collectives.allreduce=offload";
  EXPECT_EQ(json("run allreduce:ranks=8,size=32" + forced)["messages"]["total"], 0);
  const Json larger = json("run allreduce:ranks=8,size=40" + forced);
  EXPECT_GT(larger["messages"]["total"], 0);
  EXPECT_EQ(lacks(larger["approximations"].dump(), {"cannot serve"}), "");
  EXPECT_EQ(run("tune collectives --collectives bcast --nodes 8 --sizes 1MB" + on).find("offload"), std::string::npos);
  const std::string slow_host = " --set offload.largest=1MB --set nic.host_bandwidth=100MB/s";
  EXPECT_NEAR(json("run allreduce:ranks=8,size=1MB" + forced + slow_host)["time_s"], 0.02, 0.001);
  EXPECT_GT(json("explain allreduce:ranks=8,size=32" + forced)["latency_tolerance_s"], 0);
}

}  // namespace
}  // namespace fabrisim
