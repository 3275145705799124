#include "cli/commands.hpp"
#include "protocols/collectives/tuning/tuning_file.hpp"

namespace fabrisim {
namespace {

class TuneCollectives : public CommandTest, public testing::WithParamInterface<std::string> {
 protected:
  /// Writes the file `rules`, and `job.sh` with the lines that load it.
  Json tune(const std::string& options) {
    const Json advice = json(fmt::format("tune collectives {} --emit {} -o rules", options, GetParam()));
    std::string script;
    for (const Json& line : advice["lines"]) script += line.get<std::string>() + "\n";
    folder.write("job.sh", script);
    return advice["rows"];
  }

  void compile() {
    output_of(fmt::format("mpicc.{} -w '{}/tests/cli/programs/collectives.c' -o app", GetParam(), FABRISIM_SOURCE));
  }
  std::string launch(const std::string& arguments) {
    return output_of(
        fmt::format(". ./job.sh && {} timeout 120 mpirun.{} -n 4 ./app {}", open_mpi_anywhere, GetParam(), arguments));
  }

  static bool is_mpich() { return GetParam() == "mpich"; }
};

TEST_P(TuneCollectives, TheRealLibraryUsesTheChosenBroadcast) {
  compile();
  const std::string options =
      "--on small.yaml --set mpi.segment=1MiB --ppn 1 --nodes 4 --collectives bcast --sizes 8,64KiB ";
  // A tree's signal ends the wait at once, so its long bound costs nothing.
  ASSERT_EQ(lacks(tune(options)[1]["algorithm"], {"scatter"}), "");
  EXPECT_EQ(launch("65536 0.5"), "scatter\n");
  EXPECT_EQ(launch("65535 60"), "tree\n");
  ASSERT_EQ(lacks(tune(options + "--set links.latency=1ms --set switch.buffer=16MiB")[1]["algorithm"], {"nomial"}), "");
  EXPECT_EQ(launch("65536 60"), "tree\n");
}

TEST_P(TuneCollectives, TheRealLibraryRunsEveryAlgorithmThatTheFileCanName) {
  compile();
  tune("--on small.yaml --nodes 2 --sizes 8");
  const TuningFormat format = is_mpich() ? mpich_tuning() : open_mpi_tuning();
  std::map<Collective, std::vector<std::string>> names;
  for (const RealAlgorithm& algorithm : format.algorithms) names[algorithm.kind].emplace_back(algorithm.ours);
  // The program's rank counts and sizes, over which the algorithms take turns.
  Winners winners;
  for (const auto& [kind, own] : names) {
    for (std::uint32_t ranks = 2; ranks <= 4; ++ranks) {
      for (std::uint32_t step = 0; step < (kind == Collective::barrier ? 1U : 6U); ++step)
        winners[kind][ranks][Bytes(4 << (2 * step))] = own[(ranks + step) % own.size()];
    }
  }
  folder.write("rules", format.write(winners, Bytes(256)));
  // MPICH then takes the ranks for two nodes, which its node-aware algorithms need.
  output_of("echo export MPIR_CVAR_NUM_CLIQUES=2 >> job.sh");
  EXPECT_EQ(launch(is_mpich() ? "ordered" : ""), "all is right\n");
}

TEST_P(TuneCollectives, WarnsWhereTheFileCannotSpareAnOperatorThatDoesNotCommute) {
  const auto warns = [&](const std::string& collective) {
    const Json advice =
        json(fmt::format("tune collectives --on small.yaml --nodes 2 --sizes 8 --collectives {} --emit {} -o rules",
                         collective, GetParam()));
    return lacks(advice["verdict"].dump(), {"does not commute"}).empty();
  };
  EXPECT_EQ(warns("reduce"), !is_mpich());
  EXPECT_FALSE(warns("bcast"));
}

TEST_P(TuneCollectives, OurProfileLoadsTheFileAndGivesTheStatedTimes) {
  const std::string scenario =
      fmt::format("--on example-torus --ppn 2 --mpi {}", is_mpich() ? "mpich-ch4" : "openmpi-ucx");
  const Json rows = tune(scenario + " --nodes 3,4 --sizes 8,256KiB --collectives bcast,allreduce,allgather,alltoall");
  ASSERT_EQ(rows.size(), 2 * 2 * 4);
  EXPECT_NE(column(rows, "time_s"), column(rows, "baseline_s"));
  for (const Json& row : rows) {
    const std::string kind = row["collective"];
    const std::string call =
        fmt::format("run {}:ranks={},size={} {}", kind, row["ranks"].dump(), row["bytes"].dump(), scenario);
    EXPECT_EQ(json(call + " --env-file job.sh")["time_s"], row["time_s"]) << call;
    const std::string algorithm = row["algorithm"];
    // The file also chooses the steps within a node-aware algorithm.
    if (algorithm == "node-aware") continue;
    EXPECT_EQ(json(fmt::format("{} --set mpi.collectives.{}={}", call, kind, algorithm))["time_s"], row["time_s"])
        << call << " " << algorithm;
  }
}

INSTANTIATE_TEST_SUITE_P(Libraries, TuneCollectives, testing::Values("openmpi", "mpich"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace fabrisim
