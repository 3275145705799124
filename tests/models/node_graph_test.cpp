// The node's distances, shared resources, caches and noise, each against its formula.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

/// Of a job on one node with so many ranks, in which the first of each pair sends to the second.
Time time_of_pairs(std::vector<std::string> settings, std::uint32_t ranks,
                   const std::vector<std::pair<RankId, RankId>>& pairs, std::int64_t bytes) {
  Script script(ranks);
  for (const auto& [from, to] : pairs) {
    script[from].push_back(send_to(to, 0, Bytes(bytes)));
    script[to].push_back(receive_from(from, 0));
  }
  return run_on(plain_system(one_switch, std::move(settings)), script).time;
}

TEST(NodeGraph, AMessageTakesTheLatencyOfItsCoresDistance) {
  const std::vector<std::string> node{
      "node={cores: 16, sockets: 2, numa_domains: 4, cache_groups: 8, latency: 200 ns, same_cache: {latency: 50 ns}, "
      "other_domain: {latency: 300 ns}, other_socket: {latency: 700 ns}}"};
  for (const auto& [other, expected_ns] : std::map<RankId, int>{{1, 50}, {2, 200}, {4, 300}, {8, 700}, {15, 700}})
    EXPECT_EQ(time_of_pairs(node, 16, {{0, other}}, 0), nanoseconds(expected_ns)) << other;
}

TEST(NodeGraph, FewRanksAreSpreadOverTheCoresUnlessTheyArePacked) {
  std::vector<std::string> node{"node={cores: 16, sockets: 2, numa_domains: 2, other_socket: {latency: 700 ns}}"};
  EXPECT_EQ(time_of_pairs(node, 2, {{0, 1}}, 0), nanoseconds(700));
  node.emplace_back("node.binding=packed");
  EXPECT_EQ(time_of_pairs(node, 2, {{0, 1}}, 0), nanoseconds(200));
}

TEST(NodeGraph, OnlyCopiesBetweenSocketsShareTheirLink) {
  const std::vector<std::string> node{"node={cores: 4, sockets: 2, numa_domains: 2, socket_bandwidth: 0.5 GB/s}",
                                      "mpi.local.single_copy=true"};
  // The request comes before the copy, and the finish after it.
  EXPECT_EQ(time_of_pairs(node, 4, {{0, 1}, {2, 3}}, 10'000), nanoseconds(400 + 10'000));
  EXPECT_EQ(time_of_pairs(node, 4, {{0, 2}}, 10'000), nanoseconds(400 + 20'000));
  EXPECT_EQ(time_of_pairs(node, 4, {{0, 2}, {1, 3}}, 10'000), nanoseconds(400 + 40'000));
}

TEST(NodeGraph, MessagesBetweenDomainsTakeTurns) {
  const std::vector<std::string> node{"node={cores: 4, numa_domains: 2, message_rate: 1 M/s}"};
  EXPECT_EQ(time_of_pairs(node, 4, {{0, 1}, {2, 3}}, 0), nanoseconds(200));
  EXPECT_EQ(time_of_pairs(node, 4, {{0, 2}, {1, 3}}, 0), nanoseconds(2000 + 200));
}

TEST(NodeGraph, AReceivePollsEveryOtherRankOfItsNode) {
  const std::vector<std::string> node{"node.cores=16", "mpi.local.poll_overhead=10ns"};
  EXPECT_EQ(time_of_pairs(node, 2, {{0, 1}}, 0), nanoseconds(200 + 10));
  EXPECT_EQ(time_of_pairs(node, 16, {{0, 1}}, 0), nanoseconds(200 + 150));
}

