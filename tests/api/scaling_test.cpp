#include <fmt/format.h>
#include <gtest/gtest.h>
#include <regex>

#include "support/fixtures.hpp"
#include "tools/api/fabrisim.hpp"

namespace fabrisim {
namespace {

/// Programs are given as model files, whose runs `scale` reads as it does recordings.
class Scaling : public testing::Test {
 protected:
  [[nodiscard]] std::shared_ptr<const Workload> on_ranks(const std::string& name, std::uint32_t ranks) const {
    return load_workload(fmt::format("{}:ranks={}", folder.path(name), ranks));
  }

  ScaledModel fit(const std::string& program, const std::vector<std::uint32_t>& sizes) {
    folder.write("real.yaml", program);
    std::vector<std::shared_ptr<const Workload>> traces;
    traces.reserve(sizes.size());
    for (const std::uint32_t ranks : sizes) traces.push_back(on_ranks("real.yaml", ranks));
    ScaledModel model = scale(traces, load_machine("example-fat-tree"));
    folder.write("model.yaml", model.file);
    return model;
  }

  void expect_predicts(const std::string& program, const std::vector<std::uint32_t>& sizes, std::uint32_t larger) {
    const ScaledModel model = fit(program, sizes);
    SCOPED_TRACE(model.file);
    const auto run_of = [&](const std::string& name) {
      return run({.machine = load_machine("example-fat-tree"), .workload = on_ranks(name, larger), .layout = {1}});
    };
    const Result real = run_of("real.yaml");
    const Result predicted = run_of("model.yaml");
    EXPECT_NEAR(static_cast<double>(predicted.total_messages()) / static_cast<double>(real.total_messages()), 1, 0.02);
    EXPECT_NEAR((predicted.p2p.bytes.real() + 1) / (real.p2p.bytes.real() + 1), 1, 0.02);
    EXPECT_NEAR(predicted.time.real() / real.time.real(), 1, 0.04);
    EXPECT_EQ(model.unexplained_share, 0);
  }

  static std::string looped(const std::string& head, std::string steps) {
    // Each step gets a line, and so a site, of its own.
    steps = std::regex_replace(steps, std::regex("\\}, "), "},\n      ");
    return fmt::format("{}\nsteps:\n  - {{compute: 1 ms, bcast: 5000}}\n  - repeat: 12\n    steps: [{}]\n", head,
                       steps);
  }

