#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <set>

#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

std::unique_ptr<Workload> model_of(const std::string& text, const std::string& options) {
  const Folder folder;
  return load_workload(folder.write("m.yaml", text) + ":" + options);
}

TEST(ModelFile, AHaloIsTheGeneratorsHalo) {
  const auto model = model_of(R"(parameters: {size: 1 KiB}
grid: {axes: [x, y, z], wrap: [x, y, z]}
steps:
  - repeat: 3
    steps: [{compute: 5 us, exchange: size}, allreduce: 8]
)",
                              "ranks=27,size=3 kB");
  const System system = plain_system(one_switch);
  const Result own = run_on(system, *model);
  const Result generated = run_on(system, "halo3d:ranks=27,size=3000,iterations=3,compute=5us");
  EXPECT_EQ(own.p2p.bytes, generated.p2p.bytes);
  EXPECT_EQ(own.total_messages(), generated.total_messages());
  EXPECT_NEAR(own.time.real() / generated.time.real(), 1, 0.05);
}

TEST(ModelFile, CountsFollowFromTheSteps) {
  const auto model = model_of(R"(grid: {axes: [x, y], lengths: [ranks / 4, 4]}
roles: {io: {where: rank % 4 == 0}}
communicators: {rows: x}
steps:
  - repeat: 40
    steps:
      - exchange: {xy: 1}
      - {repeat: 1/20, send: 1000, to: x, to_role: io}
  - {for: {level: [0, 2]}, exchange: {+y: 100 * 2^level}}
  - {scattered: 7, peers: ranks - 1}
  - {bcast: 8, on: rows, root: 3, blocking: false}
  - {role: io, compute: (position == 2) * 1 ms, barrier: 0}
)",
                              "ranks=12");
  const Result result = run_on(plain_system(one_switch), *model);
  const std::int64_t diagonals = std::int64_t{4} * 2 * 3;
  EXPECT_EQ(result.p2p.bytes.count(), 40 * diagonals + std::int64_t{2 * 9 * 1000 + 9 * 700 + 12 * 11 * 7});
  EXPECT_EQ(result.unreceived.count.messages, 0);
  for (RankId rank = 0; rank < 12; ++rank) EXPECT_EQ(result.ranks[rank].compute, microseconds(rank == 8 ? 1000 : 0));
}

