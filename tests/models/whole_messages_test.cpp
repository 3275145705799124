#include <fmt/format.h>
#include <gtest/gtest.h>

#include <numeric>

#include "support/engines.hpp"
#include "support/fixtures.hpp"
#include "support/shell.hpp"

namespace fabrisim {
namespace {

System modelled(NetworkModel model, const std::string& topology, std::vector<std::string> settings = {}) {
  System system = plain_system(topology, std::move(settings));
  system.machine.model = model;
  return system;
}

constexpr std::array coarse_models{NetworkModel::flow, NetworkModel::analytic};
constexpr const char* ring = "{kind: torus, dims: [8]}";

TEST(CoarseModels, FollowTheIdleFormula) {
  for (const NetworkModel model : coarse_models) {
    for (const std::int64_t bytes : {0, 1, 1000, 3999}) {
      const Result result =
          run_on(modelled(model, ring), Script{{send_to(2, 0, Bytes(bytes))}, {}, {receive_from(0, 0)}});
      EXPECT_EQ(result.time, plain_flight(bytes, 3));
      EXPECT_EQ(result.network.link_bytes,
                run_on(plain_system(ring), Script{{send_to(2, 0, Bytes(bytes))}, {}, {receive_from(0, 0)}})
                    .network.link_bytes);
    }
  }
}

TEST(CoarseModels, OnlyFlowsShareALinkWithinTheFabricButBothShareANic) {
  const Bytes size(1'000'000);
  const Script crossing{{send_to(2, 0, size)}, {send_to(3, 0, size)}, {receive_from(0, 0)}, {receive_from(1, 0)}};
  const Script incast{
      {send_to(1, 0, size)}, {receive_from(0, 0, 1), receive_from(2, 0), wait_for(1)}, {send_to(1, 0, size)}};
  const double alone = plain_flight(size.count(), 3).real();
  EXPECT_NEAR(run_on(modelled(NetworkModel::flow, ring), crossing).time.real() / alone, 2, 0.01);
  EXPECT_NEAR(run_on(modelled(NetworkModel::analytic, ring), crossing).time.real() / alone, 1, 0.01);
  for (const NetworkModel model : coarse_models)
    EXPECT_NEAR(run_on(modelled(model, ring), incast).time.real() / alone, 2, 0.01);
}

TEST(CoarseModels, AFlowThatEndsCostsTheOthersNoTime) {
  // No two routes meet. The short flow's last byte arrives long after the engine's next event.
  const Script script{{send_to(1, 0, Bytes(100'000))},
                      {receive_from(0, 0)},
                      {send_to(3, 0, Bytes(1000), 1), wait_for(1)},
                      {receive_from(2, 0)},
                      {after(microseconds(2)), after(microseconds(2))}};
  for (const char* const eager : {"mpi.eager_limit=0", "mpi.eager_limit=1MiB"}) {
    const std::vector<std::string> settings{eager, "links.latency=3us", "mpi.rendezvous.scheme=get"};
    const Result alone = run_on(modelled(NetworkModel::flow, one_switch, settings), Script{script[0], script[1]});
    EXPECT_EQ(run_on(modelled(NetworkModel::flow, one_switch, settings), script).ranks[1].end, alone.ranks[1].end);
  }
}

TEST(CoarseModels, FlowsAgreeWithPacketsOnAContendedRendezvous) {
  Random random(1, 0, 0);
  std::vector<RankId> order(64);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  Script script(order.size());
  for (std::size_t i = 0; i < order.size(); ++i)
    script[order[i]] = {receive_from(order[(i + 63) % 64], 0, 1), send_to(order[(i + 1) % 64], 0, Bytes(200'000)),
                        wait_for(1)};
  const auto time_by = [&](NetworkModel model) {
    return run_on(modelled(model, "{kind: fat-tree, down: [8, 8], up: [8]}", {"mpi.rendezvous.scheme=get"}), script)
        .time.real();
  };
  EXPECT_NEAR(time_by(NetworkModel::flow) / time_by(NetworkModel::packet), 1, 0.03);
}

TEST(CoarseModels, FlowsRefuseARoutingThatWouldSpreadThem) {
  const System system = modelled(NetworkModel::flow, ring, {"routing.algorithm=adaptive"});
  EXPECT_EQ(lacks(error_of([&] { run_on(system, "barrier:ranks=2"); }), {"--model packet", "deterministic"}), "");
}

TEST(CoarseModels, ASmallMessageDoesNotPassALargeOne) {
  const Script script{{send_to(1, 0, Bytes(4000), 1), send_to(1, 0, Bytes())},
                      {receive_from(0, 0), {.kind = OpKind::mark}, receive_from(0, 0)}};
  for (const NetworkModel model : coarse_models)
    EXPECT_EQ(run_on(modelled(model, one_switch), script).ranks[1].marks[0], plain_flight(4000, 1));
}

TEST(CoarseModels, DeliverEverythingOnAnyTopologyAndRepeatThemselves) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed, 0, 0);
    const RandomTopology topology = random_topology(random);
    for (const NetworkModel model : coarse_models) {
      const System system =
          modelled(model, topology.yaml,
                   {"node.cores=2", "nic.message_rate=2 M/s", fmt::format("nic.injection_queues={}", 1 + seed % 2)});
      const auto workload = load_workload(
          fmt::format("ns3:ranks={},size=4000,iterations=2", std::min(24U, 2 * system.machine.wiring().nodes())));
      const Result result = run_on(system, *workload);
      EXPECT_EQ(result.unreceived.count.messages, 0);
      EXPECT_EQ(result.digest, run_on(system, *workload, {make_heap_engine}).digest) << topology.yaml;
    }
  }
}

TEST(Export, SmpiReplaysThePairAsOurFlowModelRunsIt) {
  const Folder folder;
  const std::string scenario =
      "halo3d:ranks=27,size=1MiB,iterations=2,compute=100us --on example-torus --ppn 1 --mpi ideal --set "
      "routing.algorithm=deterministic";
  ASSERT_EQ(shell(folder, "fabrisim export " + scenario + " --out pair").status, 0);
  const std::string ours = shell(folder, "fabrisim run " + scenario + " --model flow --json").out;
  const std::string theirs = shell(folder,
                                   "cd pair && smpirun -np 27 -platform platform.xml -hostfile hosts.txt -no-privatize "
                                   "-replay trace.txt --cfg=smpi/allreduce:rdb 2>&1")
                                 .out;
  const auto number_after = [](const std::string& text, const std::string& label) {
    return std::stod(text.substr(text.find(label) + label.size()));
  };
  ASSERT_EQ(lacks(theirs, {"Simulation time"}), "");
  EXPECT_NEAR(number_after(theirs, "Simulation time") / number_after(ours, "\"time_s\":"), 1, 0.05);
  EXPECT_EQ(lacks(shell(folder, "fabrisim export " + scenario + " --out pair").err, {"exists already"}), "");
  EXPECT_EQ(lacks(shell(folder, "fabrisim export fft:ranks=4 --on example-torus --out fft").err,
                  {"cannot hold communicators"}),
            "");
  EXPECT_FALSE(std::filesystem::exists(folder.path("fft")));
}

TEST(Export, EveryCollectiveReadsBackTheSame) {
  const Folder folder;
  const System system = plain_system(one_switch);
  for (const std::string_view name : collective_names) {
    const std::string workload = fmt::format("{}:ranks=5{}", name, name == "barrier" ? "" : ",size=96");
    ASSERT_EQ(shell(folder, fmt::format("fabrisim export {} --on example-torus --out {}", workload, name)).status, 0);
    EXPECT_EQ(run_on(system, folder.path(fmt::format("{}/trace.txt", name))).time, run_on(system, workload).time)
        << name;
  }
}

}  // namespace
}  // namespace fabrisim
