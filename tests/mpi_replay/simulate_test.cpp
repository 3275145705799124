#include <fmt/format.h>
#include <gtest/gtest.h>

#include "mpi_replay/trace/poll_run.hpp"
#include "mpi_replay/workloads/generators.hpp"
#include "sim/text.hpp"
#include "support/engines.hpp"
#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

/// Rounds of random exchanges, with wildcards and every send mode, and random collectives between them.
Script random_program(Random& random, std::uint32_t ranks, MessageCount& sent) {
  Script script(ranks);
  for (std::int32_t round = 0; round < 4; ++round) {
    std::vector<RequestId> requests(ranks);
    const bool wildcards = random.below(2) == 0;
    for (std::uint32_t message = 0; message < 3 * ranks; ++message) {
      const RankId from = random.below(ranks);
      const RankId to = random.below(ranks);
      Operation send = send_to(to, round, Bytes(random.below(9000)), ++requests[from]);
      send.mode = static_cast<SendMode>(random.below(3));
      script[from].push_back(after(nanoseconds(random.below(3)) * 500, send));
      script[to].push_back(receive_from(wildcards ? any_source : from, round, ++requests[to]));
      sent = {sent.messages + 1, sent.bytes + send.bytes};
    }
    const auto kind = static_cast<Collective>(random.below(collective_names.size()));
    const Bytes bytes(random.below(5000));
    const RankId root = random.below(ranks);
    for (RankId rank = 0; rank < ranks; ++rank) {
      script[rank].push_back(take_part_in(kind, rank, bytes, root));
      for (RequestId request = 1; request <= requests[rank]; ++request) script[rank].push_back(wait_for(request));
    }
  }
  return script;
}

TEST(Simulate, HeapWindowsAndReversedUnitsGiveOneDigestAndLoseNoMessage) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed, 0, 0);
    const RandomTopology topology = random_topology(random);
    const auto routings = routing_settings(topology.kind);
    std::vector<std::string> settings{routings[random.below(static_cast<std::uint32_t>(routings.size()))],
                                      "node={cores: 3, memory_bandwidth: 1.5 GB/s}"};
    if (topology.kind != "file") settings.emplace_back("node.nics=2");
    for (const char* extra : {"mpi={send_overhead: 40 ns, receive_overhead: 70 ns}", "nic.message_rate=5 M/s",
                              "switch.buffer=2048", "congestion_control={kind: endpoint, threshold: 2000}",
                              "links.host={bandwidth: 3 GB/s, latency: 7 ns}", "node.latency=0 ns"}) {
      if (random.below(2) == 0) settings.emplace_back(extra);
    }
    const System system = plain_system(topology.yaml, settings);
    MessageCount sent;
    const auto workload = scripted(random_program(random, std::min(40U, 3 * system.machine.wiring().nodes()), sent));
    const Result result = run_on(system, *workload);
    EXPECT_EQ(run_on(system, *workload, {make_heap_engine}).digest, result.digest) << seed;
    EXPECT_EQ(run_on(system, *workload, {make_reversed_engine}).digest, result.digest) << seed;
    EXPECT_EQ(result.p2p.bytes, sent.bytes);
    EXPECT_EQ(result.unreceived.count.messages, 0);
    std::int64_t started = 0;
    for (const std::int64_t count : result.messages.by_protocol) started += count;
    EXPECT_EQ(result.total_messages(), started);
  }
}

/// Every flow control with every congestion control that it allows, in queues of a few packets.
std::vector<std::vector<std::string>> tight_policies() {
  std::vector<std::vector<std::string>> all;
  for (const std::string flow : {"credits", "pfc, shared_buffer: 20000", "trim, queue: 2048"}) {
    for (const std::string control : {"none", "endpoint", "infiniband", "dcqcn", "nscc", "rccc"}) {
      if (flow.starts_with("trim") && control == "endpoint") continue;
      all.push_back({"flow_control={kind: " + flow + "}", "congestion_control.kind=" + control});
      if (control != "none" && control != "endpoint") all.back().emplace_back("marking={least: 500, most: 3000}");
    }
  }
  return all;
}

