// Programs that a model file could not have made, as `scale` gets them from a recorder.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "support/fixtures.hpp"
#include "tools/api/fabrisim.hpp"

namespace fabrisim {
namespace {

/// One rank's calls. As in a trace, computing goes with the next call.
struct Rank {
  void work(double ms) { pending += from_seconds(ms / 1000); }
  void call(const Operation& operation) { calls.push_back(after(std::exchange(pending, {}), operation)); }
  void shift(std::uint32_t by, std::int64_t bytes) {
    call(receive_from((rank + ranks - by) % ranks, 0, 1));
    call(send_to((rank + by) % ranks, 0, Bytes(bytes)));
    call(wait_for(1));
  }

  RankId rank;
  std::uint32_t ranks;
  std::uint32_t iteration = 0;
  Time pending{};
  std::vector<Operation> calls{};
};
using Iteration = std::function<void(Rank&)>;

/// Twenty iterations, each of which ends in an allreduce.
class Recording final : public Workload {
 public:
  static std::shared_ptr<const Workload> of(const Iteration& iteration, std::uint32_t ranks, double cores) {
    Script script;
    for (RankId rank = 0; rank < ranks; ++rank) {
      Rank own{rank, ranks};
      for (; own.iteration < 20; ++own.iteration) {
        iteration(own);
        own.call(take_part_in(Collective::allreduce, rank, Bytes(8)));
      }
      script.push_back(own.calls);
    }
    std::unique_ptr<Workload> calls = scripted(script);
    WorkloadInfo info = calls->info();
    info.recorded_ranks_per_core = ranks / cores;
    return std::make_shared<Recording>(info, std::move(calls));
  }

  Recording(WorkloadInfo info, std::unique_ptr<Workload> calls) : Workload(std::move(info)), calls_(std::move(calls)) {}
  [[nodiscard]] std::unique_ptr<OperationStream> open() const override { return calls_->open(); }
  [[nodiscard]] std::uint64_t fingerprint() const override { return calls_->fingerprint(); }

 private:
  std::unique_ptr<Workload> calls_;
};

/// The parameter is the recording host's cores, since crowded recordings get other laws.
class ScaledPrograms : public testing::TestWithParam<int> {
 protected:
  const ScaledModel& fit(const Iteration& iteration, std::optional<bool> is_strong = {}) {
    std::vector<std::shared_ptr<const Workload>> traces;
    for (const std::uint32_t ranks : {4U, 8U, 16U}) traces.push_back(Recording::of(iteration, ranks, GetParam()));
    model = scale(traces, machine, is_strong);
    return model;
  }

  Result run_model(const std::string& options) {
    return simulate({.machine = machine,
                     .workload = load_workload(folder.write("m.yaml", model.file) + ":" + options),
                     .layout = {1}});
  }

  /// On 64 ranks. The programs compute for long enough that their messages take under 2% of the time.
  void expect_iteration(double ms, std::int64_t messages) {
    SCOPED_TRACE(model.file);
    EXPECT_EQ(model.reproduces, true);
    const Result result = run_model("ranks=64,iterations=5");
    EXPECT_NEAR(to_seconds(result.time) * 1000 / 5, ms, 0.02 * ms);
    EXPECT_EQ(result.p2p.messages, 5 * messages);
  }

