#include <gtest/gtest.h>

#include "models/fabric/trains.hpp"
#include "mpi_replay/scenario/loop_plan.hpp"
#include "mpi_replay/workloads/skeleton.hpp"
#include "support/engines.hpp"
#include "support/hybrid_trials.hpp"
#include "tools/api/fabrisim.hpp"

namespace fabrisim {
namespace {

constexpr const char* small_torus = "{kind: torus, dims: [4, 4]}";

void expect_same_counts(const Result& quick, const Result& exact) {
  EXPECT_EQ(quick.messages.by_protocol, exact.messages.by_protocol);
  EXPECT_EQ(quick.total_messages(), exact.total_messages());
  EXPECT_EQ(quick.p2p.bytes, exact.p2p.bytes);
  EXPECT_EQ(quick.network.packets, exact.network.packets);
  for (std::size_t rank = 0; rank < exact.ranks.size(); ++rank)
    EXPECT_EQ(quick.ranks[rank].compute, exact.ranks[rank].compute);
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause)
    EXPECT_GE(quick.last.path.spent(static_cast<Cause>(cause)), Time()) << cause_names[cause];
}

TEST(Trains, TakeThePacketsTimeOnAnIdlePath) {
  const auto workload = scripted({{send_to(1, 0, Bytes(50'000'500))}, {receive_from(0, 0)}});
  const BothModels both(plain_system("{kind: fat-tree, down: [1, 2], up: [1]}"), *workload);
  EXPECT_GE(both.quick.shortcuts.longest_train, 512);
  EXPECT_EQ(both.quick.time, plain_flight(0, 3) * 2 + plain_flight(50'000'500, 3));
  EXPECT_EQ(both.quick.network.link_bytes, both.exact.network.link_bytes);
  EXPECT_EQ(both.quick.network.switch_crossings, both.exact.network.switch_crossings);
}

TEST(Trains, RunUnderControlByRateUntilTheFirstMark) {
  for (const char* control : {"congestion_control.kind=infiniband", "congestion_control.kind=dcqcn"}) {
    System system = plain_system(one_switch, {control});
    const Bytes size(30'000'000);
    const BothModels lone(system, *scripted({{send_to(1, 0, size)}, {receive_from(0, 0)}}));
    EXPECT_GE(lone.quick.shortcuts.longest_train, 256) << control;
    EXPECT_EQ(lone.quick.time, lone.exact.time) << control;

    Script incast{{}, {send_to(0, 0, size)}};
    for (RankId rank = 2; rank < 5; ++rank) incast.push_back({after(microseconds(5000), send_to(0, 0, size))});
    system = plain_system(one_switch, {control, "mpi.eager_limit=1GB"});
    for (RankId rank = 1; rank < 5; ++rank) incast[0].push_back(receive_from(rank, 0));
    const auto workload = scripted(incast);
    const BothModels met(system, *workload);
    EXPECT_GT(met.quick.shortcuts.longest_train, 1) << control;
    EXPECT_NEAR(met.error(), 0, 0.03) << control;
    expect_same_counts(met.quick, met.exact);
    system.machine.model = NetworkModel::hybrid;
    EXPECT_EQ(run_on(system, *workload, {.threads = 2, .least_nodes_a_thread = 1}).digest, met.quick.digest);
  }
}

TEST(Trains, OfAShortAndALongMessageShareALinkEqually) {
  const auto workload = scripted({{send_to(2, 0, Bytes(64'000'000))},
                                  {after(microseconds(20'000), send_to(2, 0, Bytes(8'000'000)))},
                                  {receive_from(0, 0, 1), receive_from(1, 0), wait_for(1)}});
  const BothModels both(plain_system(one_switch), *workload);
  EXPECT_GT(both.quick.shortcuts.longest_train, 1);
  // At half the rate, the short one takes 16.4 ms.
  EXPECT_NEAR(to_seconds(both.quick.messages.latency.percentile(50)), 0.0164, 0.05 * 0.0164);
  EXPECT_NEAR(both.error(), 0, 0.01);
}

TEST(Trains, LetATinyMessageThrough) {
  const auto workload = scripted({{send_to(2, 0, Bytes(64'000'000))},
                                  {after(microseconds(30'000), send_to(3, 0, Bytes(8)))},
                                  {receive_from(0, 0)},
                                  {receive_from(1, 0)}});
  const BothModels both(plain_system("{kind: fat-tree, down: [2, 2], up: [1]}"), *workload);
  EXPECT_GE(both.quick.shortcuts.longest_train, 64);
  EXPECT_NEAR(both.quick.ranks[3].end.real(), both.exact.ranks[3].end.real(), nanoseconds(1024).real());
}

TEST(Trains, ShareALinkEquallyWithAStreamOfTinyMessages) {
  Script script{{send_to(2, 0, Bytes(30'000'000))}, {}, {receive_from(0, 0), after(microseconds(90'000))}, {}};
  script[1].assign(20'000, send_to(3, 0, Bytes(3000)));
  script[3].assign(20'000, receive_from(1, 0));
  script[1][0].compute = microseconds(2000);
  const BothModels both(plain_system("{kind: fat-tree, down: [2, 2], up: [1]}"), *scripted(script));
  EXPECT_GT(both.quick.shortcuts.longest_train, 1);
  EXPECT_NEAR(both.error(), 0, 0.01);
}

TEST(Trains, StopForALoopOfSmallCollectivesBesideAnIncast) {
  Skeleton skeleton(16);
  skeleton.loop(1, [](const MpiRank& mpi) {
    mpi.icollective(Collective::gather, mebibytes(32));
    for (int round = 0; round < 400; ++round) {
      mpi.compute(microseconds(50));
      mpi.allreduce(Bytes(8));
    }
    mpi.waitall();
  });
  const BothModels both({.machine = load_machine("example-fat-tree").use_library("openmpi-ucx"),
                         .workload = skeleton.build("beside"),
                         .layout = {1, "", "spread"}});
  EXPECT_GT(both.quick.shortcuts.longest_train, 1);
  EXPECT_NEAR(both.error(), 0, 0.02);
}

TEST(Trains, AreNotUsedWhereBuffersLimitAStream) {
  const auto workload = scripted({{send_to(1, 0, Bytes(8'000'000))}, {receive_from(0, 0)}});
  const BothModels both(plain_system(one_switch, {"links.latency=20 us"}), *workload);
  EXPECT_EQ(both.quick.digest, both.exact.digest);
}

System system_of_many_flows() {
  return plain_system(
      "{kind: dragonfly, groups: 8, switches_per_group: 4, nics_per_switch: 8, links_per_group_pair: 4}",
      {"routing.algorithm=progressive", "congestion_control.kind=endpoint"});
}

TEST(Trains, ShrinkWhereAdaptiveRoutingGoesRoundSlowLinks) {
  for (const char* const links : {"50%:0.05", "50%:0.25"}) {
    Scenario scenario{.machine = load_machine("lumi"),
                      .workload = load_workload("alltoall:ranks=16,size=4MiB"),
                      .layout = {4, "", "spread"}};
    scenario.machine.set_damage({"", {links}, 6});
    EXPECT_NEAR(BothModels(scenario).error(), 0, 0.05) << links;
  }
}

TEST(Trains, AreShortForMediumMessagesWhereCongestionControlSparesTheBuffers) {
  const auto on = [](const char* machine, const char* workload) {
    return Scenario{
        .machine = load_machine(machine), .workload = load_workload(workload), .layout = {2, "random", "spread"}};
  };
  const char* const halo = "halo3d:ranks=216,size=128KiB,iterations=2";
  const BothModels both(on("lumi", halo));
  const auto& [exact, quick] = both;
  EXPECT_EQ(quick.shortcuts.longest_train, 8);
  EXPECT_EQ(quick.shortcuts.blur, Time());
  EXPECT_NEAR(both.error(), 0, 0.03);
  EXPECT_NEAR(quick.messages.latency.percentile(90).real() / exact.messages.latency.percentile(90).real(), 1, 0.05);
  expect_same_counts(quick, exact);
  EXPECT_EQ(run(on("lumi", halo), {.threads = 3, .least_nodes_a_thread = 1}).digest, quick.digest);
  EXPECT_FALSE(names_shortcuts(run(on("lumi", "halo3d:ranks=8,size=128KiB,iterations=2"))));
  EXPECT_FALSE(names_shortcuts(run(on("example-fat-tree", halo))));
}

TEST(Trains, StopForTinyMessagesThatWaitUnlessLongOnesComeBetween) {
  const System system = plain_system(one_switch);
  for (const bool alternate : {true, false}) {
    const auto engine = make_window_engine(system.machine.engine_shape());
    const Context context(system.machine, *engine);
    Trains trains(context, Trains::any_length, std::nullopt);
    for (int step = 0; step < 100; ++step) {
      const TrainLimits limits = trains.limits_for(0, 1, 100'000, Path(), 1);
      trains.on_injection(limits, 100'000);
      trains.adjust(TrainDemand(trains.demand()), Time());
      trains.on_tiny_arrival({.destination = 1}, microseconds(100));
      if (alternate) trains.on_arrival(1, limits, 100'000, Time(), Time());
    }
    EXPECT_EQ(trains.are_enabled(), alternate);
    EXPECT_EQ(trains.length() > 1, alternate);
  }
}

// Trains made these 16% and 11% too slow, and 9% too quick.
TEST(Trains, KeepTheOrderInWhichAServersWritesEnd) {
  for (const auto& [machine, servers, rate, workload] :
       {std::tuple("lumi-c", 8, 25.0, "checkpoint:ranks=64,size=16MiB"),
        {"archer2", 2, 12.5, "checkpoint:ranks=8,size=16MiB"},
        {"lumi", 1, 100.0, "checkpoint:ranks=8,size=16MiB,stripe=16MiB"}}) {
    const Scenario scenario{
        .machine = config_of(
            {machine, {fmt::format("storage.nodes={}", servers), fmt::format("storage.bandwidth={} GB/s", rate)}}),
        .workload = load_workload(workload),
        .layout = {1}};
    EXPECT_NEAR(BothModels(scenario).error(), 0, 0.05) << machine;
  }
}

// Trains made this 9.5% too quick.
TEST(Trains, KeepTheOrderInWhichLongAtomicsEnd) {
  const BothModels both({.machine = load_machine("lumi"),
                         .workload = load_workload("genome:ranks=192,size=96KiB,iterations=1"),
                         .layout = {8, "block", "random"},
                         .seed = 20065});
  EXPECT_NEAR(both.error(), 0, 0.03);
}

// The first 2 KiB of each message leave at once, and wait in the fabric.
TEST(Trains, GoOnThroughAnAlltoallsBatchOfFirstFragments) {
  const BothModels both(
      {.machine = load_machine("frontier"), .workload = load_workload("alltoall:ranks=256,size=64KiB"), .layout = {8}});
  // Trains of four come first, and would be the last if they stopped.
  EXPECT_EQ(both.quick.shortcuts.longest_train, 8);
  EXPECT_NEAR(both.error(), 0, 0.005);
  EXPECT_NEAR(both.median_latency_error(), 0, 0.03);
  expect_same_counts(both.quick, both.exact);
}

TEST(Trains, AreShortOnlyIfBuffersHoldFourAndTheyLastAtMostFourHops) {
  const auto room = [](std::vector<std::string> settings) {
    settings.emplace_back("congestion_control.kind=endpoint");
    return Trains::room_of(plain_system(one_switch, settings).machine);
  };
  // A packet has 1,024 bytes and takes as many nanoseconds. A switch takes 50 ns.
  EXPECT_EQ(room({"switch.buffer=1 MiB", "links.latency=10 us"}), 8);
  EXPECT_EQ(room({"switch.buffer=16 KiB", "links.latency=3 us"}), 4);
  EXPECT_EQ(room({"switch.buffer=1 MiB", "links.latency=974 ns"}), 4);
  EXPECT_EQ(room({"switch.buffer=1 MiB"}), 1);
}

TEST(Trains, GrowWhereManyFlowsMatterLittleToTheRunsTime) {
  System system = system_of_many_flows();
  const auto workload = load_workload("halo3d:ranks=256,size=2MB,iterations=2,compute=1s");
  const BothModels both(system, *workload);
  EXPECT_GE(both.quick.shortcuts.longest_train, 16);
  EXPECT_NEAR(both.error(), 0, 0.002);
  expect_same_counts(both.quick, both.exact);
  EXPECT_EQ(lacks(both.quick.approximations.at(0), {"latency", "--model packet"}), "");
  system.machine.model = NetworkModel::hybrid;
  EXPECT_EQ(run_on(system, *workload, {.threads = 3, .least_nodes_a_thread = 1}).digest, both.quick.digest);
  EXPECT_EQ(run_on(system, *workload, {.detailed = true}).digest, both.quick.digest);
  EXPECT_EQ(run_on(system, "halo3d:ranks=256,size=2MB,iterations=2").shortcuts.blur, Time());
}

TEST(Trains, DoNotGrowInALoopForTheTimeBeforeIt) {
  const auto after_computing = [](Time time) {
    Skeleton skeleton(256);
    skeleton.loop(1, [=](const MpiRank& mpi) { mpi.compute(time); });
    skeleton.loop(100'000, [](const MpiRank& mpi) {
      mpi.irecv(mpi.rank() ^ 128);
      mpi.isend(mpi.rank() ^ 128, Bytes(4'000'000));
      mpi.waitall();
      mpi.barrier();
    });
    System system = system_of_many_flows();
    system.machine.model = NetworkModel::hybrid;
    return to_seconds(run_on(system, *skeleton.build("a slow start")).time - time);
  };
  EXPECT_NEAR(after_computing(seconds(100)) / after_computing(Time()), 1, 0.02);
}

TEST(Repeats, WithOtherPeersEachTimeAreSampledThroughout) {
  // A rank's link is the limit, so each step takes as long, but a quarter of them stay on its switch.
  const System system =
      plain_system("{kind: fat-tree, down: [128, 4], up: [128]}", {"mpi.collectives.alltoall=pairwise"});
  const BothModels both(system, *load_workload("alltoall:ranks=512,size=20000"), {.detailed = true});
  EXPECT_GT(both.quick.shortcuts.skipped_iterations, 350);
  EXPECT_NEAR(both.error(), 0, 0.005);
  expect_same_counts(both.quick, both.exact);
  const auto crossings = static_cast<double>(both.exact.network.switch_crossings);
  EXPECT_NEAR(static_cast<double>(both.quick.network.switch_crossings), crossings, 0.01 * crossings);
  const PortId own_link = system.machine.wiring().port_of_nic(7);
  EXPECT_EQ(both.quick.network.link_bytes[own_link], both.exact.network.link_bytes[own_link]);
}

// An alltoall's 2,048 ranks drift further apart than a sample of single iterations allows.
TEST(Repeats, WithOtherPeersAreSampledInLongerRunsFromALongerLoop) {
  LoopProgress loop;
  loop.furthest = 5;
  loop.varies_peers = true;
  loop.milestones.resize(5);
  for (Milestone& milestone : loop.milestones) milestone.ranks = 1;
  const std::map<std::int64_t, std::uint32_t> queues;
  for (loop.iterations = 400; loop.iterations < 100'000; loop.iterations += 97) {
    const LoopPlan plan = plan_loop({loop, 1, 1e6, 0, queues}).value_or(LoopPlan());
    const std::int64_t run = plan.jumps.at(0).run;
    EXPECT_EQ(run > 1, loop.iterations > 1120) << loop.iterations;
    EXPECT_GE(plan.counted / run, 70) << loop.iterations;
    EXPECT_LE(plan.counted, loop.iterations / 4) << loop.iterations;
    EXPECT_LT(loop.furthest + plan.counted + plan.skipped, loop.iterations);
  }
}

TEST(Repeats, WithOtherPeersAreFoundInATraceToo) {
  constexpr RankId ranks = 512;
  Script script(ranks);
  for (RankId rank = 0; rank < ranks; ++rank) {
    for (RequestId i = 1; i < ranks; ++i) {
      script[rank].insert(script[rank].end(), {receive_from((rank + ranks - i) % ranks, 0, i),
                                               send_to((rank + i) % ranks, 0, Bytes(20'000)), wait_for(i)});
    }
  }
  System system = plain_system("{kind: fat-tree, down: [128, 4], up: [128]}");
  const BothModels both(system, *scripted(script));
  EXPECT_GT(both.quick.shortcuts.skipped_iterations, 350);
  EXPECT_NEAR(both.error(), 0, 0.005);
  expect_same_counts(both.quick, both.exact);
  system.machine.model = NetworkModel::hybrid;
  EXPECT_EQ(run_on(system, *scripted(script), {.threads = 2, .least_nodes_a_thread = 1}).digest, both.quick.digest);
}

TEST(Repeats, WithOtherPeersAreAllSimulatedWhereTheFabricIsTheLimit) {
  const System system = plain_system("{kind: fat-tree, down: [64, 8], up: [2]}", {"mpi.collectives.alltoall=pairwise"});
  const BothModels both(system, *load_workload("alltoall:ranks=512,size=20000"));
  EXPECT_EQ(both.quick.digest, both.exact.digest);
}

TEST(Repeats, OfAShortCostlyLoopAreLeftOutAfterThreeIfACollectiveJoinsThem) {
  System system = plain_system("{kind: torus, dims: [8, 8, 8]}");
  for (const char* const text : {"halo3d:ranks=512,size=60000,iterations=8", "cg:ranks=512,cells=96,iterations=9"}) {
    const auto workload = load_workload(text);
    system.machine.model = NetworkModel::packet;
    const BothModels both(system, *workload);
    EXPECT_GE(both.quick.shortcuts.skipped_iterations, 5) << text;
    EXPECT_NEAR(both.error(), 0, 0.01) << text;
    expect_same_counts(both.quick, both.exact);
    EXPECT_EQ(both.quick.network.switch_crossings, both.exact.network.switch_crossings);
    system.machine.model = NetworkModel::hybrid;
    const Result split = run_on(system, *workload, {.threads = 2, .least_nodes_a_thread = 1, .detailed = true});
    EXPECT_EQ(split.digest, both.quick.digest);
  }
}

TEST(Repeats, OfAShortLoopAreAllSimulatedBesideATransferThatOutlastsAnIteration) {
  Script script(512);
  for (RankId rank = 0; rank < script.size(); ++rank) {
    if (rank == 0) script[rank].push_back(send_to(1, 1, Bytes(4'000'000), 1));
    if (rank == 1) script[rank].push_back(receive_from(0, 1, 1));
    for (int i = 0; i < 10; ++i) {
      script[rank].insert(script[rank].end(),
                          {receive_from(rank ^ 1U, 0, 2), send_to(rank ^ 1U, 0, Bytes(400'000)), wait_for(2)});
      script[rank].push_back({.position = rank, .kind = OpKind::collective, .collective = Collective::barrier});
    }
    if (rank < 2) script[rank].push_back(wait_for(1));
  }
  const BothModels both(plain_system("{kind: torus, dims: [8, 8, 8]}"), *scripted(script));
  EXPECT_EQ(both.quick.shortcuts.skipped_iterations, 0);
  EXPECT_NEAR(both.error(), 0, 0.01);
}

TEST(Repeats, TellTheRestsTimeOnlyFromIterationsThatAgree) {
  const auto rest = [](std::vector<std::int64_t> timed_us, std::int64_t left) {
    std::vector<Time> timed;
    std::ranges::transform(timed_us, std::back_inserter(timed), [](std::int64_t us) { return microseconds(us); });
    return time_of_rest(timed, left);
  };
  EXPECT_EQ(rest({100}, 8), std::nullopt);
  EXPECT_EQ(rest({99, 101}, 7), microseconds(700));
  // A deviation of 2.83% gives the whole a standard error of 2.83% * sqrt(49 / 2 + 7) / 10 = 1.6%.
  EXPECT_EQ(rest({98, 102}, 7), std::nullopt);
  EXPECT_EQ(rest({98, 102, 100}, 6), microseconds(600));
  EXPECT_EQ(rest({50, 150}, 1), microseconds(100));
}

TEST(Repeats, CountAllThatWasSkippedInEveryTable) {
  const BothModels both(plain_system(small_torus),
                        *load_workload("halo2d:ranks=16,size=5000,iterations=2000,compute=3us"), {.detailed = true});
  const auto& [exact, quick] = both;
  EXPECT_GT(quick.shortcuts.skipped_iterations, 1400);
  EXPECT_NEAR(both.error(), 0, 0.002);
  expect_same_counts(quick, exact);
  EXPECT_EQ(quick.network.link_bytes, exact.network.link_bytes);
  ASSERT_EQ(quick.messages.traffic.size(), exact.messages.traffic.size());
  for (std::size_t i = 0; i < exact.messages.traffic.size(); ++i)
    EXPECT_EQ(quick.messages.traffic[i].bytes, exact.messages.traffic[i].bytes);
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause) {
    EXPECT_NEAR(quick.last.path.spent(static_cast<Cause>(cause)).real(),
                exact.last.path.spent(static_cast<Cause>(cause)).real(), 0.02 * exact.time.real());
  }
  const Timeline& timeline = exact.timeline.value();
  for (std::size_t series = 0; series < timeline.totals().size(); ++series) {
    const double total = timeline.totals()[series];
    EXPECT_NEAR(quick.timeline.value().totals()[series], total, 0.02 * total) << series;
    EXPECT_NEAR(quick.timeline.value().sum(series, 100), timeline.sum(series, 100), 0.003 * total) << series;
  }
}

TEST(Repeats, AreFoundInACollectivesSteps) {
  const System system = plain_system("{kind: torus, dims: [20, 16]}", {"mpi.collectives.allreduce=ring"});
  const BothModels both(system, *load_workload("allreduce:ranks=320,size=1000000,iterations=2"));
  EXPECT_GT(both.quick.shortcuts.skipped_iterations, 4 * 160);
  EXPECT_NEAR(both.error(), 0, 0.01);
  expect_same_counts(both.quick, both.exact);
}

TEST(Repeats, WithinRepeatsMultiply) {
  System system = plain_system("{kind: torus, dims: [20, 16]}", {"mpi.collectives.allreduce=ring"});
  const Result once = run_on(system, "allreduce:ranks=320,size=1280000");
  system.machine.model = NetworkModel::hybrid;
  const Result often =
      run_on(system, *load_workload("allreduce:ranks=320,size=1280000,iterations=300"), {.detailed = true});
  EXPECT_GT(often.shortcuts.skipped_time.real(), 0.95 * often.time.real());
  EXPECT_LT(often.shortcuts.skipped_time, often.time);
  EXPECT_EQ(often.total_messages(), 300 * 320 * 2 * 319);
  EXPECT_EQ(often.network.link_bytes[1], once.network.link_bytes[1] * 300);
  EXPECT_NEAR(often.time.real() / once.time.real(), 300, 3);
}

// As a trace reader gives them: each request has a new number, and a receive is posted an iteration ahead.
TEST(Repeats, KeepRequestsThatAreOpenAcrossAJump) {
  constexpr RankId ranks = 8;
  constexpr RequestId iterations = 20'000;
  Script script(ranks);
  for (RankId rank = 0; rank < ranks; ++rank) {
    script[rank].push_back(receive_from((rank + ranks - 1) % ranks, 0, 1));
    for (RequestId i = 1; i <= iterations; ++i) {
      if (i < iterations) script[rank].push_back(receive_from((rank + ranks - 1) % ranks, 0, i + 1));
      script[rank].push_back(after(microseconds(1), send_to((rank + 1) % ranks, 0, Bytes(3000))));
      script[rank].push_back(wait_for(i));
    }
  }
  const BothModels both(plain_system(small_torus), *scripted(script));
  EXPECT_GT(both.quick.shortcuts.skipped_iterations, 15'000);
  EXPECT_EQ(both.quick.time, both.exact.time);
  expect_same_counts(both.quick, both.exact);
}

TEST(Repeats, AreNotSkippedWhileASenderRunsAhead) {
  const Script script{std::vector(50'000, send_to(1, 0, Bytes(8))),
                      std::vector(50'000, after(microseconds(1), receive_from(0, 0)))};
  const BothModels both(plain_system(one_switch), *scripted(script));
  EXPECT_EQ(both.quick.digest, both.exact.digest);
  EXPECT_EQ(both.quick.loads[1].queues.unexpected, both.exact.loads[1].queues.unexpected);
}

TEST(Repeats, AreNotSkippedWhileAQueueSlowlyFills) {
  const Script script{std::vector(200'000, after(nanoseconds(9900), send_to(1, 0, Bytes(8)))),
                      std::vector(200'000, after(microseconds(10), receive_from(0, 0)))};
  const BothModels both(plain_system(one_switch), *scripted(script));
  EXPECT_EQ(both.quick.loads[1].queues.unexpected, both.exact.loads[1].queues.unexpected);
}

TEST(Repeats, AreNotSkippedIfARankThatIsNotYetLastIsSlower) {
  Script script(64, std::vector(15'000, after(microseconds(10))));
  script[1].insert(script[1].begin(), after(microseconds(30'000)));
  script[2].assign(15'000, after(nanoseconds(12'500)));
  EXPECT_EQ(BothModels(plain_system(one_switch), *scripted(script)).quick.time, nanoseconds(12'500) * 15'000);
}

TEST(Repeats, LeaveTheWaitForARequestFromBeforeTheLoop) {
  constexpr RequestId count = 100'000;
  Script script(2);
  for (RequestId i = 1; i <= count + 1; ++i) script[0].push_back(receive_from(1, i <= count ? 0 : 1, i));
  for (RequestId i = 1; i <= count + 1; ++i) script[0].push_back(after(microseconds(10), wait_for(i)));
  script[0].push_back(after(seconds(1)));
  script[1].assign(count, send_to(0, 0, Bytes(8)));
  script[1].insert(script[1].end(), count, after(microseconds(10)));
  script[1].push_back(after(seconds(1), send_to(0, 1, Bytes(8))));
  EXPECT_EQ(BothModels(plain_system(one_switch), *scripted(script)).error(), 0);
}

TEST(Repeats, AreFoundInEachOfASkeletonsLoopsAfterALateWaitall) {
  Skeleton skeleton(8);
  skeleton.loop(10'000, [](const MpiRank& mpi) {
    const MpiRequest received = mpi.irecv((mpi.rank() + 7) % 8);
    mpi.wait(mpi.isend((mpi.rank() + 1) % 8, Bytes(100)));
    mpi.wait(received);
  });
  skeleton.loop(10'000, [](const MpiRank& mpi) {
    mpi.allreduce(Bytes(8));
    mpi.waitall();
  });
  skeleton.loop(10'000, [](const MpiRank& mpi) {
    mpi.compute(microseconds(50));
    mpi.barrier();
  });
  const BothModels both(plain_system(small_torus), *skeleton.build("three loops"));
  EXPECT_GT(both.quick.shortcuts.skipped_iterations, 10'000);
  EXPECT_NEAR(both.error(), 0, 0.001);
  expect_same_counts(both.quick, both.exact);
}

TEST(Repeats, ThatWouldOverflowTheTotalsAreRefused) {
  System system =
      plain_system(one_switch, {"node.cores=4", "node.copy_bandwidth=5 TB/s", "node.memory_bandwidth=50 TB/s"});
  system.machine.model = NetworkModel::hybrid;
  EXPECT_EQ(lacks(error_of([&] { run_on(system, "halo1d:ranks=4,size=2GiB,iterations=1000000000"); }), {"4 EiB"}), "");
}

TEST(Repeats, AreNotSkippedBesideATransferThatWillEnd) {
  Script script{{send_to(1, 1, Bytes(10'000'000), 1)}, {receive_from(0, 1, 1)}};
  for (int i = 0; i < 60'000; ++i) {
    script[0].insert(script[0].end(), {send_to(1, 0, Bytes(3500)), receive_from(1, 0)});
    script[1].insert(script[1].end(), {receive_from(0, 0), send_to(0, 0, Bytes(3500))});
  }
  for (auto& own : script) own.push_back(wait_for(1));
  EXPECT_NEAR(BothModels(plain_system(one_switch), *scripted(script)).error(), 0, 0.01);
}

TEST(Repeats, LeaveADeadlockAfterALoopAsItIs) {
  Script script{std::vector(100'000, send_to(1, 0, Bytes(5000))), std::vector(100'000, receive_from(0, 0))};
  script[0].push_back(receive_from(1, 77));
  System system = plain_system(one_switch);
  const std::string exact = error_of([&] { run_on(system, script); });
  system.machine.model = NetworkModel::hybrid;
  EXPECT_EQ(lacks(exact, {"tag 77"}), "");
  EXPECT_EQ(error_of([&] { run_on(system, script); }), exact);
}

TEST(Repeats, AreSkippedWithoutPacketsToo) {
  System system = plain_system(small_torus);
  system.machine.model = NetworkModel::analytic;
  const auto workload = load_workload("halo2d:ranks=16,size=5000,iterations=3000,compute=3us");
  const Result whole = run_on(system, *workload, {.traced_ranks = 1});
  const Result quick = run_on(system, *workload, {.detailed = true});
  EXPECT_EQ(whole.shortcuts.skipped_iterations, 0);
  EXPECT_GT(quick.shortcuts.skipped_iterations, 2000);
  EXPECT_NEAR(quick.time.real() / whole.time.real(), 1, 0.002);
  expect_same_counts(quick, whole);
  EXPECT_EQ(quick.network.link_bytes, whole.network.link_bytes);
  EXPECT_EQ(run_on(system, *workload, {.threads = 3, .least_nodes_a_thread = 1}).digest, quick.digest);
}

TEST(Repeats, KeepTheirGainWithJitter) {
  const BothModels both({.machine = config_of({"example-torus"}),
                         .workload = load_workload("halo3d:ranks=27,size=1000,iterations=2500,compute=20us"),
                         .layout = {.ranks_per_node = 1},
                         .jitter = 0.1});
  EXPECT_GT(both.quick.shortcuts.skipped_iterations, 2000);
  EXPECT_NEAR(both.error(), 0, 0.01);
}

TEST(Repeats, OfAShortCostlyLoopAreAllSimulatedWithJitter) {
  Scenario scenario{.machine = load_machine("example-torus"),
                    .workload = load_workload("halo3d:ranks=512,size=256KiB,iterations=8,compute=20us"),
                    .layout = {.ranks_per_node = 1}};
  EXPECT_GE(run(scenario).shortcuts.skipped_iterations, 4);
  scenario.jitter = 0.01;
  EXPECT_EQ(run(scenario).shortcuts.skipped_iterations, 0);
}

TEST(Hybrid, KeepsTheBackgroundThatMeetsTheJobUnlessItSaturates) {
  const auto both_at = [](double load, std::uint64_t seed = 1) {
    return BothModels({.machine = config_of({"example-fat-tree", {"topology.down=[8,12,32]", "topology.up=[8,4]"}}),
                       .workload = load_workload("halo3d:ranks=128,size=16KiB,iterations=1"),
                       .layout = {.ranks_per_node = 1},
                       .seed = seed,
                       .background = load});
  };
  const auto [exact, quick] = both_at(0.2);
  EXPECT_LT(quick.background.value().latency.count(), exact.background.value().latency.count() / 4);
  EXPECT_NEAR(quick.background.value().accepted, exact.background.value().accepted, 0.02);
  // The two draw different packets, so only the mean over seeds can agree.
  double errors = 0;
  for (std::uint64_t seed = 1; seed <= 10; ++seed) errors += both_at(0.2, seed).error();
  EXPECT_NEAR(errors / 10, 0, 0.03);
  EXPECT_EQ(lacks(quick.approximations.at(0), {"background"}), "");
  EXPECT_FALSE(both_at(0.4).took_shortcuts());
}

TEST(Hybrid, HasOneDigestOnAnyEngineAndThreadsAndInDetail) {
  System system =
      plain_system("{kind: dragonfly, groups: 5, switches_per_group: 2, nics_per_switch: 2, links_per_group_pair: 1}",
                   {"routing.algorithm=progressive", "congestion_control.kind=endpoint"});
  system.machine.model = NetworkModel::hybrid;
  for (const char* const text : {"halo2d:ranks=20,size=3MB,iterations=2", "allreduce:ranks=20,size=8MB",
                                 "fft:ranks=16,size=9000,iterations=800"}) {
    const auto workload = load_workload(text);
    const Result usual = run_on(system, *workload);
    EXPECT_GT(usual.shortcuts.longest_train + usual.shortcuts.skipped_iterations, 1) << text;
    for (const Execution& execution :
         {Execution{.engine = make_heap_engine}, Execution{.engine = make_reversed_engine}, Execution{.detailed = true},
          Execution{.threads = 2, .least_nodes_a_thread = 1}, Execution{.threads = 5, .least_nodes_a_thread = 1}})
      EXPECT_EQ(run_on(system, *workload, execution).digest, usual.digest) << text;
  }
}

BothModels on_ndr(const std::string& workload, const std::vector<std::string>& settings = {}) {
  return BothModels({.machine = config_of({"example-ndr", settings}),
                     .workload = load_workload(workload),
                     .layout = {1, "block", "spread"}});
}

// Here trains would be too short to use, but were once long enough to let the handshakes bypass the fabric.
TEST(Hybrid, ARunThatNamesNoShortcutTakesNone) {
  const BothModels both = on_ndr("alltoall:ranks=27,size=2809320,iterations=2");
  EXPECT_FALSE(names_shortcuts(both.quick));
  EXPECT_FALSE(both.took_shortcuts());
}

TEST(Hybrid, NamesTheTrainsOfAReductionInSwitches) {
  const BothModels both = on_ndr("allreduce:ranks=4,size=64MiB,iterations=1", {"mpi.collectives.allreduce=offload"});
  EXPECT_EQ(both.quick.shortcuts.longest_train, 16);  // 16,384 packets in 1,024 trains
  EXPECT_NEAR(both.error(), 0, 0.01);
}

TEST(Hybrid, AgreesWithPacketsOnRandomScenarios) {
  std::vector<double> errors;
  for (std::uint64_t seed = 0; seed < 64; ++seed) {
    const HybridTrial trial = hybrid_trial(seed, 8e5);
    SCOPED_TRACE(trial.words);
    expect_same_counts(trial.quick, trial.exact);
    EXPECT_NEAR(trial.error(), 0, 0.05);
    EXPECT_NEAR(trial.busiest_link_error(), 0, 0.15);
    EXPECT_FALSE(trial.hides_shortcuts());
    if (trial.took_shortcuts()) errors.push_back(std::abs(trial.error()));
  }
  ASSERT_GT(errors.size(), 10);
  std::ranges::sort(errors);
  EXPECT_LT(errors[errors.size() / 2], 0.01);
}

}  // namespace
}  // namespace fabrisim