  Folder folder;
};

TEST_F(Scaling, FindsGridsOfEachDimensionWithAndWithoutWrap) {
  expect_predicts(looped("grid: {axes: [x], wrap: [x]}", "{compute: 9 us, exchange: 4000}"), {4, 6, 9}, 30);
  expect_predicts(looped("grid: {axes: [x, y]}",
                         "{compute: 2 ms / ranks, exchange: {x: 90000 / ny, y: 40000 / nx, xy: 8}}, allreduce: 8"),
                  {4, 9, 16}, 48);
  expect_predicts(looped("grid: {axes: [x, y, z], wrap: [y, z]}",
                         "{exchange: {+x: 9e4 / ny / nz}}, {exchange: {-x: 9e4 / ny / nz}}, {exchange: {y: 9e4 / nx / "
                         "nz, z: 9e4 / nx / ny}, messages: 2, overlap: 1 ms / ranks}"),
                  {8, 27, 36}, 125);
  expect_predicts(looped("grid: {axes: [x, y, z, w], wrap: [x, y, z, w]}", "{exchange: 2000}, allreduce: 8"),
                  {16, 36, 81}, 256);
}

TEST_F(Scaling, FindsRowsColumnsPipelinesAndGrowingCounts) {
  expect_predicts(looped("grid: {axes: [x, y]}\ncommunicators: {a: x, b: y}",
                         "{alltoall: 1e6 / ranks^1.5, on: a}, {alltoall: 1e6 / ranks^1.5, on: b}"),
                  {9, 16, 36}, 100);
  expect_predicts(
      looped("grid: {axes: [x, y]}", "{repeat: 4, compute: 5 us, pipeline: {+x: 800, +y: 800}}, barrier: 0"),
      {9, 16, 25}, 64);
  expect_predicts(looped("",
                         "{repeat: 2 * sqrt(ranks), allreduce: 8}, {compute: 1 us, send: 64, to: 0}, {scattered: 8, "
                         "peers: ranks - 1}"),
                  {9, 16, 36}, 64);
}

TEST_F(Scaling, KeepsRolesSideBySideAndARanksSerialWork) {
  expect_predicts(
      looped("roles:\n  mesh: {where: rank % 4 == 3}\n  pairs: {where: rank % 4 != 3, grid: {axes: [x], wrap: [x]}}",
             "{role: pairs, send: 900, to: floor(position / 3), to_role: mesh}, {role: pairs, compute: 8 ms / pairs, "
             "exchange: 500}, "
             "{role: mesh, compute: 2 ms / mesh, alltoall: 64}, {role: mesh, send: 900, from: floor(position / 3), "
             "to_role: pairs}"),
      {12, 16, 24}, 64);
  expect_predicts(looped("", "{compute: 8 ms / ranks + (rank == 0) * 400 us, allreduce: 8}"), {4, 8, 16}, 128);
}

TEST_F(Scaling, AMastersSizesCountsAndWorkFollowItsWorkers) {
  const std::string roles = "roles: {master: {where: rank == 0}, workers: {where: rank > 0}}";
  for (const char* const size : {"1e6 / workers", "1e6 / ranks", "4000 + 100 * ranks"}) {
    expect_predicts(
        looped(roles,
               fmt::format("{{role: master, compute: 1 ms + 100 us * ranks, send: {}, from: 0, to_role: workers}}, "
                           "{{role: workers, compute: 64 ms / workers, allreduce: 8}}, {{role: workers, send: 64, to: "
                           "0, to_role: master}}",
                           size)),
        {4, 8, 16}, 128);
  }
}

TEST_F(Scaling, AMainLoopMayFollowARole) {
  expect_predicts(R"(roles: {a: {where: rank % 4 != 3}, b: {where: rank % 4 == 3}}
steps:
  - repeat: 2 * ranks
    steps:
      - {role: a, compute: 1 ms, allreduce: 8}
      - {role: b, compute: 1 ms, bcast: 8}
      - barrier: 0
)",
                  {8, 16, 24}, 64);
}

TEST_F(Scaling, SaysWhatItCannotTell) {
  const ScaledModel small = fit(looped("grid: {axes: [x, y, z]}", "{compute: 1 ms, exchange: 4000}"), {8});
  EXPECT_EQ(lacks(small.file, {"no interior rank", "One recording", "# assumed", "8 ms / ranks"}), "");
  EXPECT_FALSE(small.held_out);
  EXPECT_EQ(run_on(plain_system(one_switch), *on_ranks("model.yaml", 27)).p2p.messages, 12 * 108);

  const ScaledModel irregular = fit(looped("", "{send: 9000, to: (7 * rank^2 + 3 * rank + 1) % ranks}"), {10, 17, 23});
  EXPECT_GT(irregular.unexplained_share, 0.9);
  EXPECT_EQ(lacks(irregular.unexplained.at(0), {"no pattern", "real.yaml:5"}), "");
  EXPECT_NEAR(irregular.fits.back().modelled.bytes / irregular.fits.back().recorded.bytes, 1, 0.1);
}

TEST_F(Scaling, ExplainBlamesTheSlowRankAlsoFarFromIt) {
  folder.write("real.yaml",
               "grid: {axes: [x], wrap: [x]}\nsteps:\n  - repeat: 400\n    steps:\n      - {compute: 1 ms + "
               "(rank == 5) * 2 ms, exchange: 8}\n");
  for (const NetworkModel model : {NetworkModel::packet, NetworkModel::hybrid}) {
    const Explanation seen = explain({.machine = load_machine("example-torus").use_model(model),
                                      .workload = on_ranks("real.yaml", 32),
                                      .layout = {1}});
    std::array<double, 2> waited_s{};
    for (const CallTime& row : seen.run.calls)
      waited_s.at(row.culprit == 5 ? 1 : 0) += row.kind == WaitKind::late_sender ? row.time_s() : 0;
    EXPECT_NEAR(waited_s[1], 31 * 400 * 2e-3, 1);
    EXPECT_LT(waited_s[0], 0.5);
    EXPECT_NEAR(seen.efficiency.value().load_balance, 34.0 / 32 / 3, 1e-6);
    EXPECT_NEAR(seen.efficiency.value().serialisation * seen.efficiency.value().transfer, 1, 0.01);
    EXPECT_NEAR(to_seconds(seen.what_ifs.back().result.time), 400 * 34e-3 / 32, 2e-3);
  }
}

/// Of all ranks together, in the calls of one function: the waiting that a rank caused, and all of it.
std::pair<double, double> waiting_in(const Result& run, const std::string& call, RankId culprit) {
  std::pair<double, double> seconds;
  for (const CallTime& row : run.calls) {
    if (row.kind == WaitKind::none || run.scenario().workload->info().call_names[row.call] != call) continue;
    seconds.first += row.culprit == culprit ? row.time_s() : 0;
    seconds.second += row.time_s();
  }
  return seconds;
}

TEST_F(Scaling, ARankThatComputesOverItsHandshakeIsWaitedFor) {
  folder.write("real.yaml",
               "grid: {axes: [x], wrap: [x]}\nsteps: [{repeat: 20, steps: [{exchange: 100 kB, overlap: 1 ms + (rank == "
               "2) * 2 ms}, barrier: 0]}]");
  const Explanation seen = explain({.machine = load_machine("example-fat-tree").use_library("openmpi4-ucx"),
                                    .workload = on_ranks("real.yaml", 4),
                                    .layout = {1}});
  EXPECT_NEAR(waiting_in(seen.run, "MPI_Waitall", 2).first, 2 * 20 * 2e-3, 2e-3);
  EXPECT_NEAR(waiting_in(seen.run, "MPI_Barrier", 2).first, 20 * 2e-3, 2e-3);
}

TEST_F(Scaling, ASlowStartIsNotBlamedForLaterWaits) {
  const auto run_of = [&](const std::string& start, const std::string& steps) {
    folder.write(
        "real.yaml",
        fmt::format("grid: {{axes: [x]}}\nsteps: [{{compute: (rank == 9) * 1 s, {}}}, {{repeat: 100, steps: [{}]}}]",
                    start, steps));
    return explain({.machine = load_machine("example-fat-tree"), .workload = on_ranks("real.yaml", 16), .layout = {1}})
        .run;
  };
  for (const char* const start : {"barrier: 0", "bcast: 8, root: 9"}) {
    const auto [of_slow, in_halo] =
        waiting_in(run_of(start, "{compute: 1 ms + (rank == 2) * 2 ms, exchange: 8}"), "MPI_Waitall", 2);
    EXPECT_GT(of_slow, 0.97 * in_halo) << start;
    const auto [of_start, in_chain] =
        waiting_in(run_of(start, "{compute: 1 ms, pipeline: {+x: 8}}, allreduce: 8"), "MPI_Recv", 9);
    EXPECT_LT(of_start, 0.1 * in_chain) << start;
    const auto [still, in_sweeps] = waiting_in(
        run_of(start, "{compute: 1 ms, pipeline: {+x: 8}}, {compute: 1 ms, pipeline: {-x: 8}}"), "MPI_Recv", 9);
    // All ranks of a chain hold it up, so this one keeps a share.
    EXPECT_LT(still, 0.15 * in_sweeps) << start;
  }
}

TEST_F(Scaling, ImbalanceThatMovesIsNamedThoughTotalsAreEqual) {
  folder.write("real.yaml", "steps: [{for: {slow: [0, 3]}, compute: 1 ms + (rank == slow) * 4 ms, barrier: 0}]");
  const Explanation seen =
      explain({.machine = load_machine("example-torus"), .workload = on_ranks("real.yaml", 4), .layout = {1}});
  EXPECT_NEAR(seen.efficiency.value().serialisation, 0.4, 1e-3);
  EXPECT_EQ(lacks(View(seen).text(), {"still wait for 60.0%", "moves"}), "");
}

TEST_F(Scaling, AChainIsSerialAndToleratesItsShareOfLatency) {
  folder.write("real.yaml", "grid: {axes: [x]}\nsteps: [{compute: 1 ms, pipeline: {+x: 8}}, {send: 1 MB, to: 0}]\n");
  const Explanation seen =
      explain({.machine = load_machine("example-torus"), .workload = on_ranks("real.yaml", 4), .layout = {1}});
  EXPECT_NEAR(seen.efficiency.value().serialisation, 0.25, 1e-3);
  // Three hops of the pipeline, and the three crossings of a rendezvous.
  EXPECT_NEAR(seen.latency_tolerance.value().real() / (0.05 * seen.run.time.real() / 6), 1, 0.1);
  EXPECT_EQ(lacks(View(seen).text(), {"late sender", "real.yaml:2"}), "");
}

TEST_F(Scaling, TheEfficiencyOfASweepFollowsAmdahlsLaw) {
  folder.write("real.yaml", "scaling: strong\nparameters: {serial: 1 ms}\nsteps: [compute: 64 ms / ranks + serial]\n");
  const Sweep curve = sweep({.machine = load_machine("example-torus"), .workload = on_ranks("real.yaml", 1)},
                            {{parse_axis("serial=1ms,0s"), parse_axis("ranks=64,16,1")}});
  EXPECT_NEAR(curve.points[0].efficiency.value(), 65.0 / 128, 1e-9);
  EXPECT_NEAR(curve.points[3].efficiency.value(), 1, 1e-9);
  EXPECT_EQ(lacks(View(curve).text(), {"scales up to 16 ranks", "whole range"}), "");
}

}  // namespace
}  // namespace fabrisim
