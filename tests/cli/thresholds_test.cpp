#include "cli/commands.hpp"

namespace fabrisim {
namespace {

class ThresholdAdviceTest : public CommandTest {
 protected:
  /// For a sender that can work ahead of its late receiver only if the message is eager. It writes the lines to job.sh,
  /// and checks that they give the stated time without a warning.
  Json advise(const std::string& options, std::int64_t bytes, const std::string& own = "") {
    folder.write("late.txt", fmt::format("0 send 1 0 {0}\n0 sleep 0.02\n1 sleep 0.02\n1 recv 0 0 {0}\n", bytes));
    const Json advice = json(fmt::format("tune thresholds late.txt {} {}", options, own));
    std::string script = "#!/bin/sh\n";
    for (const Json& line : advice["lines"]) script += line.get<std::string>() + "\n";
    folder.write("job.sh", script);
    const Outcome replay = shell(folder, "fabrisim run late.txt --json --env-file job.sh " + options);
    EXPECT_EQ(replay.err, "") << options;
    EXPECT_EQ(Json::parse(replay.out)["time_s"], advice["best"]["time_s"]) << options;
    return advice["best"];
  }

  static std::int64_t value_of(const Json& best, const std::string& name) {
    return std::stoll(best["env"].value(name, "0"));
  }

  /// Two ranks of Debian's Open MPI, after `lines`.
  Outcome really(const std::string& lines, const std::string& sizes) {
    return shell(folder, fmt::format("[ -f eager ] || mpicc.openmpi '{}/tests/cli/programs/eager.c' -o eager; {}; {} "
                                     "timeout 60 mpirun.openmpi --mca pml ob1 -n 2 ./eager {}",
                                     FABRISIM_SOURCE, lines, open_mpi_anywhere, sizes));
  }
};

TEST_F(ThresholdAdviceTest, RaisesWhatMustMoveWithAThreshold) {
  const Json local = advise("--on ranger --ppn 2", 100'000);
  EXPECT_GT(value_of(local, "MV2_SMP_EAGERSIZE"), 100'000);
  EXPECT_LT(value_of(local, "MV2_SMP_EAGERSIZE"), value_of(local, "MV2_SMP_QUEUE_LENGTH") / 2);
  EXPECT_EQ(advise("--on lassen --ppn 2", 100'000)["env"].size(), 1);

  const Json remote = advise("--on lassen --ppn 1", 131'072);
  const std::int64_t threshold = value_of(remote, "MV2_IBA_EAGER_THRESHOLD");
  EXPECT_GT(threshold, 131'072 + 128);
  EXPECT_GE(value_of(remote, "MV2_VBUF_TOTAL_SIZE"), threshold);
  EXPECT_GE(value_of(remote, "MV2_STRIPING_THRESHOLD"), threshold);
  EXPECT_EQ(remote["more_buffers_bytes"], 512 * (value_of(remote, "MV2_VBUF_TOTAL_SIZE") - 32768));

  const Json cxi = advise("--on example-dragonfly --mpi cray-mpich-cxi --ppn 1", 16 << 20);
  EXPECT_GE(value_of(cxi, "FI_CXI_RDZV_THRESHOLD") + 2049, 16 << 20);
  EXPECT_GE(value_of(cxi, "FI_CXI_OFLOW_BUF_SIZE"), value_of(cxi, "FI_CXI_RDZV_THRESHOLD") + 2049);
}

TEST_F(ThresholdAdviceTest, CountsBuffersAgainstTheMemoryLimit) {
  EXPECT_EQ(advise("--on lassen --ppn 1", 131'072, "--memory-limit 10MiB")["env"], Json::object());
}

TEST_F(ThresholdAdviceTest, KeepsToValuesThatAreKnownToWork) {
  const std::string tofu = "--on example-torus --mpi fujitsu-mpi --ppn 1";
  const Json best = advise(tofu, 511'940);
  EXPECT_EQ(best["env"].size(), 1);
  EXPECT_EQ(value_of(best, "OMPI_MCA_btl_tofu_eager_limit"), 511'996);
  EXPECT_EQ(advise(tofu, 600'000)["env"], Json::object());
}

TEST_F(ThresholdAdviceTest, TheRealOpenMpiTakesItAndRefusesWhatWeRefuse) {
  if (shell(folder, "command -v mpicc.openmpi").status != 0) GTEST_SKIP() << "Open MPI is not installed";
  const std::string options = "--on example-torus --mpi openmpi-ob1 --ppn 2";
  EXPECT_EQ(really("true", "4040 4041").out, "eager\nrendezvous\n");
  for (const std::int64_t bytes : {50'000, 1'000'000}) {
    advise(options, bytes);
    const Outcome outcome = really(". ./job.sh", fmt::format("{} {}", bytes, 3 * bytes));
    EXPECT_EQ(outcome.out, "eager\nrendezvous\n") << outcome.err;
  }
  for (const std::string limit : {"55", "1m"}) {
    folder.write("bad.sh", fmt::format("mpirun --mca btl_vader_eager_limit {} ./eager\n", limit));
    EXPECT_EQ(lacks(refusal("run late.txt --env-file bad.sh " + options), {"bad.sh:1", "MPI_Init"}), "");
    EXPECT_NE(really("export OMPI_MCA_btl_vader_eager_limit=" + limit, "8").status, 0);
  }
}

TEST_F(ThresholdAdviceTest, AnOptionOfALauncherThatIsNotReadGetsAWord) {
  folder.write("job.sh", "./launch -mca btl_tofu_eager_limit 512000 ./a\n");
  EXPECT_EQ(lacks(shell(folder, "fabrisim describe example-torus --mpi fujitsu-mpi --env-file job.sh").err,
                  {"btl_tofu_eager_limit", "--env"}),
            "");
}

}  // namespace
}  // namespace fabrisim
