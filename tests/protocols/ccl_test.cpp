#include <fmt/format.h>
#include <gtest/gtest.h>

#include <numeric>
#include <set>

#include "protocols/ccl/algorithms.hpp"
#include "protocols/ccl/tuning_model.hpp"
#include "sim/text.hpp"
#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

/// 16 nodes of four GPUs, with links of 100 GB/s, and a NIC of 10 GB/s for each. Kernels copy as quickly as needed.
MachineOptions gpu_cluster(std::vector<std::string> environment = {}, const std::vector<std::string>& settings = {}) {
  MachineOptions options{"example-fat-tree",
                         {"topology={kind: fat-tree, rail_optimised: true, down: [4, 16], up: [4]}", "node.nics=4",
                          "links.bandwidth=10 GB/s", "packet={payload: 4096, overhead: 0}",
                          "gpu={count: 4, switched: true, peer_bandwidth: 100 GB/s, architecture: hopper}",
                          "ccl={link_efficiency: 100%, nic_efficiency: 100%, nvls: {efficiency: 100%}}",
                          "ccl.p2p={nic_efficiency: 100%, channel_bandwidth: 1000 GB/s}",
                          "ccl.simple={bandwidth: 1000 GB/s, network_bandwidth: 1000 GB/s}"},
                         "nccl"};
  options.assignments.insert(options.assignments.end(), settings.begin(), settings.end());
  options.environment = std::move(environment);
  options.model = NetworkModel::hybrid;
  return options;
}

Result run_with(const MachineOptions& options, const std::string& workload, const Execution& execution = {}) {
  return simulate({.machine = config_of(options), .workload = load_workload(workload)}, execution);
}

double seconds_of(const MachineOptions& options, const std::string& workload) {
  return to_seconds(run_with(options, workload).time);
}

/// By class of link.
std::vector<double> bytes_on_links(const Result& result) {
  std::vector<double> bytes(result.machine().links.size());
  for (PortId port = 0; port < result.network.link_bytes.size(); ++port) {
    if (!result.network.link_bytes[port].zero())
      bytes[result.machine().class_at(port)] += result.network.link_bytes[port].real();
  }
  return bytes;
}

constexpr double gigabyte = 1e9;

TEST(Ccl, NoDomainHasChildrenInBothTreesAndAllReachTheRoot) {
  for (std::uint32_t domains = 2; domains < 130; ++domains) {
    std::array<std::multiset<std::uint32_t>, 2> parents;
    for (const bool second : {false, true}) {
      for (std::uint32_t domain = 0; domain < domains; ++domain) {
        if (const auto parent = parent_in_double_tree(domains, second, domain)) parents[second ? 1 : 0].insert(*parent);
        std::uint32_t depth = 0;
        for (auto above = std::optional(domain); above && depth < 99; ++depth)
          above = parent_in_double_tree(domains, second, *above);
        EXPECT_LE(depth - 1, std::bit_width(domains - 1)) << domains;
      }
      EXPECT_EQ(parents[second ? 1 : 0].size(), domains - 1);
    }
    // With an odd count, the first tree's root is the one exception.
    for (const std::uint32_t parent : parents[0]) {
      EXPECT_LE(parents[0].count(parent), 2);
      EXPECT_TRUE(!parents[1].contains(parent) || (parent == 0 && domains % 2 == 1)) << domains;
    }
  }
}

TEST(Ccl, ALargeCallTakesAsLongAsItsBusiestLink) {
  const auto time_of = [](const char* algorithm, const std::string& workload) {
    return seconds_of(gpu_cluster({fmt::format("NCCL_ALGO={}", algorithm), "NCCL_PROTO=Simple"}), workload);
  };
  const auto expect = [](double seconds, double bound) { EXPECT_NEAR(seconds / bound, 1.015, 0.015); };
  expect(time_of("Ring", "allreduce:ranks=4,size=4GB"), 4 * 2 * 0.75 / 100);
  expect(time_of("NVLS", "allreduce:ranks=4,size=4GB"), 4 * 1.25 / 100);
  expect(time_of("Ring", "allreduce:ranks=64,size=4GB"), 4 * 2 * 63.0 / 64 / 40);
  expect(time_of("Ring", "allgather:ranks=32,size=100MB"), 3.1 / 40);
  expect(time_of("Ring", "reduce_scatter_block:ranks=32,size=100MB"), 3.1 / 40);
  expect(time_of("Ring", "bcast:ranks=32,size=4GB,root=5"), 4.0 / 40);
  expect(time_of("Ring", "bcast:ranks=4,size=4GB,root=1"), 4.0 / 100);
  expect(time_of("Ring", "reduce:ranks=2,size=4GB"), 4.0 / 100);
  // Two nodes swap the buffer once. With more, each sends it twice.
  expect(time_of("Tree", "allreduce:ranks=8,size=4GB"), 4.0 / 40);
  expect(time_of("Tree", "allreduce:ranks=64,size=4GB"), 8.0 / 40);
  expect(time_of("NVLSTree", "allreduce:ranks=64,size=8GB"), 16.0 / 40);
  expect(time_of("Ring", "alltoall:ranks=16,size=100MB"), 1.2 / 10);
}