TEST(Simulate, EveryFabricPolicyDeliversEverythingWithOneDigestOnAllEngines) {
  const auto policies = tight_policies();
  const std::array balances{"oblivious", "bitmap", "reps", "mixed"};
  std::int64_t trimmed = 0;
  std::int64_t paused_ns = 0;
  for (std::uint64_t seed = 0; seed < 8 * policies.size(); ++seed) {
    Random random(seed, 0, 0);
    const RandomTopology topology = random_topology(random);
    const auto routings = routing_settings(topology.kind);
    std::vector<std::string> settings = policies[seed % policies.size()];
    const std::string& routing = routings[random.below(static_cast<std::uint32_t>(routings.size()))];
    if (routing.find("bubble") != std::string::npos) continue;
    settings.insert(settings.end(), {routing, "node.cores=3", "offload.kind=switch"});
    if (routing.find("spray") != std::string::npos)
      settings.push_back(fmt::format("routing.balance={}", balances[random.below(4)]));
    if (random.below(2) == 0) settings.emplace_back("switch.forwarding=store-and-forward");
    if (random.below(2) == 0) settings.emplace_back("mpi.collectives={allreduce: offload, bcast: offload}");
    SCOPED_TRACE(topology.yaml + " " + join(settings));
    const System system = plain_system(topology.yaml, settings);
    MessageCount sent;
    const auto workload = scripted(random_program(random, std::min(40U, 3 * system.machine.wiring().nodes()), sent));
    const Result result = run_on(system, *workload);
    EXPECT_EQ(run_on(system, *workload, {make_heap_engine}).digest, result.digest);
    EXPECT_EQ(run_on(system, *workload, {make_reversed_engine}).digest, result.digest);
    EXPECT_EQ(run_on(system, *workload, {.threads = 2, .least_nodes_a_thread = 1}).digest, result.digest);
    EXPECT_EQ(result.p2p.bytes, sent.bytes);
    EXPECT_EQ(result.unreceived.count.messages, 0);
    EXPECT_EQ(result.network.retransmitted, result.network.trimmed);
    trimmed += result.network.trimmed;
    paused_ns += result.network.paused_ns;
  }
  EXPECT_GT(trimmed, 0);
  EXPECT_GT(paused_ns, 0);
}

TEST(Simulate, EveryFabricPolicyDrainsAnAllToAllThatRunsInBatches) {
  const auto workload = load_workload("alltoall:ranks=72,size=3500");
  for (std::vector<std::string> settings : tight_policies()) {
    settings.insert(settings.end(), {"routing.algorithm=spray", "links={bandwidth: 20 GB/s, latency: 140 ns}"});
    const System system = plain_system("{kind: fat-tree, down: [6, 4, 3], up: [3, 2]}", settings);
    EXPECT_EQ(run_on(system, *workload).digest, run_on(system, *workload, {make_heap_engine}).digest) << join(settings);
  }
}

TEST(Simulate, WindowsThatRunInBatchesGiveTheHeapsDigest) {
  const auto workload = load_workload("alltoall:ranks=72,size=2500");
  const std::vector<std::pair<std::string, std::string>> topologies{
      {"torus", "{kind: torus, dims: [6, 4, 3]}"},
      {"fat-tree", "{kind: fat-tree, down: [6, 4, 3], up: [3, 2]}"},
      {"dragonfly",
       "{kind: dragonfly, groups: 9, switches_per_group: 4, nics_per_switch: 2, links_per_group_pair: 2}"}};
  for (const auto& [kind, yaml] : topologies) {
    for (const std::string& routing : routing_settings(kind)) {
      const System system =
          plain_system(yaml, {routing, "links={bandwidth: 20 GB/s, latency: 140 ns}", "switch.buffer=4096",
                              "congestion_control={kind: endpoint, threshold: 2000}"});
      EXPECT_EQ(run_on(system, *workload).digest, run_on(system, *workload, {make_heap_engine}).digest) << routing;
    }
  }
}

TEST(Simulate, TheSeedMattersOnlyToAdaptiveRouting) {
  const std::shared_ptr<const Workload> workload = load_workload("alltoall:ranks=16,size=3000");
  for (const bool adaptive : {false, true}) {
    const System system = plain_system("{kind: torus, dims: [4, 4]}",
                                       {adaptive ? "routing.algorithm=adaptive" : "routing.algorithm=deterministic"});
    const Result first = simulate(Scenario{.machine = system.config, .workload = workload, .seed = 1});
    const Result second = simulate(Scenario{.machine = system.config, .workload = workload, .seed = 2});
    EXPECT_EQ(first.digest != second.digest, adaptive);
    EXPECT_EQ(first.network.adaptive_packets, adaptive ? first.network.packets : 0);
  }
}

std::string deadlock_of(const Script& script) {
  return error_of([&] { run_on(plain_system(one_switch), script); });
}

TEST(Deadlock, NamesRanksCallsPeersTagsTheCycleAndTheLimitThatHidesIt) {
  Script ring(3);
  for (RankId rank = 0; rank < 3; ++rank) {
    for (const int bytes : {5000, 7000}) {
      ring[rank].push_back(send_to((rank + 1) % 3, 42, Bytes(bytes)));
      ring[rank].push_back(receive_from((rank + 2) % 3, 42));
    }
  }
  EXPECT_EQ(lacks(deadlock_of(ring), {"3 of 3 ranks", "rank 2 waits in MPI_Send to send 5,000 B to rank 0, tag 42",
                                      "rank 0 -> rank 1 -> rank 2 -> rank 0", "mpi.eager_limit=7000"}),
            "");
}

