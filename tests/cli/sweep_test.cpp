#include "cli/commands.hpp"

namespace fabrisim {
namespace {

class Sweep : public CommandTest {
 protected:
  /// Which points came from the store is no part of the table.
  static Json table(Json rows) {
    for (Json& row : rows) row.erase("cached");
    return rows;
  }

  const std::string halo = " halo3d:ranks=8,size=8KiB,iterations=1 --on small.yaml --ppn 1 ";
  const std::string grid = "sweep" + halo + "--vary 'links.latency=50 ns,1us' --vary mpi.eager_limit=4KiB..16KiB ";
};

TEST_F(Sweep, EachPointIsTheRunWithItsSettings) {
  const Json rows = json(grid)["rows"];
  ASSERT_EQ(rows.size(), 2 * 3);
  for (const Json& row : rows) {
    std::string command = "run" + halo;
    for (const auto& [key, value] : row["settings"].items())
      command += fmt::format(" --set '{}={}'", key, value.get<std::string>());
    EXPECT_EQ(json(command)["time_s"], row["time_s"]) << command;
  }
}

TEST_F(Sweep, KilledHalfWayItResumesToTheSameTable) {
  const std::string sweep = "sweep" + halo + "--vary on=small.yaml,late.yaml --seeds 2 --placement random --threads 1";
  // The second machine's file is a pipe at first, which holds the sweep there until it is killed.
  output_of("mkfifo late.yaml; fabrisim " + sweep +
            " --out out & timeout 60 sh -c \"exec 3>late.yaml; kill -9 $!\"; wait; rm late.yaml");
  EXPECT_FALSE(std::filesystem::exists(folder.path("out/result.h5")));
  folder.write("late.yaml", "extends: small.yaml\nlinks: {latency: 1 us}\n");
  const Json resumed = json(sweep + " --out out")["rows"];
  EXPECT_EQ(column(resumed, "cached"), Json({true, true, false, false}));
  EXPECT_EQ(table(resumed), table(json(sweep)["rows"]));
}

TEST_F(Sweep, InterruptedOnTwoThreadsItKeepsWholePointsOnly) {
  const std::string sweep = "sweep" + halo + "--vary links.latency=1ns..400ns+1ns --threads 2 --out out";
  // A shell starts a background job with SIGINT ignored.
  output_of("env --default-signal=INT fabrisim " + sweep +
            " & timeout 60 sh -c 'until ls out/points/*.json; do :; done'; kill -INT $!; wait; true");
  std::size_t kept = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path("out/points"))) {
    EXPECT_TRUE(Json::accept(read_file(entry.path())) && entry.path().extension() == ".json") << entry.path();
    ++kept;
  }
  const Json cached = column(json(sweep)["rows"], "cached");
  EXPECT_EQ(std::count(cached.begin(), cached.end(), true), kept);
}

TEST_F(Sweep, ADamagedPointIsRunAgain) {
  const Json first = json(grid + "--out out")["rows"];
  output_of("truncate -s 30 out/points/*.json");
  EXPECT_EQ(json(grid + "--out out")["rows"], first);
}

TEST_F(Sweep, NoChangeReusesAStalePoint) {
  const std::string sweep = "sweep t.txt --on m.yaml --vary nic.latency=10ns ";
  const auto is_stored = [&](const std::string& options) {
    const Json rows = json(sweep + options + " --out out")["rows"];
    EXPECT_EQ(table(rows), table(json(sweep + options)["rows"])) << options;
    return rows[0]["cached"].get<bool>();
  };
  folder.write("m.yaml", "extends: small.yaml\n");
  folder.write("t.txt", "0 sleep 0.001\n0 send 2 0 1000\n1 init\n2 recv 0 0 1000\n");
  EXPECT_FALSE(is_stored(""));
  EXPECT_TRUE(is_stored("--threads 1"));
  for (const char* options : {"--ppn 1", "--seed 2", "--model flow", "--compute-scale 2", "--mpi mvapich2",
                              "--allocation spread", "--placement cyclic", "--slow-links 50%:0.5", "--background 0.1"})
    EXPECT_FALSE(is_stored(options)) << options;
  output_of("sed -i 's/100 ns/200 ns/' small.yaml");
  EXPECT_FALSE(is_stored("")) << "the file that the machine extends";
  output_of("sed -i 's/1000/2000/' t.txt");
  EXPECT_FALSE(is_stored("")) << "the trace";
}

