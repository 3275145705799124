#include "cli/commands.hpp"
#include "sim/text.hpp"
#include "tools/studies/collectives/best_collectives.hpp"

namespace fabrisim {
namespace {

class TuneCollectives : public CommandTest, public testing::WithParamInterface<std::string> {
 protected:
  /// Writes the file `rules`, and `job.sh` with the lines that load it.
  Json tune(const std::string& options) {
    Json advice = json(fmt::format("tune collectives {} --emit {} -o rules", options, GetParam()));
    folder.write("job.sh", join(advice["lines"].get<std::vector<std::string>>(), "\n") + "\n");
    return advice;
  }

  static std::string scenario(int ppn) {
    return fmt::format("--on example-torus --ppn {} --mpi {}", ppn,
                       GetParam() == "mpich" ? "mpich-ch4" : "openmpi-ucx");
  }
  double speed_up(const std::string& workload, int ppn) {
    const std::string call = fmt::format("run {} {}", workload, scenario(ppn));
    return json(call)["time_s"].get<double>() / json(call + " --env-file job.sh")["time_s"].get<double>();
  }
};

TEST_P(TuneCollectives, OurProfileLoadsTheFileAndGivesTheStatedTimes) {
  const Json rows =
      tune(scenario(2) + " --nodes 3,4 --sizes 8,256KiB --collectives bcast,allreduce,allgather,alltoall")["rows"];
  ASSERT_EQ(rows.size(), 2 * 2 * 4);
  EXPECT_NE(column(rows, "time_s"), column(rows, "baseline_s"));
  for (const Json& row : rows) {
    const std::string call = fmt::format("run {}:ranks={},size={} {}", row["collective"].get<std::string>(),
                                         row["ranks"].dump(), row["bytes"].dump(), scenario(2));
    EXPECT_EQ(json(call + " --env-file job.sh")["time_s"], row["time_s"]) << call;
    EXPECT_EQ(json(call)["time_s"], row["baseline_s"]) << call;
  }
}

TEST_P(TuneCollectives, NoSizeBetweenTheTunedOnesLosesAndNoOtherCallChanges) {
  tune(scenario(1) + " --nodes 7 --sizes 64,512,4KiB,32KiB,1MiB --collectives allreduce,alltoall");
  double best = 0;
  for (const char* const kind : {"allreduce", "alltoall"}) {
    for (const int bytes : {64, 200, 1024, 3000, 8192, 20000}) {
      const double gain = speed_up(fmt::format("{}:ranks=7,size={}", kind, bytes), 1);
      EXPECT_GT(gain, 0.98) << kind << " " << bytes;
      best = std::max(best, gain);
    }
    for (const char* const other :
         {"ranks=7,size=8", "ranks=7,size=200000", "ranks=7,size=2MiB", "ranks=6,size=512", "ranks=64,size=512"})
      EXPECT_EQ(speed_up(fmt::format("{}:{}", kind, other), 1), 1) << kind << " " << other;
  }
  EXPECT_GT(best, 1.05);
  EXPECT_EQ(speed_up("bcast:ranks=24,size=512", 4), 1);
}

TEST_P(TuneCollectives, AWorkloadIsTunedOnItsOwnCommunicatorsAndReplaysAsStated) {
  const std::string workload = "fft:ranks=24,row=3,size=40,iterations=2 ";
  const Json advice = tune(workload + scenario(1));
  EXPECT_EQ(column(advice["rows"], "ranks"), Json({3, 8}));
  EXPECT_EQ(column(advice["rows"], "bytes"), Json({40, 40}));
  EXPECT_EQ(column(advice["rows"], "calls"), Json({8 * 2, 3 * 2}));
  EXPECT_LE(advice["best"]["time_s"], advice["baseline"]["time_s"]);
  EXPECT_EQ(json("run " + workload + scenario(1))["time_s"], advice["baseline"]["time_s"]);
  EXPECT_EQ(json("run " + workload + scenario(1) + " --env-file job.sh")["time_s"], advice["best"]["time_s"]);
  EXPECT_EQ(lacks(refusal("tune collectives " + workload + scenario(1) + " --nodes 2"), {"--nodes", "WORKLOAD"}), "");
}

INSTANTIATE_TEST_SUITE_P(Libraries, TuneCollectives, testing::Values("openmpi", "mpich"),
                         [](const auto& test) { return test.param; });

class TuneCollectivesFor : public CommandTest {};

TEST_F(TuneCollectivesFor, ALibraryThatReadsNoSuchFileIsRefused) {
  EXPECT_EQ(
      lacks(refusal("tune collectives --on frontier --emit mpich -o rules"), {"cray-mpich-cxi", "--mpi mpich-ch4"}),
      "");
  EXPECT_EQ(
      lacks(refusal("tune collectives --on small.yaml --collectives scatter --emit openmpi -o rules"), {"every size"}),
      "");
}

TEST_F(TuneCollectivesFor, OpenMpi5SetsHanAsideOnlyWhereItHidesATunedCall) {
  const auto lines = [&](const std::string& options) {
    return json("tune collectives --on example-torus --mpi openmpi-ucx --nodes 3 --sizes 64 --emit openmpi -o rules " +
                options)["lines"]
        .dump();
  };
  EXPECT_EQ(lacks(lines("--ppn 4 --collectives allreduce"), {"^han,"}), "");
  EXPECT_NE(lacks(lines("--ppn 4 --collectives alltoall"), {"han"}), "");
  EXPECT_NE(lacks(lines("--ppn 1 --collectives allreduce"), {"han"}), "");
}

TEST(CollectiveUses, OnlyWhatATraceRecordedIsAProof) {
  const auto survey = [](bool recorded, bool commutes, std::uint16_t odd_element) {
    Script script(4);
    for (RankId rank = 0; rank < 4; ++rank) {
      for (std::int64_t bytes = 1; bytes <= 40; ++bytes)
        script[rank].push_back(take_part_in(Collective::allreduce, rank, Bytes(bytes)));
      script[rank].back().commutes = commutes;
      script[rank].back().user_operator = !commutes || odd_element != 8;
      script[rank].push_back(take_part_in(Collective::bcast, rank, Bytes(64), 2));
      if (rank == 3) script[rank].back().element_bytes = odd_element;
    }
    struct Trace : Workload {
      Trace(WorkloadInfo info, std::unique_ptr<Workload> calls) : Workload(std::move(info)), inner(std::move(calls)) {}
      [[nodiscard]] std::unique_ptr<OperationStream> open() const override { return inner->open(); }
      [[nodiscard]] std::uint64_t fingerprint() const override { return inner->fingerprint(); }
      std::unique_ptr<Workload> inner;
    };
    WorkloadInfo info = scripted(script)->info();
    info.records_operators = info.records_datatypes = recorded;
    return collective_uses(Trace(info, scripted(script)));
  };
  const auto proofs = [](const CollectiveUses& found) {
    return std::pair(found.operators_commute, found.same_datatypes);
  };
  EXPECT_EQ(proofs(survey(true, true, 8)), std::pair(true, true));
  EXPECT_EQ(proofs(survey(false, true, 8)), std::pair(false, false));
  EXPECT_EQ(proofs(survey(true, false, 8)), std::pair(false, true));
  EXPECT_EQ(proofs(survey(true, true, 64)), std::pair(true, false));
  EXPECT_TRUE(survey(true, true, 8).operators_predefined);
  EXPECT_FALSE(survey(true, true, 64).operators_predefined);
  const std::vector<CollectiveUse> uses = survey(true, true, 8).uses;
  // The broadcast, then sizes up to 1, 2, 4, 8, 16, 32 and 64.
  ASSERT_EQ(uses.size(), 1 + 7);
  EXPECT_EQ(std::tuple(uses.back().least, uses.back().call.bytes, uses.back().all_calls()),
            std::tuple(Bytes(33), Bytes(40), 8));
}

TEST(CollectiveUses, APromiseUnlocksTheAlgorithmsThatNeedIt) {
  const TuningFormat format = open_mpi_tuning();
  const auto rule_with = [&](const std::vector<Promise>& promises) {
    CollectiveSearch search{
        {.machine = config_of({.machine = "example-fat-tree", .library = "openmpi-ucx"}), .layout = {1}},
        {},
        &format,
        promises};
    search.points = {{{.kind = Collective::bcast, .size = 7, .bytes = mebibytes(8)}, mebibytes(8), 7, {}, 7}};
    const std::string rule = best_collectives(search, {}).points.at(0).rule;
    return rule.empty() ? Promise::none : format.algorithm(Collective::bcast, rule).needs;
  };
  EXPECT_EQ(rule_with({Promise::operators_commute}), Promise::none);
  EXPECT_EQ(rule_with({Promise::same_datatypes}), Promise::same_datatypes);
  for (const char* const ring : {"ring", "segmented-ring"})
    EXPECT_EQ(format.algorithm(Collective::allreduce, ring).needs, Promise::operators_predefined);
}

}  // namespace
}  // namespace fabrisim
