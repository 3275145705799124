#include "cli/commands.hpp"

namespace fabrisim {
namespace {

namespace fs = std::filesystem;

class Outputs : public CommandTest {
 protected:
  /// Every file below the folder, but for the shell's own.
  std::string listing() {
    return output_of("find . -type f ! -name .out ! -name .err | sort | xargs -d '\\n' ls -dl --full-time");
  }

  const std::string job = " halo1d:ranks=8,iterations=1 --on small.yaml ";
};

TEST_F(Outputs, NoCommandReplacesAUsersFileWithoutForce) {
  run("run" + job + "--out done");
  folder.write("one.out", "# OSU MPI Latency Test v5.6.3\n# Size Latency (us)\n1 1.50\n");
  const std::string tune = "tune collectives --on small.yaml --nodes 2 --sizes 8 --collectives bcast --emit ";
  const std::string sweep = "sweep" + job + "--vary seed=1,2 ";
  for (const auto& [command, path] : std::vector<std::pair<std::string, std::string>>{
           {"report done", "report.html"},
           {"report done -o a", "a"},
           {"calibrate one.out --on small.yaml -o b", "b"},
           {tune + "mpich -o c", "c"},
           {tune + "openmpi -o d", "d"},
           {"tune placement" + job + "-o e", "e"},
           {"run" + job + "--perfetto f", "f"},
           {"run" + job + "--out g", "g/report.html"},
           {sweep + "--out h", "h/result.h5"},
           {sweep + "--emit slurm --out i", "i/sweep.sbatch"},
           {"design barrier:ranks=4 --nodes 8 --radix 8 --idle --out j", "j/one-switch.yaml"}}) {
    const std::string own = "// A collective=x, fitted to the documents: # collectives\nint main;\n";
    fs::create_directories(fs::path(folder.path(path)).parent_path());
    fs::permissions(folder.write(path, own), fs::perms(0640));
    const std::string before = listing();
    EXPECT_EQ(lacks(refusal(command), {path, "--force"}), "");
    EXPECT_EQ(listing(), before) << command;
    run(command + " --force");
    EXPECT_NE(read_file(folder.path(path)), own) << command;
    EXPECT_EQ(fs::status(folder.path(path)).permissions(), fs::perms(0640)) << command;
  }
}

TEST_F(Outputs, NoInputIsReplacedEvenByForce) {
  run("run" + job + "--out done");
  folder.write("site.yaml", "extends: small.yaml\n");
  for (const std::string& command : {"run" + job + "--perfetto ./small.yaml", std::string("rerun done --out done"),
                                     std::string("run barrier:ranks=2 --on site.yaml --perfetto small.yaml")})
    EXPECT_EQ(lacks(refusal(command + " --force"), {"inputs"}), "") << command;
  run("export halo1d:ranks=4 --on small.yaml --out trace");
  EXPECT_EQ(lacks(refusal("run trace/trace.txt --on small.yaml --force --perfetto trace/rank-1.txt"), {"inputs"}), "");
}

TEST_F(Outputs, AnEarlierOutputMovesAsideUnlessNothingOfItIsLost) {
  run("run" + job + "--perfetto t.json");
  run("run" + job + "--perfetto t.json");
  EXPECT_FALSE(fs::exists(folder.path("t-earlier-1.json")));
  const std::string first = read_file(folder.path("t.json"));
  run("run" + job + "--ppn 1 --perfetto t.json");
  EXPECT_EQ(read_file(folder.path("t-earlier-1.json")), first);

  for (const char* const axis :
       {"links.latency=1us", "links.latency=1us", "links.latency=1us,2us", "links.bandwidth=2GB/s"})
    run("sweep" + job + "--out out --vary " + axis);
  EXPECT_EQ(lacks(run("report out/earlier-1.h5 --csv rows"), {"1us", "2us"}), "");
  EXPECT_FALSE(fs::exists(folder.path("out/earlier-2.h5")));
}

TEST_F(Outputs, AFullDiskLeavesEverythingAsItWas) {
  run("run" + job + "--out old");
  for (const std::string& command :
       {"run" + job + "--ppn 1 --out old --force", "run" + job + "--out new/deep",
        std::string("export halo2d:ranks=16,iterations=2000 --on small.yaml --ppn 1 --out new/deep")}) {
    const std::string names = output_of("find . | sort; cat old/* | cksum");
    const Outcome outcome = shell(folder, "ulimit -f 300; fabrisim " + command);
    EXPECT_EQ(outcome.status, 1) << command;
    EXPECT_EQ(lacks(outcome.err, {"cannot write"}), "");
    EXPECT_EQ(output_of("find . | sort; cat old/* | cksum"), names) << command;
  }
}

TEST_F(Outputs, OfSeveralWritersOneWinsWhole) {
  const std::string winners = output_of(
      "for n in 2 3 4 5; do (fabrisim run barrier:ranks=$n --on small.yaml --out out >/dev/null && echo $n) & done; "
      "wait");
  ASSERT_EQ(winners.size(), 2) << winners;
  EXPECT_EQ(json("explain out")["ranks"], std::stoi(winners));
  run("report out -o again.html");
  EXPECT_EQ(lacks(read_file(folder.path("out/report.html")), {"barrier:ranks=" + winners.substr(0, 1)}), "");
}

TEST_F(Outputs, ARunIsRepeatedFromAnyFolder) {
  folder.write("t.txt", "0 init\n1 init\n0 send 1 0 1000\n1 recv 0 0 1000\n0 finalize\n1 finalize\n");
  folder.write("own.yaml", "extends: openmpi-ucx\n");
  folder.write("rules", "0\n");
  folder.write("order", "1,0\n");
  run("run t.txt --on small.yaml --ppn 1 --mpi own.yaml --with t.txt@random --with t.txt --placement order "
      "--env OMPI_MCA_coll_tuned_use_dynamic_rules=1 --env OMPI_MCA_coll_tuned_dynamic_rules_filename=rules --out out");
  EXPECT_TRUE(Json::parse(output_of("mkdir away && cd away && fabrisim rerun ../out --json"))["same_digest"]);
}

}  // namespace
}  // namespace fabrisim
