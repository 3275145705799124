#include "cli/commands.hpp"

namespace fabrisim {
namespace {

class Processes : public CommandTest {
 protected:
  Outcome spread(const std::string& arguments) {
    return shell(
        folder, fmt::format("{}timeout 120 mpirun.openmpi --quiet -n 3 fabrisim-mpi {}", open_mpi_anywhere, arguments));
  }
};

// The runs are short, because each window waits for three processes to get a core.
TEST_F(Processes, GiveTheResultOfOne) {
  for (const char* const arguments :
       {"run alltoall:ranks=12,size=1200 --on small.yaml --set mpi.eager_limit=1000 --set routing.algorithm=adaptive "
        "--json",
        "run halo3d:ranks=27,iterations=1,size=4KiB --on example-dragonfly --ppn 1 --allocation spread --with "
        "alltoall:ranks=8,size=64 --out out --force --json",
        "run alltoall:ranks=16,size=3000 --on small.yaml --ppn 1 --set switch.buffer=4KiB --csv link_timeline "
        "--set 'topology={kind: fat-tree, down: [4, 4], up: [1]}'",
        "run bcast:ranks=3,size=8MB --on small.yaml --ppn 1 --allocation spread --json",
        "saturate --on example-fat-tree --loads 0.3 --duration 5us --json",
        "sweep fft:ranks=16 --on small.yaml --vary links.latency=10ns..640ns --json"}) {
    const Outcome outcome = spread(arguments);
    ASSERT_EQ(outcome.status, 0) << arguments << outcome.err;
    EXPECT_EQ(outcome.out, run(arguments)) << arguments;
  }
}

TEST_F(Processes, EndTogetherWithOneMessage) {
  folder.write("stuck.txt", "0 recv 1 0 8\n1 recv 0 0 8\n");
  // Only the process that holds the last rank meets the end of time.
  std::string endless;
  for (int i = 0; i < 100; ++i) endless += "1 sleep 400000\n1 send 0 0 8\n0 recv 1 0 8\n";
  folder.write("endless.txt", endless);
  for (const char* const workload : {"stuck.txt", "endless.txt", "missing.txt"}) {
    const std::string arguments = fmt::format("run {} --on small.yaml --ppn 1 --allocation spread", workload);
    const Outcome alone = shell(folder, "fabrisim " + arguments);
    const Outcome outcome = spread(arguments);
    EXPECT_NE(alone.status, 0);
    EXPECT_EQ(outcome.status, alone.status) << workload;
    EXPECT_EQ(outcome.err, alone.err);
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_F(Processes, ARunThatCannotFitIsRefusedAtTheStart) {
  const Outcome outcome = shell(folder, "ulimit -v 900000; fabrisim run barrier:ranks=786432 --on mira --ppn 16");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(lacks(outcome.err, {"needs at least about", "GiB"}), "");
}

}  // namespace
}  // namespace fabrisim