  MachineConfig machine = load_machine("example-fat-tree").use_model(NetworkModel::analytic);
  Folder folder;
  ScaledModel model;
};
INSTANTIATE_TEST_SUITE_P(Cores, ScaledPrograms, testing::Values(2, 16));

TEST_P(ScaledPrograms, OnlyWorkBetweenReceiveAndSendIsSerial) {
  for (const auto& [serial_ms, request] :
       {std::pair(0, blocking), std::pair(1, blocking), std::pair(1, RequestId{1})}) {
    fit([ms = serial_ms, id = request](Rank& own) {
      own.work(6400.0 / own.ranks);
      if (own.rank > 0) own.call(receive_from(own.rank - 1, 0, id));
      if (own.rank > 0 && id != blocking) own.call(wait_for(id));
      own.work(ms * 64.0 / own.ranks);
      if (own.rank + 1 < own.ranks) own.call(send_to(own.rank + 1, 0, Bytes(8)));
    });
    expect_iteration(100 + 64 * serial_ms, 63);
  }
}

TEST_P(ScaledPrograms, ARootHasItsShareOfTheWork) {
  fit([](Rank& own) {
    own.work(6400.0 / own.ranks);
    if (own.rank > 0) own.call(send_to(0, 0, Bytes(1000)));
    for (RankId from = 1; own.rank == 0 && from < own.ranks; ++from) own.call(receive_from(from, 0));
  });
  expect_iteration(100, 63);
}

TEST_P(ScaledPrograms, WorkKeepsItsSerialPartAndItsPartForEachRank) {
  for (const auto& [shared, serial, each] : std::vector<std::array<double, 3>>{
           {6400, 100, 0}, {6400, 1, 0}, {40, 100, 0}, {0, 100, 5}, {0, 100, 0.1}, {6400, 0, 2}}) {
    const auto ms_on = [a = shared, b = serial, c = each](double ranks) { return a / ranks + b + c * ranks; };
    fit([&](Rank& own) { own.work(ms_on(own.ranks)); });
    EXPECT_NEAR(to_seconds(run_model("ranks=512").time) * 1000 / 20 / ms_on(512), 1, 0.02) << model.file;
  }
}

TEST_P(ScaledPrograms, ColdCachesAreNoSerialPart) {
  fit([](Rank& own) { own.work(2.56 / own.ranks + 0.02); });
  const double ms = GetParam() == 2 ? 2.64 / 64 : 2.56 / 64 + 0.02;
  EXPECT_NEAR(to_seconds(run_model("ranks=64").ranks[0].compute) * 1000 / 20, ms, 0.01 * ms) << model.file;
}

TEST_P(ScaledPrograms, AnInnerLoopFollowsTheRanks) {
  fit([](Rank& own) {
    own.work(6400.0 / own.ranks);
    for (std::uint32_t step = 1; step < own.ranks; ++step) own.shift(1, 65536 / own.ranks);
  });
  expect_iteration(100, std::int64_t{64} * 63);
  fit([](Rank& own) {
    for (std::uint32_t step = 1; step < own.ranks; ++step) {
      own.work(4096.0 / own.ranks / own.ranks);
      own.shift(1, 65536 / own.ranks);
    }
  });
  expect_iteration(63, std::int64_t{64} * 63);
  fit([](Rank& own) {
    own.work(6400.0 / own.ranks);
    for (RankId root = 0; root < own.ranks; ++root)
      own.call(take_part_in(Collective::bcast, own.rank, Bytes(64), root));
  });
  expect_iteration(100, 0);
  EXPECT_EQ(lacks(model.file, {"with a root has its first rank"}), "");
}

TEST_P(ScaledPrograms, PeersTakenOneAtATimeAreOneIteration) {
  fit([](Rank& own) {
    own.work(6400.0 / own.ranks);
    for (std::uint32_t by = 1; by < own.ranks; ++by) own.shift(by, 64);
  });
  EXPECT_EQ(lacks(model.file, {"iterations: 20\n", "in_turn: true"}), "");
  expect_iteration(100, std::int64_t{64} * 63);
}

TEST_P(ScaledPrograms, ImbalanceThatMovesIsKept) {
  fit([](Rank& own) { own.work(own.rank % 2 == own.iteration % 2 ? 6400.0 / own.ranks : 0); });
  EXPECT_EQ(lacks(model.file, {"slowest rank changes"}), "");
  EXPECT_NEAR(to_seconds(run_model("ranks=64").time), 20 * 0.1, 0.002);
}

TEST_P(ScaledPrograms, ComputingTellsWeakFromStrongUnlessTheUserDoes) {
  const Iteration sort = [](Rank& own) {
    own.work(1);
    for (std::uint32_t by = 1; by < own.ranks; ++by) own.shift(by, 65536 / own.ranks);
  };
  EXPECT_EQ(lacks(fit(sort).file, {"scaling: weak", "# Assumed: Scaling is taken to be weak"}), "");
  EXPECT_EQ(lacks(fit([](Rank& own) { own.work(1 + 2.0 / own.ranks); }).file, {"scaling: strong", "computes less"}),
            "");
  EXPECT_EQ(lacks(fit([](Rank& own) { own.shift(1, 65536 / own.ranks); }).file, {"scaling: strong", "exchanges less"}),
            "");
  EXPECT_EQ(lacks(fit(sort, true).file, {"scaling: strong"}), "");
  EXPECT_EQ(model.file.find("Scaling is taken"), std::string::npos);
}

TEST_P(ScaledPrograms, AWrongOrderIsReportedThoughTheTotalsAgree) {
  // A token goes round a ring, so the ranks compute in turn. No step of a model says that.
  fit([](Rank& own) {
    if (own.rank > 0) own.call(receive_from(own.rank - 1, 0));
    own.work(1);
    own.call(send_to((own.rank + 1) % own.ranks, 0, Bytes(8)));
    if (own.rank == 0) own.call(receive_from(own.ranks - 1, 0));
  });
  const auto& [ranks, recorded, modelled] = model.fits.back();
  EXPECT_NEAR(modelled.compute_s, recorded.compute_s, 1e-3);
  EXPECT_NEAR(recorded.time_s, 20 * 16e-3, 1e-3);
  EXPECT_EQ(model.reproduces, false);
  EXPECT_EQ(lacks(model.file, {"\n# Warning: The model does not reproduce", "-94% in time on 16 ranks"}), "");
  EXPECT_EQ(lacks(View(model).text(), {"does not reproduce"}), "");
}

TEST(ScaledModels, ALongRecordingIsNotReplayedAndSaysSo) {
  const Folder folder;
  const std::string file = folder.write("m.yaml", "steps: [{repeat: 41, alltoall: 8}]");
  const ScaledModel model = scale({load_workload(file + ":ranks=500")}, load_machine("example-fat-tree"));
  EXPECT_EQ(model.reproduces, std::nullopt);
  EXPECT_EQ(lacks(model.file, {"# Warning: The run time on 500 ranks is not checked", "--to"}), "");
}

}  // namespace
}  // namespace fabrisim