TEST(Ccl, ReductionsInTheSwitchesHalveWhatANodeSends) {
  const MachineOptions sharp = gpu_cluster({"NCCL_COLLNET_ENABLE=1"}, {"offload.kind=switch"});
  const Result result = run_with(sharp, "allreduce:ranks=32,size=400MB");
  EXPECT_NEAR(bytes_on_links(result)[host_links] / (8 * 2 * 0.4 * gigabyte), 1, 0.001);
  EXPECT_NEAR(to_seconds(result.time) / (0.4 / 40), 1.03, 0.03);
}

TEST(Ccl, ReductionsInTheSwitchesUseOnlyTheNicsThatTheGpusBring) {
  // GPUs of the job on a node, those that the node has, and nodes in a domain. A node has four NICs.
  for (const auto& [each, gpus, joined] : {std::array{1U, 4U, 1U}, {3U, 4U, 1U}, {1U, 2U, 1U}, {2U, 4U, 2U}}) {
    for (const NetworkModel model : {NetworkModel::hybrid, NetworkModel::analytic}) {
      MachineOptions options = gpu_cluster(
          {"NCCL_COLLNET_ENABLE=1", "NCCL_ALGO=CollnetDirect"},
          {"offload.kind=switch", fmt::format("gpu.count={}", gpus), fmt::format("gpu.domain_nodes={}", joined)});
      options.model = model;
      const Result result = simulate({.machine = config_of(options),
                                      .workload = load_workload(fmt::format("allreduce:ranks={},size=1GB", 4 * each)),
                                      .layout = {each}});
      const double nics = each * joined * 4.0 / gpus;
      EXPECT_NEAR(to_seconds(result.time) / (1 / (10 * nics)), 1.01, 0.01) << each << " of " << gpus;
    }
  }
}

TEST(Ccl, NvlsServesUnevenDomains) {
  const Result result =
      run_with(gpu_cluster({"NCCL_ALGO=NVLSTree"}, {"gpu.domain_nodes=2"}), "allreduce:ranks=12,size=4GB");
  // The smaller domain has four NICs.
  EXPECT_NEAR(to_seconds(result.time) / (4.0 / 40), 1.015, 0.015);
  EXPECT_EQ(result.approximations.size(), 1);
  EXPECT_EQ(lacks(result.approximations.at(0), {"whole nodes"}), "");
}

TEST(Ccl, NvlsLoadsAnyNumberOfRailsEvenly) {
  for (const int rails : {3, 4, 5, 6, 7}) {
    const MachineOptions cluster =
        gpu_cluster({"NCCL_ALGO=NVLSTree"}, {fmt::format("node.nics={}", rails), fmt::format("gpu.count={}", rails),
                                             fmt::format("topology.down=[4, {}]", 4 * rails)});
    const double at_full_rate = 4.0 / (10 * rails);
    EXPECT_NEAR(seconds_of(cluster, fmt::format("allreduce:ranks={},size=4GB", 2 * rails)) / at_full_rate, 1.02, 0.02)
        << rails;
  }
}

TEST(Ccl, ASendGetsTheChannelsToFillAFasterNic) {
  for (const int rate : {50, 100, 200}) {
    const MachineOptions cluster = gpu_cluster(
        {}, {fmt::format("links.bandwidth={} GB/s", rate), "ccl.p2p.channel_bandwidth=25 GB/s", "gpu.count=1"});
    EXPECT_NEAR(seconds_of(cluster, "alltoall:ranks=2,size=1GB") * rate, 1, 0.02) << rate;
  }
}