TEST(NodeGraph, OnlyTheShareOfACopyThatFitsTheCacheIsQuick) {
  const std::vector<std::string> node{"node={cores: 2, cache: 20000, cache_bandwidth: 10 GB/s}",
                                      "mpi.local.single_copy=true"};
  EXPECT_NEAR(time_of_pairs(node, 2, {{0, 1}}, 10'000).real(), 1e3 * (400 + 1000), 2);
  // Its source and its target take 80,000 bytes, of which the cache holds a quarter.
  EXPECT_NEAR(time_of_pairs(node, 2, {{0, 1}}, 40'000).real(), 1e3 * (400 + 1000 + 30'000), 2);
}

TEST(NodeGraph, ANicsLinkToItsHostCarriesBothWaysTogether) {
  const auto time_s = [](const char* bandwidth, bool both_ways) {
    Script script{{send_to(1, 0, Bytes(1'000'000), 1), wait_for(1)}, {receive_from(0, 0)}};
    if (both_ways) {
      script[0].insert(script[0].begin() + 1, receive_from(1, 0));
      script[1] = {send_to(0, 0, Bytes(1'000'000), 1), receive_from(0, 0), wait_for(1)};
    }
    return to_seconds(run_on(plain_system(one_switch, {fmt::format("nic.host_bandwidth={}", bandwidth)}), script).time);
  };
  EXPECT_NEAR(time_s("1.25GB/s", false), 1.024e-3, 5e-6) << "the link limits";
  EXPECT_NEAR(time_s("1.25GB/s", true), 1.6e-3, 5e-6);
  EXPECT_NEAR(time_s("0.5GB/s", false), 2e-3, 5e-6);
}

TEST(NodeGraph, NicTrafficTakesMemoryBandwidth) {
  const Script script{{send_to(1, 0, Bytes(1'000'000))}, {receive_from(0, 0)}};
  const System system = plain_system(one_switch, {"nic.host_bandwidth=9GB/s", "node.memory_bandwidth=0.25GB/s"});
  EXPECT_NEAR(to_seconds(run_on(system, script).time), 4e-3, 5e-6);
}

TEST(NodeGraph, NoiseHasItsMeanAndGrowsWithABarriersRanks) {
  const auto added_ns = [](const std::string& workload) {
    const auto time_with = [&](const char* noise) {
      return run_on(plain_system(one_switch, {"mpi.send_overhead=1us", noise}), workload).time;
    };
    return (time_with("node.noise=100ns") - time_with("node.noise=0ns")).real() / 1e3;
  };
  // Each round waits for the later of two delays. Among more ranks a late one holds up more others.
  const double of_two = added_ns("barrier:ranks=2,iterations=2000") / 2000;
  EXPECT_GT(of_two, 95);
  EXPECT_LT(of_two, 155);
  EXPECT_GT(added_ns("barrier:ranks=64,iterations=100") / 100 / 6, 1.05 * of_two);
}

/// Two sockets, each with two caches of two cores, a GPU and a NIC. Memory without cores is no domain.
std::string hwloc_text() {
  std::string sockets;
  for (const char* const cpus : {"0x0f", "0xf0"}) {
    const std::string cache =
        R"(<object type="L3Cache" cache_size="8388608"><object type="Core"/><object type="Core"/></object>)";
    sockets += fmt::format(
        R"(<object type="Package"><object type="NUMANode" cpuset="{}"/>{}{}<object type="Bridge">
           <object type="PCIDev" pci_type="0302 [10de:20b0]"/><object type="PCIDev" pci_type="0300 [1a03:2000]"/>
           <object type="PCIDev" pci_type="0207"><object type="OSDev" name="mlx5_0"/></object></object></object>)",
        cpus, cache, cache);
  }
  return R"(<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE topology SYSTEM "hwloc2.dtd">
            <topology version="2.0"><object type="Machine"><object type="NUMANode" cpuset="0x0"/>)" +
         sockets + "</object></topology>";
}

TEST(Hwloc, GivesTheNodesShape) {
  const Folder folder;
  const System system =
      plain_system(one_switch, {"node.nics=2", "node.hwloc=" + folder.write("node.xml", hwloc_text())});
  const NodeSpec& node = system.machine.node;
  EXPECT_EQ((std::array{node.cores, node.sockets, node.numa_domains, node.cache_groups, system.machine.gpu.count}),
            (std::array{8U, 2U, 2U, 4U, 2U}));
  EXPECT_EQ(node.cache, mebibytes(4));
  EXPECT_EQ(system.settings.values().at("gpu.nic_of_gpu").words, (std::vector<std::string>{"0", "1"}));
}

TEST(Hwloc, TheNearestNicSharesASocketOrAPcieSwitch) {
  const auto within = [](const char* type, const std::string& objects) {
    return fmt::format(R"(<object type="{}">{}</object>)", type, objects);
  };
  const std::string gpu = R"(<object type="PCIDev" pci_type="0302"/>)";
  const std::string bridge = within("Bridge", gpu + gpu + within("PCIDev", R"(<object type="OSDev" name="mlx5_0"/>)"));
  const auto table_for = [&](const char* key, const std::string& devices, int nics) {
    std::string sockets;
    for (int socket = 0; socket < 2; ++socket) {
      std::string domains;
      for (int domain = 0; domain < 4; ++domain) {
        domains += within("Group", fmt::format(R"(<object type="NUMANode" cpuset="{:#x}"/><object type="Core"/>{})",
                                               1 << (4 * socket + domain), domain == 0 ? devices : ""));
      }
      sockets += within("Package", domains);
    }
    const Folder folder;
    const std::string file = folder.write("node.xml", "<topology>" + within("Machine", sockets) + "</topology>");
    const System system = plain_system(one_switch, {fmt::format("node.nics={}", nics), "node.hwloc=" + file});
    return fmt::format("{}", fmt::join(system.settings.values().at(key).words, ""));
  };
  EXPECT_EQ(table_for("node.nic_of_domain", bridge, 2), "00001111");
  EXPECT_EQ(table_for("gpu.nic_of_gpu", bridge + bridge, 4), "00112233");
}

TEST(Hwloc, OtherFilesAreRefusedByName) {
  const Folder folder;
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"<platform/>", "not hwloc's"}, {"<topology/>", "no cores"}, {hwloc_text().substr(0, 300), "node.xml"}}) {
    const std::string setting = "node.hwloc=" + folder.write("node.xml", text);
    EXPECT_EQ(lacks(error_of([&] { plain_system(one_switch, {setting}); }), {cause}), "");
  }
}

}  // namespace
}  // namespace fabrisim
