#include "cli/commands.hpp"

namespace fabrisim {
namespace {

class Mistakes : public CommandTest {
 protected:
  std::string warnings(const std::string& arguments) { return shell(folder, "fabrisim " + arguments).err; }
};

TEST_F(Mistakes, AreNamedWithTheirMend) {
  folder.write("twice.json", R"({"collective=bcast": {}, "collective=bcast": {}})");
  const std::string barrier = "barrier:ranks=2 --on small.yaml ";
  for (const auto& [arguments, words] : std::map<std::string, std::vector<std::string>>{
           {"rn", {"'rn'", "nearest is run"}},
           {"bench latnecy --on small.yaml", {"nearest is latency"}},
           {"run " + barrier + "--pnn 1", {"nearest is --ppn"}},
           {"record -o out mpirun -n 2 app", {"put --"}},
           {"run " + barrier + "--set mpi.eager_limt=1KiB", {"nearest known key is mpi.eager_limit"}},
           {"describe ./absent.yaml", {"there is no file"}},
           {"describe small.yaml --set offload.hop_latency=1us", {"offload.kind is none"}},
           {"describe small.yaml --set mpi.tuning.file=twice.json", {"twice.json", "duplicate key"}},
           {"run " + barrier + "--allocation randm", {"random"}},
           {"run " + barrier + "--region marked", {"needs a trace"}},
           {"sweep " + barrier + "--vary size=1,2", {"--vary size", "ppn"}},
           {"sweep " + barrier + "--vary links.latenzy=1ns", {"--vary: links.latenzy"}},
           {"design --nodes 64 --radix 16 --set node.nics=2", {"--set does not suit"}}})
    EXPECT_EQ(lacks(refusal(arguments), words), "");
}

TEST_F(Mistakes, AFilePastItsLimitIsRefusedUnread) {
  for (const auto& [arguments, size, limit] : std::vector<std::tuple<std::string, Bytes, std::string>>{
           {"describe small.yaml --set node.hwloc=large", mebibytes(4), "4 MiB"},
           {"describe small.yaml --set mpi.tuning.file=large", mebibytes(16), "16 MiB"},
           {"validate --on small.yaml large", mebibytes(256), "256 MiB"},
           {"run barrier:ranks=2 --on small.yaml --jobs large", mebibytes(2048), "2 GiB"}}) {
    // The rest is a hole, which takes no room.
    std::filesystem::resize_file(folder.write("large", "1\n"), static_cast<std::uintmax_t>(size.count()) + 1);
    EXPECT_EQ(lacks(refusal(arguments), {"large", "limit of " + limit}), "");
  }
}

TEST_F(Mistakes, ASettingThatCannotTakeHoldGetsAWord) {
  folder.write("base.yaml", "extends: small.yaml\nlinks: {bandwidth: 2 GB/s, host: {bandwidth: 1 GB/s}}\n");
  folder.write("tree.conf", "SwitchName=s Nodes=n[1-2] LinkSpeed=100\n");
  EXPECT_EQ(warnings("describe base.yaml"), "");
  EXPECT_EQ(lacks(warnings("describe base.yaml --set links.bandwidth=4GB/s"), {"no effect", "links.host.bandwidth"}),
            "");
  EXPECT_EQ(lacks(warnings("describe small.yaml --set offload.kind=switch"), {"offload.kind has no effect"}), "");
  EXPECT_EQ(warnings("describe small.yaml --set offload.kind=switch --set mpi.collectives.bcast=offload"), "");
  EXPECT_EQ(lacks(warnings("describe small.yaml --set mpi.rendezvous.first_part=1MiB"), {"cut to mpi.eager_limit"}),
            "");
  EXPECT_EQ(lacks(warnings("describe small.yaml --set routing.algorithm=adaptive --set routing.band=1:2"),
                  {"without routing.zone_in_band"}),
            "");
  EXPECT_EQ(lacks(warnings("describe tree.conf --set topology.taper=1"), {"links.bandwidth"}), "");
}

TEST_F(Mistakes, TheDefaultBufferFillsALongLinkAndASmallOneGetsAWord) {
  const std::string stream =
      "bench bandwidth --on small.yaml --sizes 4MiB --set links.latency=100us --set mpi.eager_limit=4MiB";
  constexpr double payload_bytes_per_s = 1e9 * 1000 / 1024;
  EXPECT_NEAR(json(stream)["rows"][0]["bytes_per_s"].get<double>() / payload_bytes_per_s, 1, 0.01);
  // A round trip holds 200,150 bytes, and a packet more.
  const std::string cramped = stream + " --set switch.buffer=100587";
  EXPECT_EQ(lacks(warnings(cramped), {"switch.buffer", "at most 50%"}), "");
  EXPECT_NEAR(json(cramped)["rows"][0]["bytes_per_s"].get<double>() / payload_bytes_per_s, 0.5, 0.01);
}

TEST_F(Mistakes, AnExportSaysThatItDoesNotStripe) {
  const auto notes = [&](const std::string& nics) {
    return json("export barrier:ranks=2 --on small.yaml --set mpi.rendezvous.stripe_above=1MiB --set node.nics=" +
                nics + " --out to" + nics)["approximations"]
        .dump();
  };
  EXPECT_EQ(lacks(notes("2"), {"not striped"}), "");
  EXPECT_EQ(notes("1").find("striped"), std::string::npos);
}

TEST_F(Mistakes, APlacementsRowHasItsOwnTimeOrAnotherName) {
  const std::string job = " halo1d:ranks=7,iterations=1 --on small.yaml --set node.cores=3 --placement ";
  const Json rows = json("tune placement" + job + "block")["rows"];
  EXPECT_EQ(lacks(column(rows, "placement").dump(), {"cyclic, refilled"}), "");
  for (const Json& row : rows) {
    if (row["placement"] != "as it is") continue;
    EXPECT_EQ(row["time_s"], json("run" + job + "block")["time_s"]);
  }
}

TEST_F(Mistakes, TheOwnOrderKeepsItsRanksPlacesWithinANode) {
  folder.write("order", "0,2,1,3\n");
  const std::string job = " halo1d:ranks=4,iterations=1,size=64KiB --on lumi --ppn 4 --placement order";
  const Json rows = json("tune placement" + job + " -o better")["rows"];
  const auto own = std::ranges::find_if(rows, [](const Json& row) { return row["placement"] == "as it is"; });
  ASSERT_NE(own, rows.end());
  EXPECT_EQ(own->at("time_s"), json("run" + job)["time_s"]);
}

TEST_F(Mistakes, WhatCannotShowAnEffectIsSaidTo) {
  const auto warnings = [&](const std::string& arguments) { return shell(folder, "fabrisim " + arguments).err; };
  const std::string rate = "run barrier:ranks=2 --on small.yaml --set 'node.message_rate=1 M/s'";
  EXPECT_EQ(lacks(warnings(rate), {"node.message_rate", "node.numa_domains"}), "");
  EXPECT_EQ(warnings(rate + " --set node.numa_domains=2"), "");
  const std::string congestion =
      "bench congestion --on small.yaml --nodes 16 --ppn 1 --set 'topology={kind: fat-tree, down: ";
  EXPECT_EQ(lacks(warnings(congestion + "[16], up: []}'"), {"on one switch"}), "");
  EXPECT_EQ(warnings(congestion + "[8, 2], up: [8]}'").find("on one switch"), std::string::npos);
}

TEST_F(Mistakes, SaturateKeepsOrderedPacketsToTheirRoute) {
  const auto accepted = [&](const std::string& options) {
    return json(
               "saturate --on small.yaml --set 'topology={kind: fat-tree, down: [8, 8], up: [8]}' --pattern "
               "permutation --loads 1 " +
               options)["rows"][0]["accepted"]
        .get<double>();
  };
  EXPECT_GT(accepted("--set routing.algorithm=adaptive"), 0.9);
  EXPECT_NEAR(accepted("--set routing.algorithm=adaptive --set routing.ordered=fixed"),
              accepted("--set routing.algorithm=deterministic"), 0.02);
  EXPECT_EQ(
      lacks(shell(folder, "fabrisim saturate --on mira-midplane --loads 0.1 --duration 5us").err, {"routing.ordered"}),
      "");
}

TEST_F(Mistakes, GpuBuffersAreNotIgnoredByOneSidedCalls) {
  const auto time_s = [&](const std::string& options) {
    return json("run genome:ranks=2 --ppn 1 --on small.yaml --set gpu.count=1 " + options)["time_s"].get<double>();
  };
  EXPECT_NEAR(time_s("--buffers gpu"), time_s(""), 0.5e-6) << "only its reductions differ";
  EXPECT_GT(time_s("--buffers gpu --set gpu.nic_latency=1us"), time_s("--set gpu.nic_latency=1us") + 1e-6);
  EXPECT_GT(time_s("--buffers gpu --set mpi.gpu.rdma=false"), time_s("") + 1e-6);
}

}  // namespace
}  // namespace fabrisim