TEST(Ccl, AChainWithFlagsTakesItsLatenciesAndThenAllItsData) {
  const MachineOptions options =
      gpu_cluster({"NCCL_PROTO=LL128"}, {"ccl.kernel_overhead=0 s", "ccl.ll128={latency: 2 us, bandwidth: 1000 GB/s}"});
  for (const double megabytes : {1.5, 3.0, 12.0}) {
    const double expected = 3 * 2e-6 + megabytes * 1e6 * 128 / 120 / 100e9;
    EXPECT_NEAR(seconds_of(options, fmt::format("bcast:ranks=4,size={}MB", megabytes)), expected + 0.5e-6, 0.5e-6);
  }
}

TEST(Ccl, NoCallBeatsItsGpusLinksOrItsNics) {
  using enum Collective;
  const std::array kinds{bcast,    reduce, allreduce, allreduce, allgather, reduce_scatter_block,
                         alltoall, gather, scatter};
  for (std::uint64_t seed = 0; seed < 250; ++seed) {
    Random random(seed, for_placement, 0);
    const Collective kind = kinds.at(random.below(kinds.size()));
    const std::uint32_t each = between(random, 1, 4);
    const std::uint32_t ranks = between(random, 2, seed % 2 == 0 ? std::max(each, 2U) : 4 * each);
    const std::uint32_t size = between(random, 1000, 2000) << between(random, 0, kind >= gather ? 8 : 12);
    const double link = seed % 3 == 0 ? 100 : 1;
    // Nothing but the links and the NICs takes time.
    std::vector<std::string> settings{"offload.kind=switch",
                                      fmt::format("gpu.link_bandwidth={} GB/s", link),
                                      fmt::format("gpu.peer_bandwidth={} GB/s", link),
                                      "ccl={kernel_overhead: 0 s, proxy_overhead: 0 s, nvls: {latency: 0 s}}",
                                      "ccl.p2p={latency: 0 s, group_overhead: 0 s, peer_overhead: 0 s}",
                                      "ccl.collnet.latency=0 s"};
    for (const std::string_view name : ccl_protocol_names) {
      settings.push_back(fmt::format(
          "ccl.{}={{latency: 0 s, network_latency: 0 s, bandwidth: 1000 GB/s, network_bandwidth: 1000 GB/s}}", name));
    }
    const MachineOptions options =
        gpu_cluster({"NCCL_COLLNET_ENABLE=1", fmt::format("NCCL_ALGO={}", ccl_algorithm_names.at(random.below(7))),
                     fmt::format("NCCL_PROTO={}", ccl_protocol_names.at(random.below(3))),
                     fmt::format("NCCL_MAX_NCHANNELS={}", 1 << random.below(6))},
                    settings);
    const std::string text = fmt::format("{}:ranks={},size={}", name_of(kind), ranks, size);
    const Result result = simulate({.machine = config_of(options), .workload = load_workload(text), .layout = {each}});
    // What so many GPUs have to get from the others, or give them. The first is the root.
    const auto needed_by = [&](std::uint32_t gpus) {
      if (gpus == ranks) return 0.0;
      return 1.0 * size * (kind < gather ? 1 : (ranks - gpus) * (kind == alltoall ? gpus : 1)) / gigabyte;
    };
    const std::uint32_t first = std::min(each, ranks);
    const double time = 1.001 * to_seconds(result.time);
    EXPECT_GE(time, needed_by(first) / (10 * first)) << seed << text;
    // A GPU's own NIC may bring it all that is not on its node.
    EXPECT_GE(time, needed_by(1) / (link + (ranks > first ? 10 : 0))) << seed << text;
  }
}

TEST(Ccl, LatencyGrowsWithARingsRanksAndATreesLevels) {
  const std::vector<std::string> costs{"ccl.kernel_overhead=5 us", "ccl.ll.latency=1 us"};
  const auto time_of = [&](const char* algorithm, int ranks) {
    return seconds_of(gpu_cluster({fmt::format("NCCL_ALGO={}", algorithm)}, costs),
                      fmt::format("allreduce:ranks={},size=4", ranks));
  };
  EXPECT_NEAR(time_of("Ring", 4), (5 + 6) * 1e-6, 1e-8);
  EXPECT_NEAR((time_of("Ring", 16) - time_of("Ring", 12)) / (time_of("Ring", 12) - time_of("Ring", 8)), 1, 0.02);
  EXPECT_NEAR((time_of("Tree", 64) - time_of("Tree", 32)) / (time_of("Tree", 32) - time_of("Tree", 16)), 1, 0.1);
  EXPECT_LT(time_of("Tree", 64), time_of("Ring", 64) / 2);
}

