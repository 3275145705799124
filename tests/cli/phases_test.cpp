#include "cli/commands.hpp"
#include "sim/io/files.hpp"

namespace fabrisim {
namespace {

/// A ring of four ranks: 0.2 s of start-up, 30 iterations of 1 ms, and an end that shares the start's calls.
class Phases : public CommandTest {
 protected:
  Phases() {
    std::string text;
    for (int rank = 0; rank < 4; ++rank) {
      text += fmt::format("{0} init\n{0} bcast 8 0\n{0} barrier\n{0} sleep 0.2\n", rank);
      for (int step = 0; step < 30; ++step)
        text += fmt::format("{0} sleep 0.001\n{0} irecv {1} 0 8\n{0} send {2} 0 {3}\n{0} waitall\n", rank,
                            (rank + 3) % 4, (rank + 1) % 4, 100 + step);
      text += fmt::format("{0} bcast 8 0\n{0} barrier\n{0} finalize\n", rank);
    }
    folder.write("ring.txt", text);
  }
};

TEST_F(Phases, ALoopIsFoundAndReplayedAlone) {
  const Json phases = json("inspect ring.txt")["phases"];
  EXPECT_EQ(column(phases, "name"), Json({"start-up", "loop-1", "after-loop-1"}));
  EXPECT_EQ(phases[1]["iterations"], 30);
  const Json loop = json("run ring.txt --on small.yaml --region loop-1");
  EXPECT_EQ(loop["messages"]["total"], 120);
  EXPECT_NEAR(loop["time_s"], 0.030, 1e-4);
  EXPECT_EQ(lacks(refusal("run ring.txt --on small.yaml --region loop-2"), {"loop-1"}), "");
}

TEST_F(Phases, ASpanOfTimeIsReplayedAloneAndAgain) {
  const Json span = json("run ring.txt --on small.yaml --from 210.5ms --to 220.5ms --out span");
  EXPECT_EQ(span["p2p"]["messages"], 40);
  EXPECT_NEAR(span["time_s"], 0.010, 1e-3);
  EXPECT_EQ(json("rerun span")["same_digest"], true);
  EXPECT_EQ(lacks(refusal("run ring.txt --on small.yaml --from 1s"), {"ends at"}), "");
}

TEST_F(Phases, ComputingLiesOnItsOwnSideOfEachEdge) {
  // An iteration computes before its calls, or after them.
  for (const char* const form : {"{0} sleep 0.001\n{0} allreduce 8 0\n", "{0} allreduce 8 0\n{0} sleep 0.001\n"}) {
    for (const char* const last : {"", "{0} bcast 8 0\n"}) {
      std::string program = "{0} init\n{0} sleep 0.2\n{0} barrier\n";
      for (int step = 0; step < 30; ++step) program += form;
      program += fmt::format("{{0}} sleep 0.5\n{}{{0}} finalize\n", last);
      folder.write("two.txt", fmt::format(fmt::runtime(program), 0) + fmt::format(fmt::runtime(program), 1));
      const auto computed = [&](const std::string& part) -> double {
        return json("run two.txt --on small.yaml " + part)["compute_s"]["mean"];
      };
      const Json phases = json("inspect two.txt")["phases"];
      ASSERT_EQ(phases.size(), 3);
      for (std::size_t number = 0; const double length_s : {0.2, 0.03, 0.5}) {
        const Json& phase = phases[number++];
        EXPECT_NEAR(phase["length_s"], length_s, 1e-9);
        EXPECT_NEAR(computed("--region " + phase["name"].get<std::string>()), length_s, 1e-9);
      }
      EXPECT_NEAR(computed("--to 100ms"), 0.1, 1e-9);
      EXPECT_NEAR(computed("--from 50ms --to 120ms"), 0.07, 1e-9);
      EXPECT_NEAR(computed("--from 215.5ms --to 400ms"), 0.1845, 1e-9);
      EXPECT_NEAR(computed("--from 400ms"), 0.33, 1e-9);
    }
  }
}

TEST_F(Phases, NoCutOfARealRecordingDeadlocks) {
  const std::string job = fmt::format("run '{}/configs/traces/lammps-melt-4' --on small.yaml ", FABRISIM_SOURCE);
  for (int start = 0; start < 8; ++start)
    EXPECT_EQ(
        json(job + fmt::format("--from {}us --to {}us", 1370 * start, 1370 * start + 4000))["unreceived"]["messages"],
        0);
}

TEST_F(Phases, ATimelineHasPeersArrowsAndAWholeCriticalPath) {
  const double time_s = json("run ring.txt --on small.yaml --perfetto t.json")["time_s"];
  std::map<std::string, int> arrows;
  double critical_us = 0;
  const Json timeline = Json::parse(read_bytes(folder.path("t.json")));
  for (const Json& event : timeline["traceEvents"]) {
    ++arrows[event["ph"]];
    if (event.value("cat", "") == "critical path") critical_us += event["dur"].get<double>();
    if (event["name"] != "MPI_Waitall") continue;
    EXPECT_EQ(event["args"]["peer"], (event["tid"].get<int>() + 2) % 4);
    EXPECT_GE(event["args"]["bytes"], 100);
  }
  EXPECT_EQ(arrows["s"], 120);
  EXPECT_EQ(arrows["f"], 120);
  EXPECT_NEAR(critical_us, 1e6 * time_s, 1e-3);
}

}  // namespace
}  // namespace fabrisim