TEST_F(Sweep, APointThatDeadlocksOrFailsIsARow) {
  folder.write("swap.txt", "0 send 1 0 9000\n0 recv 1 0 9000\n1 send 0 0 9000\n1 recv 0 0 9000\n");
  const std::string sweep = "sweep swap.txt --on small.yaml --vary ppn=1,3 --vary mpi.eager_limit=8999,9000 --out out";
  const Json rows = json(sweep)["rows"];
  EXPECT_EQ(column(rows, "status"), Json({"deadlock", "done", "failed", "failed"}));
  EXPECT_TRUE(rows[0]["time_s"].is_null());
  EXPECT_EQ(lacks(rows[2]["why"], {"2 cores"}), "");
  EXPECT_EQ(table(json(sweep)["rows"]), table(rows));
}

TEST_F(Sweep, TheTasksOfItsJobArrayGatherToTheSameTable) {
  const std::string sweep = grid + "--set \"name=it's \\$mine\" --out 'job array'";
  EXPECT_EQ(json(sweep + " --emit slurm")["tasks"], 6);
  EXPECT_EQ(lacks(read_file(folder.path("job array/sweep.sbatch")), {"#SBATCH --array=0-5\n"}), "");
  output_of("cd 'job array' && for task in 5 3 1 0 2; do SLURM_ARRAY_TASK_ID=$task sh sweep.sbatch || exit; done");
  EXPECT_FALSE(std::filesystem::exists(folder.path("job array/result.h5")));
  const Json gathered = json(sweep)["rows"];
  EXPECT_EQ(column(gathered, "cached"), Json({true, true, true, true, false, true}));
  EXPECT_EQ(table(gathered), table(json(grid)["rows"]));
}

TEST_F(Sweep, AStudyFileEqualsItsCommandLine) {
  output_of("mkdir studies && cp small.yaml studies/beside.yaml");
  folder.write("studies/grid.yaml", R"(command: sweep
workload: halo3d:ranks=8,size=8KiB,iterations=1
on: beside.yaml
ppn: 1
set: {switch: {latency: 1 us}}
vary: {links.latency: [50 ns, 1us], mpi.eager_limit: 4KiB..16KiB}
)");
  EXPECT_EQ(json("study studies/grid.yaml")["rows"], json(grid + "--set switch.latency=1us")["rows"]);
  folder.write("typo.yaml", "command: sweep\nworkload: barrier:ranks=2\non: small.yaml\nseds: 2\n");
  EXPECT_EQ(lacks(refusal("study typo.yaml"), {"typo.yaml", "seds"}), "");
}

TEST_F(Sweep, SaysWhyAKeyChangedNothingAndGivesItsValuesAsNumbers) {
  const auto verdict = [&](const std::string& options) {
    return json("sweep barrier:ranks=2 --on small.yaml " + options)["verdict"].dump();
  };
  EXPECT_EQ(lacks(verdict("--vary links.latency=1us,2us"), {"links.latency", "share one node"}), "");
  const std::string two_axes = verdict("--ppn 1 --vary links.latency=1us,2us --vary mpi.eager_limit=1KiB,2KiB");
  EXPECT_EQ(lacks(two_axes, {"Varying mpi.eager_limit"}), "");
  EXPECT_NE(lacks(two_axes, {"Varying links.latency"}), "");
  const Json row = json(
      "sweep barrier:ranks=2 --vary on=small.yaml --vary links.latency=2us --vary links.bandwidth=8Gb/s --vary "
      "mpi.eager_limit=1KiB")["rows"][0];
  EXPECT_EQ(row["values"],
            Json({{"on", "small.yaml"}, {"links.latency", 2e-6}, {"links.bandwidth", 1e9}, {"mpi.eager_limit", 1024}}));
}

TEST_F(Sweep, WarnsAsItsRunsWouldAlsoFromStoredPoints) {
  folder.write("t.txt", "0 init\n1 init\n0 send 1 0 8\n0 finalize\n1 finalize\n");
  for (int turn = 0; turn < 2; ++turn) {
    const Outcome outcome = shell(folder,
                                  "fabrisim sweep t.txt --on small.yaml --mpi mvapich2 --env "
                                  "MV2_IBA_EAGER_THRESHOLD=8K --vary seed=1,2 --out out");
    EXPECT_EQ(lacks(outcome.err, {"never received", "MV2_IBA_EAGER_THRESHOLD had no effect"}), "");
  }
}

}  // namespace
}  // namespace fabrisim