TEST(Ccl, ChannelsUseMoreNicsAndFlagsTakeBandwidth) {
  const auto time_of = [](const char* variable) {
    return seconds_of(
        gpu_cluster({"NCCL_ALGO=Ring", variable},
                    {"ccl.ll={bandwidth: 1000 GB/s, network_bandwidth: 1000 GB/s, latency: 0 s, network_latency: 0 s}",
                     "ccl.proxy_overhead=0 s"}),
        "allreduce:ranks=16,size=1GB");
  };
  EXPECT_NEAR(time_of("NCCL_MAX_NCHANNELS=1") / time_of("NCCL_PROTO=Simple"), 4, 0.1);
  EXPECT_NEAR(time_of("NCCL_PROTO=LL") / time_of("NCCL_PROTO=^LL,LL128"), 2, 0.1);
}

TEST(Ccl, PxnKeepsAnAlltoallOnItsRails) {
  const std::string alltoall = "alltoall:ranks=16,size=64KiB";
  EXPECT_EQ(bytes_on_links(run_with(gpu_cluster(), alltoall))[1], 0);
  // Without it, three in four remote blocks go up to a spine and down again.
  const std::vector<double> bytes = bytes_on_links(run_with(gpu_cluster({"NCCL_PXN_DISABLE=1"}), alltoall));
  EXPECT_EQ(bytes[host_links], 2.0 * 16 * 12 * 65536);
  EXPECT_EQ(bytes[1], 0.75 * bytes[host_links]);
}

TEST(Ccl, ASampledAlltoallMovesAllBytesInAboutTheSameTime) {
  MachineOptions options = gpu_cluster({"NCCL_PXN_DISABLE=1"}, {"routing.algorithm=adaptive"});
  const Result sampled = run_with(options, "alltoall:ranks=64,size=256KiB");
  options.model = NetworkModel::packet;
  const Result whole = run_with(options, "alltoall:ranks=64,size=256KiB");
  EXPECT_EQ(lacks(sampled.approximations.at(0), {"sample"}), "");
  EXPECT_TRUE(whole.approximations.empty());
  EXPECT_EQ(bytes_on_links(sampled)[host_links], bytes_on_links(whole)[host_links]);
  EXPECT_NEAR(sampled.time.real() / whole.time.real(), 1, 0.05);
}

TEST(Ccl, AnAlltoallIsNotSampledWhereLinksBetweenSwitchesDecide) {
  for (const char* const fabric :
       {"routing.algorithm=ecmp", "routing.algorithm=spray", "topology.up=[1]", "links.level1.bandwidth=3 GB/s"}) {
    MachineOptions options = gpu_cluster({"NCCL_PXN_DISABLE=1"}, {"routing.algorithm=adaptive", fabric});
    const Result hybrid = run_with(options, "alltoall:ranks=48,size=64KiB");
    options.model = NetworkModel::packet;
    EXPECT_TRUE(hybrid.approximations.empty()) << fabric;
    EXPECT_EQ(hybrid.digest, run_with(options, "alltoall:ranks=48,size=64KiB").digest) << fabric;
  }
}

TEST(Ccl, ProxiesLimitLlAndTheRunSaysIfNcclOverratesIt) {
  const auto run = [](const char* rate) {
    const MachineOptions options =
        gpu_cluster({"NCCL_ALGO=Ring"}, {fmt::format("ccl.ll.network_bandwidth={}", rate), "ccl.proxy_overhead=0 s"});
    return simulate(
        {.machine = config_of(options), .workload = load_workload("allreduce:ranks=8,size=128KiB"), .layout = {1}});
  };
  const Result slow = run("0.1 GB/s");
  // Two channels, each with 2 (n - 1) / n of its share. Latencies come on top.
  EXPECT_NEAR(to_seconds(slow.time) / (65536 * 1.75 / 0.1e9), 1.1, 0.1);
  EXPECT_EQ(lacks(slow.approximations.at(0), {"LL", "NCCL_PROTO"}), "");
  EXPECT_TRUE(run("10 GB/s").approximations.empty());
}