TEST(ModelFile, SkippedIterationsKeepTheCountsOfAnyNest) {
  Random random(1, 2, 3);
  for (int trial = 0; trial < 6; ++trial) {
    const std::string text = fmt::format(R"(grid: {{axes: [x], wrap: [x]}}
parameters: {{n: 60}}
steps:
  - repeat: {}
    steps:
      - repeat: n
        steps:
          - {{compute: 20 us, exchange: 64}}
          - repeat: {}/{}
            steps: [{{repeat: 3/2, exchange: {{+x: 8}}}}, allreduce: 8]
      - barrier: 0
)",
                                         between(random, 1, 3), between(random, 1, 5), between(random, 1, 3));
    System system = plain_system(one_switch);
    const Result exact = run_on(system, *model_of(text, "ranks=6"));
    const Result quick = simulate(Scenario{.machine = system.config.use_model(NetworkModel::hybrid),
                                           .workload = model_of(text, "ranks=6,n=6e6")});
    EXPECT_GT(quick.shortcuts.skipped_iterations, 0) << text;
    EXPECT_EQ(quick.p2p.bytes, exact.p2p.bytes * 100'000) << text;
    EXPECT_NEAR(quick.time.real() / exact.time.real(), 100'000, 1000) << text;
  }
}

TEST(ModelFile, ScatteredPeersDifferAndStayWithinReach) {
  const auto peers_of = [](const std::string& keys, const std::string& options = "") {
    std::multiset<RankId> peers;
    for (const Operation& call :
         operations_of(*model_of("steps: [{scattered: 8, " + keys + "}]", "ranks=64" + options), 0)) {
      if (call.kind == OpKind::send) peers.insert(call.peer);
    }
    return peers;
  };
  for (const auto& [keys, count] :
       {std::pair("peers: 40", 40U), std::pair("peers: 62", 62U), std::pair("peers: all", 63U)}) {
    const std::multiset<RankId> peers = peers_of(keys);
    EXPECT_EQ(peers.size(), count);
    EXPECT_EQ(std::set(peers.begin(), peers.end()).size(), count);
  }
  const std::multiset<RankId> near = peers_of("peers: 63, reach: 1");
  EXPECT_EQ(near.count(1), 32);
  EXPECT_EQ(near.count(63), 31);
  EXPECT_NE(peers_of("peers: 8"), peers_of("peers: 8", ",seed=2"));
}

TEST(ModelFile, PeersInTurnCostAFlightEach) {
  const auto time_for = [](const std::string& keys) {
    return run_on(plain_system(one_switch), *model_of("steps: [{scattered: 8, " + keys + "}]", "ranks=9")).time;
  };
  EXPECT_EQ(time_for("peers: all, in_turn: true"), time_for("peers: 1") * 8);
}

TEST(ModelFile, ASeedMovesTheImbalanceAndKeepsItsSize) {
  std::set<std::ptrdiff_t> slowest;
  for (const char* const options : {"ranks=64", "ranks=64,seed=2"}) {
    const Result result =
        run_on(plain_system(one_switch), *model_of("imbalance: 0.5\nsteps: [compute: 2 ms]", options));
    EXPECT_EQ(result.time, microseconds(3000));
    double seconds = 0;
    for (const auto& rank : result.ranks) seconds += to_seconds(rank.compute);
    EXPECT_NEAR(seconds, 64 * 2e-3, 1e-9);
    slowest.insert(std::ranges::max_element(result.ranks, {}, [](const auto& rank) { return rank.compute; }) -
                   result.ranks.begin());
  }
  EXPECT_EQ(slowest.size(), 2);
}

TEST(ModelFile, ASizeOverARateIsATime) {
  const std::string text = "parameters: {bw: 10 GB/s}\nsteps: [compute: 1 MB / bw + 1 MB / 80 Gb/s + 100 / 1 M/s]";
  EXPECT_EQ(run_on(plain_system(one_switch), *model_of(text, "ranks=1")).time, microseconds(300));
  EXPECT_EQ(run_on(plain_system(one_switch), *model_of(text, "ranks=1,bw=5GB/s")).time, microseconds(400));
  EXPECT_EQ(lacks(error_of([&] { model_of(text, "ranks=1,bw=5GB"); }), {"bw", "rate"}), "");
}

TEST(ModelFile, ASizeIsWhatItsFormulaSays) {
  for (const auto& [size, bytes] :
       std::vector<std::pair<std::string, std::int64_t>>{{"1/2 MiB", 524'288},
                                                         {"ranks * 3/4KiB", 1536},
                                                         {"8 B * 2^20/4 KiB", 2048},
                                                         {"8 B * (1 MiB / 4 KiB)", 2048},
                                                         {"floor(64^(1/3))", 4},
                                                         {"ceil(0.1 * 3 * 10)", 3},
                                                         {"64^(1/3) == 4 && 1 < 2 ? 5 : 6", 5},
                                                         {"1000^(1/3) % 5", 0},
                                                         {"-1 % 4", 3},
                                                         {"floor(3.999999)", 3},
                                                         {"-2^2 + 2^3^2 * 2^-1", 252},
                                                         {"0.3", 1},
                                                         {"1 kB / 1e9", 1},
                                                         {"0 B", 0}}) {
    for (const char* const call : {"bcast: '{}'", "send: '{}', to: 1", "scattered: '{}', peers: 1", "exchange: '{}'"}) {
      const std::string text = "grid: {axes: [x]}\nsteps: [{" + fmt::format(fmt::runtime(call), size) + "}]";
      Bytes sent;
      for (const Operation& operation : operations_of(*model_of(text, "ranks=2"), 0)) sent += operation.bytes;
      EXPECT_EQ(sent.count(), bytes) << text;
    }
  }
}

TEST(ModelFile, APipelineRunsOrIsRefusedAtItsLine) {
  const std::array ways{"+x", "-x", "+y", "-y", "+x+y", "+x-y", "-x+y", "+x+x"};
  Random random(4, 5, 6);
  int ran = 0;
  for (int trial = 0; trial < 60; ++trial) {
    std::set<std::string> sizes;
    for (int way = 0; way <= trial % 3; ++way) sizes.insert(fmt::format("{}: 100 kB", ways.at(random.below(8))));
    const std::string text =
        fmt::format("grid: {{axes: [x, y], wrap: [{}]}}\nsteps: [{{pipeline: {{{}}}, messages: 2}}]",
                    trial % 4 == 0 ? "y" : "", fmt::join(sizes, ", "));
    std::unique_ptr<Workload> model;
    try {
      model = model_of(text, "ranks=9");
    } catch (const InputError& error) {
      EXPECT_EQ(lacks(error.what(), {"m.yaml:2", "circle"}), "") << text;
      continue;
    }
    EXPECT_EQ(run_on(plain_system(one_switch, {"mpi.eager_limit=100"}), *model).unreceived.count.messages, 0) << text;
    ++ran;
  }
  EXPECT_GT(ran, 30);
  EXPECT_LT(ran, 60);
}

TEST(ModelFile, AMistakeNamesItsLine) {
  for (const auto& [step, words] :
       std::vector<std::pair<std::string, std::string>>{{"compute: 50", "unit of time"},
                                                        {"compute: 1 us + 3", "mixes"},
                                                        {"allreduce: 8 us", "is a time"},
                                                        {"allreduce: 8 GB/s", "is a rate"},
                                                        {"allreduce: rank", "same for all"},
                                                        {"alreduce: 8", "allreduce"},
                                                        {"allreduce: 1 / 2 MiB", "divides by a size"},
                                                        {"allreduce: ranks/2 KiB", "divides by a size"},
                                                        {"{for: {i: [3, 0]}, barrier: 0}", "counts up"},
                                                        {"exchange: 8", "needs a grid"},
                                                        {"{allreduce: 8, bcast: 8}", "one call"},
                                                        {"{bcast: 8, root: 4}", "0 to 3"},
                                                        {"{send: 8, to: rank + 1}", "on rank 3"},
                                                        {"{send: 8, to: rank = 1}", "=="},
                                                        {"{allreduce: max(8, ranks)}", "allreduce"},
                                                        {"allreduce: 1,024", "comma"},
                                                        {"allreduce: 8 / (ranks - 4)", "finite"},
                                                        {"allreduce: rnaks", "ranks"},
                                                        {"{barrier: 0, on: rows}", "no communicator"},
                                                        {"{for: {i: [0, 1e9]}, barrier: 0}", "limit"}}) {
    EXPECT_EQ(lacks(error_of([&, line = step] { model_of("steps:\n  - barrier: 0\n  - " + line + "\n", "ranks=4"); }),
                    {"m.yaml:3", words}),
              "");
  }
  EXPECT_EQ(lacks(error_of([] { load_workload("fft:ranks=4,compute=5"); }), {"compute", "unit of time"}), "");
  EXPECT_EQ(lacks(error_of([] { load_workload("fft:ranks=4,sise=5"); }), {"sise", "size"}), "");
}

TEST(ModelFile, EachRoleHasASlowestRank) {
  const std::string text = "imbalance: 0.5\nroles: {a: {where: rank < 2}}\nsteps: [{compute: 1 ms, role: a}]";
  for (const char* const options : {"ranks=8,seed=1", "ranks=8,seed=2", "ranks=8,seed=3"})
    EXPECT_EQ(run_on(plain_system(one_switch), *model_of(text, options)).time, microseconds(1500)) << options;
}

}  // namespace
}  // namespace fabrisim