TEST(Deadlock, DoesNotBlameTheEagerLimitWhenThatWouldNotHelp) {
  const auto side = [](RankId peer) { return std::vector{send_to(peer, 1, Bytes(5000)), receive_from(peer, 2)}; };
  const std::string report = deadlock_of({side(1), side(0)});
  EXPECT_EQ(lacks(report, {"The cycle"}), "");
  EXPECT_NE(lacks(report, {"eager"}), "");
}

TEST(Deadlock, NamesARankThatEndedWithoutSending) {
  EXPECT_EQ(lacks(deadlock_of({{take_part_in(Collective::barrier, 0, Bytes())}, {}}),
                  {"rank 0 waits in MPI_Barrier", "rank 1 (which has ended)", "no cycle"}),
            "");
}

TEST(Simulate, ReportsAMessageThatNobodyReceived) {
  const Result result = run_on(plain_system(one_switch), Script{{send_to(1, 9, Bytes(12))}, {}});
  EXPECT_EQ(result.unreceived.examples, std::vector<std::string>{"12 B from rank 0 to rank 1, tag 9"});
}

TEST(Job, KeepsTheRecordedRanksANodeUpToTheCores) {
  const Machine machine = plain_system("{kind: torus, dims: [10]}", {"node.cores=4"}).machine;
  WorkloadInfo workload;
  workload.ranks = 10;
  EXPECT_EQ(place_job(machine, workload, {}).nodes.size(), 3);
  workload.recorded_ranks_per_node = 2;
  EXPECT_EQ(place_job(machine, workload, {}).nodes.size(), 5);
  EXPECT_EQ(place_job(machine, workload, {1}).nodes.size(), 10);
  workload.recorded_ranks_per_node = 10;
  EXPECT_EQ(place_job(machine, workload, {}).nodes.size(), 3);
  workload.ranks = 41;
  EXPECT_EQ(lacks(error_of([&] { place_job(machine, workload, {}); }), {"41 ranks", "40 ranks"}), "");
}

TEST(Polls, ARendezvousIsAnsweredAtTheReceiversNextPoll) {
  const System system = plain_system(one_switch, {"mpi.progress=in-calls", "mpi.matching.place=software"});
  const auto times = [&](std::uint32_t polls) {
    const Result result =
        run_on(system, {{after(microseconds(2500), send_to(1, 0, Bytes(5000)))},
                        {receive_from(0, 0, 1), after(microseconds(10'000), {.polls = polls}), wait_for(1)}});
    EXPECT_EQ(result.ranks[1].compute, microseconds(10'000));
    return result.ranks[0].end;
  };
  const Time transfer = times(0) - microseconds(10'000);
  EXPECT_EQ(times(1), microseconds(10'000) + transfer);
  EXPECT_EQ(times(2), microseconds(5000) + transfer);
  EXPECT_EQ(times(10), microseconds(3000) + transfer);
}

TEST(Polls, ARunEndsWhereItsPaceChanges) {
  PollRun run;
  // Polls that come in pairs keep the pace of the pairs.
  for (int i = 0; i < 10; ++i) EXPECT_TRUE(run.extend(100'000) && run.extend(50));
  EXPECT_EQ(run.polls(), 10);
  EXPECT_EQ(run.length_ns(), 1'000'500);
  EXPECT_FALSE(run.extend(1'000'000));
  EXPECT_FALSE(run.extend(2000));
}

TEST(Generators, TheHaloIsNearACubeAndTalksOnlyToNeighbours) {
  EXPECT_EQ(near_cube(512, 3), (std::vector<std::uint32_t>{8, 8, 8}));
  EXPECT_EQ(near_cube(72, 3), (std::vector<std::uint32_t>{6, 4, 3}));
  EXPECT_EQ(near_cube(13, 3), (std::vector<std::uint32_t>{13, 1, 1}));
  const auto halo = load_workload("halo3d:ranks=60,size=100,iterations=2");
  std::vector<RankId> peers;
  for (const Operation& operation : operations_of(*halo, 0)) {
    if (operation.kind == OpKind::send && peers.size() < 6) peers.push_back(operation.peer);
  }
  EXPECT_EQ(peers, (std::vector<RankId>{1, 2, 3, 9, 12, 48}));
  EXPECT_EQ(run_on(plain_system(one_switch), *halo).p2p.messages, 60 * 6 * 2);
  EXPECT_EQ(lacks(error_of([] { load_workload("halo3d:ranks=8,iteration=2"); }), {"iteration:", "iterations"}), "");
}

}  // namespace
}  // namespace fabrisim