TEST(Ccl, ASettingThatDoesNothingIsNamed) {
  const auto warning = [](const MachineOptions& options) { return join(load_system(options).settings.warnings()); };
  for (const char* const key : {"offload.kind=switch", "ccl.collnet.latency=1us", "mpi.collectives.allreduce=ring"})
    EXPECT_EQ(lacks(warning(gpu_cluster({}, {key})), {"no effect on NCCL"}), "") << key;
  EXPECT_EQ(lacks(warning(gpu_cluster({"NCCL_NVLS_ENABLE=0"})), {"ccl.nvls.efficiency", "NVLS is off"}), "");
  for (const char* const variable : {"NCCL_IB_ADAPTIVE_ROUTING=1", "NCCL_IB_AR_THRESHOLD=0"})
    EXPECT_EQ(lacks(warning(gpu_cluster({variable}, {"routing.algorithm=ecmp"})), {"no effect", "adaptive"}), "");
  EXPECT_EQ(warning(gpu_cluster({"NCCL_COLLNET_ENABLE=1"}, {"offload.kind=switch"})), "");

  const auto remark = [](const std::string& variable, const char* workload) {
    return join(run_with(gpu_cluster({variable}, {"offload.kind=switch"}), workload).approximations);
  };
  const Folder folder;
  const std::string rows = folder.write("tuner.csv", "allgather,0,9999999,tree,simple,-1,-1,-1\n");
  EXPECT_EQ(lacks(remark("NCCL_TUNER_CONFIG_FILE=" + rows, "allgather:ranks=8"), {"tuner file"}), "");
  EXPECT_EQ(lacks(remark("NCCL_PROTO=LL128", "alltoall:ranks=8"), {"NCCL_PROTO", "no effect"}), "");
  EXPECT_EQ(lacks(remark("NCCL_COLLNET_ENABLE=1", "allreduce:ranks=4"), {"CollNet"}), "");
  EXPECT_EQ(remark("NCCL_COLLNET_ENABLE=1", "allreduce:ranks=32,size=100MB"), "");
}

TEST(Ccl, NvlinkBetweenNodesSparesTheNetwork) {
  const std::string allreduce = "allreduce:ranks=16,size=1GB";
  EXPECT_EQ(run_with(gpu_cluster({}, {"gpu.domain_nodes=4"}), allreduce).messages_between_nodes(), 0);
  EXPECT_EQ(run_with(gpu_cluster({"NCCL_MNNVL_ENABLE=0"}, {"gpu.domain_nodes=4"}), allreduce).digest,
            run_with(gpu_cluster(), allreduce).digest);
}

TEST(Ccl, ItChoosesTreesAndLlForSmallCallsAndATunerFileGoesFirst) {
  const Folder folder;
  const std::string file = folder.write("tuner.csv", "# a comment\nallreduce,100,200,ring,ll128,3,16,-1\n");
  const System system = load_system(gpu_cluster({"NCCL_TUNER_CONFIG_FILE=" + file, "NCCL_NVLS_ENABLE=0"}));
  std::vector<NodeId> nodes;
  std::vector<RankId> members(64);
  std::iota(members.begin(), members.end(), 0);
  nodes.reserve(members.size());
  for (const RankId rank : members) nodes.push_back(rank / 4);
  const Placement placement = assign_slots(system.machine, nodes, system.library.nics);
  const CclLayout layout(system.machine, *system.library.ccl, placement, members);
  const auto choice = [&](Bytes bytes) { return choose_ccl_algorithm(layout, Collective::allreduce, bytes).choice; };
  EXPECT_EQ(choice(Bytes(8)), (CclChoice{CclAlgorithm::tree, CclProtocol::ll, 1}));
  EXPECT_EQ(choice(Bytes(200)), (CclChoice{CclAlgorithm::ring, CclProtocol::ll128, 3}));
  EXPECT_EQ(choice(mebibytes(8192)), (CclChoice{CclAlgorithm::ring, CclProtocol::simple, 8}));
}

