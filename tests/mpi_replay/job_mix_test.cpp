#include <fmt/format.h>
#include <gtest/gtest.h>

#include <set>

#include "models/placement/scheduler.hpp"
#include "mpi_replay/scenario/placed_scenario.hpp"
#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

constexpr const char* tapered_tree = "{kind: fat-tree, down: [8, 8], up: [2]}";

std::string swf_line(int submit, int wait, int length, int processors) {
  return fmt::format("1 {} {} {} {} -1 -1 {} 7200 -1 1 1 1 1 1 -1 -1 -1\n", submit, wait, length, processors,
                     processors);
}

TEST(JobLog, BothFormatsGiveTheJobsThatRanInTheOrderOfTheirStarts) {
  const Folder folder;
  const JobLog swf = read_job_log(folder.write("a.swf", "; MaxProcs: 128\n" + swf_line(0, 100, 60, 8) +
                                                            swf_line(10, -1, 93'784, 1536) + swf_line(20, 0, -1, 4)));
  const JobLog sacct = read_job_log(folder.write(
      "b.txt",
      "JobID|NNodes|Start|Elapsed|\r\n7|8|1970-01-01T00:01:40|01:00|\r\n7.batch|1|1970-01-01T00:01:40|01:00|\r\n"
      "8_1|1.5K|1970-01-01T00:00:10|1-02:03:04|\r\n9|4|None|00:00:00|\r\n"));
  EXPECT_EQ(swf.capacity, 128);
  for (const JobLog& log : {swf, sacct}) {
    ASSERT_EQ(log.jobs.size(), 2);
    EXPECT_EQ(std::tuple(log.jobs[0].due_s, log.jobs[0].length_s, log.jobs[0].size), std::tuple(10, 93'784, 1536));
    EXPECT_EQ(std::tuple(log.jobs[1].due_s, log.jobs[1].length_s, log.jobs[1].size), std::tuple(100, 60, 8));
  }
  const auto refusal = [&](const char* text) { return error_of([&] { read_job_log(folder.write("bad", text)); }); };
  EXPECT_EQ(lacks(refusal("JobID|Start|Elapsed\n"), {"bad:1", "NNodes"}), "");
  EXPECT_EQ(lacks(refusal("NNodes|Start|Elapsed\n4|yesterday|10:00\n"), {"bad:2", "yesterday"}), "");
  EXPECT_EQ(lacks(refusal("1 2 3\n"), {"bad:1", "18"}), "");
  EXPECT_EQ(lacks(refusal("; Version: 2.2\n"), {"no job"}), "");
}

TEST(JobLog, SacctIsReadAsASpreadsheetSavesIt) {
  const Folder folder;
  for (const char* const text :
       {"NNodes,Start,Elapsed,NodeList\n3,1970-01-01 00:02,01:00,\"n[1-2,5]\"\n4,1970-01-01 00:03,INVALID,n9\n",
        "NNodes;Start;Elapsed;NodeList\n3;1970-01-01 00:02:00;00:01:00;n[1-2,5]\n",
        "NNodes\tStart\tElapsed\tNodeList\n3\t120\t01:00\tn[1-2,5]\n4\tNone\t00:00\t\n",
        "\"NNodes\"|\"Start\"|\"Elapsed\"|\"NodeList\"\n\"3\"|\"120\"|\"01:00\"|\"n[1-2,5]\"\n",
        "JobName|NNodes|Start|Elapsed|NodeList\n5\" disk|3|120|01:00|n[1-2,5]\n"}) {
    const JobLog log = read_job_log(folder.write("jobs", text));
    ASSERT_EQ(log.jobs.size(), 1) << text;
    const auto& [due_s, length_s, size, hosts] = log.jobs[0];
    EXPECT_EQ(std::tuple(due_s, length_s, size, hosts), std::tuple(120, 60, 3, "n[1-2,5]"));
  }
}

TEST(JobLog, MaxNodesIsTheCapacityOnlyIfAProcessorMayBeANode) {
  const Folder folder;
  EXPECT_EQ(read_job_log(folder.write("a.swf", "; MaxNodes: 64\n" + swf_line(0, 0, 60, 64))).capacity, 64);
  EXPECT_EQ(read_job_log(folder.write("b.swf", "; MaxNodes: 64\n" + swf_line(0, 0, 60, 128))).capacity, 0);
}

TEST(Scheduler, AJobGetsItsLoggedNodesOrTheFullestSwitchThatHoldsIt) {
  const System system = plain_system(tapered_tree, {"topology.hosts='n[0-63]'"});
  const JobLog log{"", {{0, 100, 5, "n[16-20]"}, {0, 1, 8, "n[0-7]"}, {5, 100, 2, "elsewhere[1-2]"}}};
  const Moment moment = schedule_moment(*system.machine.topology, log, {9, 1});
  EXPECT_EQ(moment.others, (std::vector<std::vector<NodeId>>{{16, 17, 18, 19, 20}, {21, 22}}));
  EXPECT_EQ(moment.own, (std::vector<NodeId>{0, 1, 2, 3, 4, 5, 6, 7, 23}));
}

TEST(Scheduler, TheUsualMixFillsAMachineWithJobsThatNeverShareANode) {
  const System system = plain_system("{kind: fat-tree, down: [16, 32], up: [4]}");
  const std::vector<NodeId> reserved{510, 511};
  std::map<std::size_t, double> nodes_by_size;
  constexpr int moments = 60;
  for (int seed = 0; seed < moments; ++seed) {
    const Moment moment = schedule_moment(*system.machine.topology,
                                          usual_job_log(512, static_cast<std::uint64_t>(seed)), {40, 0.5, reserved});
    std::set<NodeId> used(reserved.begin(), reserved.end());
    for (const NodeId node : moment.own) EXPECT_TRUE(used.insert(node).second);
    for (const std::vector<NodeId>& job : moment.others) {
      nodes_by_size[job.size()] += static_cast<double>(job.size()) / moments;
      for (const NodeId node : job) EXPECT_TRUE(used.insert(node).second);
    }
    EXPECT_EQ(moment.own.size(), 40);
    EXPECT_EQ(used.size(), 512);
  }
  ASSERT_EQ(nodes_by_size.size(), 8);
  for (const auto& [size, nodes] : nodes_by_size) EXPECT_NEAR(nodes / (470.0 / 8), 1, 0.5) << size;
}

TEST(Scheduler, JobsThatCountProcessorsFillTheirShareOfTheMachine) {
  const System system = plain_system(tapered_tree);
  // Half of 6,400 processors are in use at all times: by serial jobs, or by jobs of a node and a quarter.
  for (const auto& [size, running] : {std::pair(1, 3200), {125, 26}}) {
    for (const std::int64_t capacity : {0, 6400}) {
      JobLog log{"", {}, capacity, true};
      for (std::int64_t due_s = 0; due_s < 50'000; ++due_s) log.jobs.push_back({due_s, running, size});
      std::size_t used = 0;
      for (const auto& job : schedule_moment(*system.machine.topology, log, {1, 0.9, {}, 100}).others)
        used += job.size();
      EXPECT_NEAR(static_cast<double>(used), size * running / 100.0, 1) << size;
    }
  }
}

TEST(JobMix, AQuietMixKeepsTheNodesAndABusyOneGivesOneDigest) {
  const System system = plain_system(tapered_tree);
  const std::shared_ptr<const Workload> alltoall = load_workload("alltoall:ranks=20,size=8KiB");
  double slowdown = 0;
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    Scenario scenario{
        .machine = system.config, .workload = alltoall, .seed = seed, .jobs = JobMix{nullptr, {{alltoall}}}};
    const Result busy = simulate(scenario);
    Execution split;
    split.threads = 2;
    EXPECT_EQ(simulate(scenario, split).digest, busy.digest);
    for (const NeighbourResult& job : busy.neighbours)
      EXPECT_EQ(job.workload, fmt::format("alltoall:size=8KiB,ranks={}", job.nodes));
    scenario.jobs->is_quiet = true;
    const Result quiet = simulate(scenario);
    EXPECT_EQ(quiet.placed->job.nodes, busy.placed->job.nodes);
    EXPECT_TRUE(quiet.neighbours.empty());
    slowdown += busy.time.real() / quiet.time.real() / 4;
  }
  EXPECT_GT(slowdown, 1.02);
}

TEST(Storage, ACheckpointTakesAsLongAsItsServersOrTheirLinks) {
  const auto time_of = [](const char* bandwidth, const std::vector<Neighbour>& neighbours = {}) {
    const System system = plain_system(
        one_switch, {"storage.nodes=2", "storage.buffers=4", fmt::format("storage.bandwidth={}", bandwidth)});
    const Result result = simulate({.machine = system.config,
                                    .workload = load_workload("checkpoint:ranks=8,size=10MB,stripe=100kB"),
                                    .neighbours = neighbours});
    EXPECT_EQ(result.last.path.spent(Cause::compute), Time());
    return to_seconds(result.time);
  };
  EXPECT_NEAR(time_of("100 MB/s") / (80e6 / 2 / 100e6), 1, 0.01);
  EXPECT_NEAR(time_of("100 GB/s") / (80e6 * 1.024 / 2 / 1e9), 1, 0.03);
  EXPECT_NEAR(time_of("100 MB/s", {{load_workload("checkpoint:ranks=8,size=10MB,stripe=100kB")}}) / time_of("100 MB/s"),
              2, 0.1);
  EXPECT_EQ(lacks(error_of([] { run_on(plain_system(one_switch), "checkpoint:ranks=2"); }), {"storage.nodes"}), "");
  EXPECT_EQ(lacks(error_of([] {
                    simulate({.machine = plain_system(one_switch, {"storage={nodes: 2, bandwidth: 1 GB/s}"}).config,
                              .workload = load_workload("barrier:ranks=79")});
                  }),
                  {"78 free nodes"}),
            "");
}

TEST(Storage, AServerThatIsCutOffIsNamed) {
  const System system =
      plain_system("{kind: torus, dims: [3], wrap: [false]}", {"storage={nodes: 1, bandwidth: 1 GB/s}"}, {"t1 -> t2"});
  const Scenario scenario{.machine = system.config, .workload = load_workload("checkpoint:ranks=2,size=8")};
  EXPECT_EQ(lacks(error_of([&] { simulate(scenario); }), {"cut off", "node2"}), "");
}

TEST(Slots, FewRanksSpreadOverTheGpusUnlessTheirJobHasOneNode) {
  const System system = plain_system(tapered_tree, {"node.cores=8", "gpu.count=8"});
  EXPECT_EQ(assign_slots(system.machine, std::vector<NodeId>{0, 0}, {})[1].gpu, 1);
  EXPECT_EQ(assign_slots(system.machine, std::vector<NodeId>{0, 0, 1, 1}, {})[1].gpu, 4);
}

TEST(Generators, CgAndMultigridSendTheirFacesAndComputeForAsLongAsTheySay) {
  const System system = plain_system(one_switch);
  // In a cube of eight, each rank has three neighbours.
  const Result cg = run_on(system, "cg:ranks=8,cells=10,iterations=5,compute=1ms");
  EXPECT_EQ(cg.p2p.bytes, Bytes(std::int64_t{5} * 24 * 800));
  EXPECT_NEAR(to_seconds(cg.ranks[0].compute), 5e-3, 1e-9);
  const Result multigrid = run_on(system, "multigrid:ranks=8,cells=16,levels=3,sweeps=1,iterations=1,compute=1ms");
  EXPECT_EQ(multigrid.p2p.bytes, Bytes(std::int64_t{2} * 24 * 8 * (256 + 64 + 16)));
  EXPECT_NEAR(to_seconds(multigrid.ranks[0].compute), 1e-3, 1e-9);
}

}  // namespace
}  // namespace fabrisim