TEST(Ccl, BadChoicesAreRefusedAndImpossibleOnesAreNamed) {
  const Folder folder;
  const auto refusal = [](const std::string& variable) {
    return error_of([&] { load_system(gpu_cluster({variable})); });
  };
  EXPECT_EQ(lacks(refusal("NCCL_ALGO=rnig"), {"NCCL_ALGO", "rnig", "ring"}), "");
  EXPECT_EQ(lacks(refusal("NCCL_PROTO=^LL,LL128,Simple"), {"nothing"}), "");
  EXPECT_EQ(lacks(refusal("NCCL_TUNER_CONFIG_FILE=" + folder.write("t.csv", "alreduce,0,9,ring,ll,-1,-1,-1\n")),
                  {"t.csv:1", "alreduce"}),
            "");
  for (const char* const row : {"allreduce,,0,9,ring,ll,-1,-1,-1", "allreduce,0,9,ring,ll,-1,-1,-1,,0"})
    EXPECT_EQ(lacks(refusal("NCCL_TUNER_CONFIG_FILE=" + folder.write("t.csv", row)), {"t.csv:1", "'' is not"}), "");
  const Scenario crowded{
      .machine = config_of(gpu_cluster()), .workload = load_workload("barrier:ranks=5"), .layout = {5}};
  EXPECT_EQ(lacks(error_of([&] { simulate(crowded); }), {"a GPU of its own", "--ppn"}), "");
  EXPECT_EQ(lacks(error_of([] { load_system({"example-torus", {}, "nccl"}); }), {"GPUs"}), "");
  EXPECT_EQ(lacks(load_system(gpu_cluster({"NCCL_COLLNET_ENABLE=1"})).settings.warnings().back(), {"no effect"}), "");
  EXPECT_EQ(lacks(run_with(gpu_cluster({"NCCL_ALGO=Tree"}), "allgather:ranks=8").approximations.at(0), {"allgather"}),
            "");
  EXPECT_TRUE(run_with(gpu_cluster({"NCCL_ALGO=ring;allreduce:tree"}), "allgather:ranks=8").approximations.empty());
  EXPECT_EQ(lacks(run_with(gpu_cluster(), "scan:ranks=8").approximations.at(0), {"scan", "MPI"}), "");
}

TEST(Ccl, ARaggedJobKeepsToItsThinnestNodesRailsAndSaysSo) {
  const Result ragged = run_with(gpu_cluster({"NCCL_ALGO=Ring"}), "allreduce:ranks=9,size=900MB");
  EXPECT_NEAR(to_seconds(ragged.time) / (2 * 0.8 / 10), 1, 0.02);
  EXPECT_EQ(lacks(ragged.approximations.at(0), {"whole nodes"}), "");
}

TEST(Ccl, AnAlltoallOfUnevenDomainsTakesAboutTheTimeOfItsPackets) {
  MachineOptions options = gpu_cluster({}, {"gpu.domain_nodes=3", "routing.algorithm=adaptive"});
  const Result sampled = run_with(options, "alltoall:ranks=64,size=256KiB");
  options.model = NetworkModel::packet;
  const Result whole = run_with(options, "alltoall:ranks=64,size=256KiB");
  EXPECT_EQ(bytes_on_links(sampled)[host_links], bytes_on_links(whole)[host_links]);
  EXPECT_NEAR(sampled.time.real() / whole.time.real(), 1, 0.05);
}

TEST(Ccl, ATracedFlowEndsAtItsReceiver) {
  Execution execution;
  execution.traced_message = MessageName{0, 4};
  const Result result = run_with(gpu_cluster(), "alltoall:ranks=8", execution);
  EXPECT_EQ(result.message_trace.value().steps.back().kind, TraceStep::Kind::receive_complete);
}

TEST(Ccl, CallsOverlapComputingTakeNoCoreAndKeepTheirOrder) {
  const auto run = [](std::uint32_t calls, Time compute) {
    Script script(8);
    for (RankId rank = 0; rank < 8; ++rank) {
      for (RequestId request = 1; request <= calls; ++request) {
        script[rank].push_back(take_part_in(Collective::allreduce, rank, mebibytes(16)));
        script[rank].back().request = request;
      }
      script[rank].push_back(after(compute, wait_for(calls)));
    }
    return simulate({.machine = config_of(gpu_cluster()), .workload = scripted(script)});
  };
  EXPECT_NEAR(run(3, Time()).time.real() / run(1, Time()).time.real(), 3, 0.001);
  const Result hidden = run(3, seconds(1));
  EXPECT_EQ(hidden.time, seconds(1));
  EXPECT_EQ(hidden.loads[0].busy, Time());
}

TEST(Ccl, OnlyASendThatFitsItsBuffersEndsWithoutItsReceiver) {
  const auto swap = [](Bytes bytes, std::uint32_t each) {
    // Not `scripted`, whose programs may have wildcards and so leave their sends to MPI.
    const Program program = [=](RankId rank, std::int64_t index) -> std::optional<Operation> {
      if (index > 1) return std::nullopt;
      return index == 0 ? send_to(1 - rank, 0, bytes) : receive_from(1 - rank, 0);
    };
    const Scenario scenario{
        .machine = config_of(gpu_cluster()), .workload = make_program("swap", 2, program), .layout = {each}};
    return error_of([&] { simulate(scenario); });
  };
  // Within a node that is NCCL_BUFFSIZE. Between nodes, two channels have eight chunks of 128 KiB each.
  EXPECT_EQ(swap(mebibytes(4), 2), "");
  EXPECT_EQ(lacks(swap(mebibytes(5), 2), {"deadlock", "rank 0 -> rank 1"}), "");
  EXPECT_EQ(swap(mebibytes(2), 1), "");
  EXPECT_EQ(lacks(swap(mebibytes(3), 1), {"deadlock"}), "");
  const Script unlike{{take_part_in(Collective::allreduce, 0, Bytes(8))},
                      {take_part_in(Collective::allreduce, 1, Bytes(16))}};
  EXPECT_EQ(lacks(error_of([&] { simulate({.machine = config_of(gpu_cluster()), .workload = scripted(unlike)}); }),
                  {"disagree"}),
            "");
}

TEST(Ccl, RandomCallsKeepToTheirBoundsAndGiveOneDigest) {
  const std::vector<std::string> algorithms{"Ring", "Tree",         "NVLS",          "NVLSTree",
                                            "PAT",  "CollnetChain", "CollnetDirect", "^PAT"};
  const std::vector<std::string> fabrics{"routing.algorithm=adaptive",
                                         "routing.algorithm=ecmp",
                                         "flow_control.kind=pfc",
                                         "congestion_control.kind=nscc",
                                         "gpu.domain_nodes=3",
                                         "gpu.count=2",
                                         "gpu.count=8"};
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    Random random(seed, for_placement, 0);
    const auto kind = static_cast<Collective>(random.below(collective_names.size()));
    const std::string& fabric = fabrics[seed % fabrics.size()];
    const std::uint32_t each = between(random, 1, fabric == "gpu.count=2" ? 2 : 4);
    const std::uint32_t ranks = between(random, 2, 12 * each);
    const std::int64_t bytes = std::int64_t{3} << between(random, 0, kind >= Collective::gather ? 15 : 21);
    const std::string& algorithm = algorithms[random.below(8)];
    const MachineOptions options =
        gpu_cluster({"NCCL_COLLNET_ENABLE=1", "NCCL_ALGO=" + algorithm}, {"offload.kind=switch", fabric});
    const std::string size = kind == Collective::barrier ? "" : fmt::format(",size={}", bytes);
    const Scenario scenario{
        .machine = config_of(options),
        .workload = load_workload(fmt::format("{}:ranks={},iterations=2{}", name_of(kind), ranks, size)),
        .layout = {each, seed % 2 == 0 ? "block" : "cyclic", "random"},
        .seed = seed};
    const Result result = simulate(scenario);
    Execution split;
    split.threads = 3;
    EXPECT_EQ(simulate(scenario, split).digest, result.digest) << seed;
    EXPECT_EQ(result.last.path.spent(Cause::compute), Time()) << seed;
    const Bytes busiest = std::ranges::max(result.network.link_bytes);
    EXPECT_GE(to_seconds(result.time), busiest.real() / 10e9) << seed;
    // Whatever the algorithm, all but one node has to get the result.
    if (kind != Collective::allreduce || result.machine().gpu.domain_nodes > 1) continue;
    const double others = std::ceil(static_cast<double>(ranks) / each) - 1;
    // A buffer between two nodes crosses two host links. Switches that reduce take and return just one for each node.
    const double crossings =
        algorithm == "Ring" || algorithm == "Tree" || others == 0 ? 2 * 2 * others : 2 * (others + 1);
    EXPECT_GE(bytes_on_links(result)[host_links], 0.95 * 2 * crossings * static_cast<double>(bytes)) << seed;
  }
}

}  // namespace
}  // namespace fabrisim
