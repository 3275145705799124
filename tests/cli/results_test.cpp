#include <set>

#include "cli/commands.hpp"
#include "cli/hdf5_file.hpp"
#include "tools/report/stored.hpp"

namespace fabrisim {
namespace {

class Results : public CommandTest {
 protected:
  const std::string halo = "run halo3d:ranks=16,size=2500,iterations=2 --on small.yaml --ppn 1 ";
  /// Of `run halo3d:ranks=4,size=2500,iterations=1` on a 2 x 2 torus. It is never written again: users keep theirs.
  const std::string old_result = "'" FABRISIM_SOURCE "/tests/data/format_1.h5'";
};

TEST_F(Results, HaveTheDocumentedLayout) {
  const Json summary = json(halo + "--out out");
  const Hdf5File file(folder.path("out/result.h5"));
  std::int64_t version = 0;
  H5Aread(file.version(), H5T_NATIVE_INT64, &version);
  EXPECT_EQ(version, stored_format_version);
  EXPECT_GT(H5Lexists(file.id(), "/scenario/machine", H5P_DEFAULT), 0);
  EXPECT_GT(H5Tequal(H5Dget_type(file.dataset("/links/bytes")), H5T_NATIVE_UINT64), 0);
  for (const char* group : {"/links", "/hops", "/traffic"}) EXPECT_EQ(file.attribute(group, "bytes"), "B") << group;
  EXPECT_EQ(file.attribute("/ranks", "compute_s"), "s");
  EXPECT_EQ(file.attribute("/timeline", "start_s"), "s");

  const std::vector<double> ends = file.numbers("/ranks/end_s");
  ASSERT_EQ(ends.size(), 16);
  EXPECT_DOUBLE_EQ(*std::max_element(ends.begin(), ends.end()), summary["time_s"]);
  EXPECT_NEAR(file.sum("/timeline/length_s"), summary["time_s"], 1e-12);
  EXPECT_EQ(file.numbers("/links/bytes").size(), 2 * (32 + 16));
  for (const char* counts : {"/hops/messages", "/traffic/messages", "/latency/messages"})
    EXPECT_EQ(file.sum(counts), summary["messages"]["total"]) << counts;
}

TEST_F(Results, AMessagesWayIsPrintedAndABadNameIsRefused) {
  const Json trace = json(halo + "--trace-message 0:1")["message_trace"];
  EXPECT_EQ(trace["bytes"], 2500);
  EXPECT_EQ(trace["steps"].front()["step"], "send_call");
  EXPECT_EQ(trace["steps"].back()["step"], "receive_complete");
  EXPECT_EQ(lacks(run(halo + "--trace-message 0:1:2"), {"Message 2 from rank 0 to rank 1", "packet 3/3"}), "");
  for (const std::string name : {"0", "0:x", "0:-1", "0:16", "0:1:0", "0:1:99", "0:1:2:3"})
    EXPECT_EQ(lacks(refusal(halo + "--trace-message " + name), {"--trace-message"}), "") << name;
}

TEST_F(Results, SayWhatWasExtrapolatedAndRunAgainToTheSameDigest) {
  const Json result = json("run halo3d:ranks=16,size=2500,iterations=3000 --on small.yaml --ppn 1 --out out");
  EXPECT_EQ(result["model"], "hybrid");
  EXPECT_GT(result["shortcuts"]["skipped_iterations"], 2000);
  EXPECT_EQ(lacks(result["verdict"].back(), {"extrapolated"}), "");
  EXPECT_EQ(json("rerun out")["same_digest"], true);
  EXPECT_EQ(json(halo + "--perfetto calls.json")["model"], "packet");
}

TEST_F(Results, LinkBytesAreConserved) {
  run(halo + "--set routing.algorithm=adaptive --out out");
  const Hdf5File file(folder.path("out/result.h5"));
  const auto bytes = file.numbers("/links/bytes");
  const auto from = file.numbers("/links/from_switch");
  const auto to = file.numbers("/links/to_switch");
  std::map<double, double> entering;
  std::map<double, double> leaving;
  for (std::size_t link = 0; link < bytes.size(); ++link) {
    entering[to.at(link)] += bytes[link];
    leaving[from.at(link)] += bytes[link];
  }
  EXPECT_EQ(entering, leaving);
  // The hosts are switch -1. In each iteration a rank sends six faces, and four messages of the allreduce.
  EXPECT_EQ(leaving[-1], 16 * 2 * (6 * (2500 + 3 * 24) + 4 * (8 + 24)));
  EXPECT_NEAR(file.sum("/timeline/host_bytes") + file.sum("/timeline/local_bytes"), file.sum("/links/bytes"), 1);
  EXPECT_NEAR(file.sum("/links/busy_s"), file.sum("/links/bytes") / 1e9, 1e-12);
}

TEST_F(Results, TheLinkTimelineHoldsTheLeadingLinksAndAddsUpToTheirTimes) {
  run("run alltoall:ranks=16,size=8KiB --on small.yaml --ppn 1 --set switch.buffer=4KiB --out out "
      "--set 'topology={kind: fat-tree, down: [4, 4], up: [1]}'");
  const Hdf5File file(folder.path("out/result.h5"));
  const auto links = file.numbers("/link_timeline/link");
  const auto lengths = file.numbers("/link_timeline/length_s");
  std::set<std::size_t> leading;
  for (const std::string measure : {"busy", "stalled"}) {
    const auto totals = file.numbers("/links/" + measure + "_s");
    std::vector<std::size_t> order(totals.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return totals[a] > totals[b]; });
    ASSERT_GT(totals[order[7]], 0) << measure;
    leading.insert(order.begin(), order.begin() + 8);

    const auto shares = file.numbers("/link_timeline/" + measure + "_share");
    std::map<std::size_t, double> sums;
    for (std::size_t row = 0; row < links.size(); ++row)
      sums[static_cast<std::size_t>(links[row])] += shares[row] * lengths[row];
    for (const auto& [link, sum] : sums) EXPECT_NEAR(sum, totals.at(link), 1e-12) << measure << link;
  }
  EXPECT_EQ(std::set<std::size_t>(links.begin(), links.end()), leading);
}

TEST_F(Results, ALinkIsBusyOnlyWhileItsMessagePasses) {
  // Ten packets of 1,024 bytes, at a byte a nanosecond.
  folder.write("late.txt", "0 sleep 0.00005\n0 send 1 0 10000\n1 recv 0 0 10000\n1 sleep 0.00005\n");
  run("run late.txt --on small.yaml --ppn 1 --out out");
  const Hdf5File file(folder.path("out/result.h5"));
  const auto starts = file.numbers("/link_timeline/start_s");
  const auto shares = file.numbers("/link_timeline/busy_share");
  ASSERT_GT(starts.size(), 3 * 128);
  for (std::size_t row = 0; row < starts.size(); ++row) {
    const bool is_within = starts[row] > 52e-6 && starts[row] < 59e-6;
    if (is_within || starts[row] < 49e-6 || starts[row] > 62e-6) {
      EXPECT_EQ(shares[row], is_within ? 1 : 0) << starts[row];
    }
  }
}

TEST_F(Results, TheLinkTimelineIsTheSameOnTwoThreadsAndChangesNothing) {
  const std::string wide =
      "run halo3d:ranks=343,size=8KiB,iterations=1 --on example-torus --ppn 1 --placement random --set "
      "switch.buffer=16KiB ";
  const std::string table = run(wide + "--threads 1 --csv link_timeline");
  EXPECT_GT(std::count(table.begin(), table.end(), '\n'), 8 * 128);
  EXPECT_TRUE(table == run(wide + "--threads 2 --csv link_timeline"));
  EXPECT_EQ(json(wide + "--out out")["digest"], json(wide)["digest"]);
}

TEST_F(Results, TwoAreNamedByWhatTheUserChanged) {
  folder.write("other.yaml", "extends: small.yaml\nname: other\nlinks: {latency: 5 ns}\n");
  const std::string base = "halo1d:ranks=4,size=8 --on small.yaml";
  run("run " + base + " --out base");
  for (const auto& [arguments, names] : std::map<std::string, std::vector<std::string>>{
           {base + " --allocation spread", {"allocation first", "allocation spread"}},
           {base + " --with barrier:ranks=2", {"no neighbour", "neighbour barrier:ranks=2"}},
           {base + " --set links.latency=1us", {"links.latency 100 ns", "links.latency 1us"}},
           {base + " --mpi mvapich2", {"mpi.library ideal", "mpi.library mvapich2"}},
           {base + " --ppn 2", {"first", "second"}},
           {"halo1d:ranks=4,size=8 --on other.yaml --seed 2", {"small, seed 1", "other, seed 2"}},
           {"halo1d:ranks=4,size=16 --on small.yaml", {"size=8", "size=16"}}}) {
    run("run " + arguments + " --out next --force");
    const Json difference = json("explain base next");
    EXPECT_EQ(Json::array({difference["first_name"], difference["second_name"]}), Json(names));
    EXPECT_EQ(lacks(run("explain base next --csv causes"), {names[0], names[1]}), "");
  }
}

TEST_F(Results, AreNotOverwrittenWithoutForce) {
  run(halo + "--out out");
  const std::string first = read_file(folder.path("out/result.h5"));
  const std::string other = "run barrier:ranks=4 --on small.yaml --out out";
  EXPECT_EQ(lacks(refusal(other), {"out/result.h5", "--force"}), "");
  EXPECT_EQ(lacks(refusal("sweep barrier:ranks=4 --on small.yaml --seeds 2 --out out"), {"--force"}), "");
  EXPECT_TRUE(read_file(folder.path("out/result.h5")) == first);
  run(other + " --force");
  EXPECT_EQ(json("explain out/result.h5")["ranks"], 4);
  EXPECT_EQ(output_of("ls -A out"), "report.html\nresult.h5\n");
}

TEST_F(Results, ThatCannotBeWrittenWholeLeaveNoFile) {
  // A limit on a file's size stands in for a full disk.
  const Outcome outcome = shell(folder, "trap '' XFSZ; ulimit -f 8; fabrisim " + halo + "--out out >/dev/null");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(lacks(outcome.err, {"cannot write out/"}), "");
  EXPECT_FALSE(std::filesystem::exists(folder.path("out")));
}

TEST_F(Results, RunAgainWithoutTheirMachineFile) {
  const Json first = json(halo +
                          "--placement random --seed 7 --set links.latency=333ns --slow-links 25%:0.5 --mpi mvapich2 "
                          "--env MV2_IBA_EAGER_THRESHOLD=2000 --out out");
  EXPECT_NE(first["time_s"], json(halo)["time_s"]);
  std::filesystem::remove(folder.path("small.yaml"));
  const Json again = json("rerun out/result.h5");
  EXPECT_EQ(again["time_s"], first["time_s"]);
  EXPECT_EQ(again["digest"], first["digest"]);
}

TEST_F(Results, TwoDifferByTheSumOfTheirCauses) {
  const double first = json(halo + "--out a")["time_s"];
  const double second = json(halo + "--set links.latency=1us --out b")["time_s"];
  const Json difference = json("explain a/result.h5 b/result.h5");
  double sum = 0;
  for (const double part : column(difference["causes"], "difference_s")) sum += part;
  EXPECT_NEAR(sum, second - first, 1e-12);
  EXPECT_EQ(lacks(difference["changed"].dump(), {"links.latency"}), "");
}

TEST_F(Results, OfFormatOneStillOpen) {
  EXPECT_EQ(json("explain " + old_result)["ranks"], 4);
  EXPECT_EQ(json("rerun " + old_result)["p2p"]["bytes"], 4 * 6 * 2500);
  run("report " + old_result + " -o old.html");
  EXPECT_EQ(lacks(read_file(folder.path("old.html")), {"halo3d:ranks=4"}), "");
}

TEST_F(Results, OfANewerFormatOrDamagedAreRefusedByName) {
  output_of("cat " + old_result + " > newer.h5 && head -c 9000 newer.h5 > cut.h5");
  const std::int64_t newer = stored_format_version + 1;
  ASSERT_GE(H5Awrite(Hdf5File(folder.path("newer.h5")).version(), H5T_NATIVE_INT64, &newer), 0);
  for (const std::string command : {"report -o page.html", "explain", "rerun"}) {
    EXPECT_EQ(lacks(refusal(command + " newer.h5"), {"newer.h5", fmt::format("format version {}", newer)}), "");
    EXPECT_EQ(lacks(refusal(command + " cut.h5"), {"cut.h5", "damaged"}), "");
  }
}

TEST_F(Results, NamesStayTextInCsvCells) {
  for (const auto& [name, cell] : std::map<std::string, std::string>{
           {"=cmd()", "'=cmd()"}, {"@sum", "'@sum"}, {"a,\"b\"", R"("a,""b""")"}, {"+1,2", "\"'+1,2\""}}) {
    folder.write("odd.yaml", "extends: small.yaml\nname: " + Json(name).dump() + "\n");
    const std::string table = run("compare barrier:ranks=4 --on odd.yaml --on small.yaml --idle --seeds 1 --csv rows");
    EXPECT_EQ(lacks(table, {"\n" + cell + ",4 x 4 torus,"}), "");
  }
}

TEST_F(Results, ThePerfettoTimelineIsJsonWithEachRanksCallsInOrder) {
  const double time = json(halo + "--perfetto calls.json --perfetto-ranks 3")["time_s"];
  const Json timeline = Json::parse(read_file(folder.path("calls.json")));
  std::map<int, double> ends;
  int allreduces = 0;
  for (const Json& event : timeline["traceEvents"]) {
    if (event["ph"] != "X" || event.contains("cat")) continue;
    double& end = ends[event["tid"]];
    EXPECT_GE(event["ts"], end - 1e-6);
    end = event["ts"].get<double>() + event["dur"].get<double>();
    EXPECT_LE(end, time * 1e6 + 1e-6);
    allreduces += event["name"] == "MPI_Allreduce" ? 1 : 0;
  }
  EXPECT_EQ(ends.size(), 3);
  EXPECT_EQ(allreduces, 3 * 2);
}

TEST_F(Results, ASlowedLinkAddsWireTimeAndIsNamed) {
  for (const std::string link : {"t0.0 -> t0.1", "t0.1 -> node1"}) {
    const Json result =
        json("run bcast:ranks=2,size=10000 --on small.yaml --ppn 1 --out slow --force --slow-links '" + link + ":0.1'");
    EXPECT_NEAR(result["critical_path_s"]["wire"].get<double>(), 102.4e-6, 1e-9) << link;
    EXPECT_EQ(lacks(result["contributors"]["links"][0].dump(), {link}), "");
  }
}

TEST_F(Results, NeighboursCarryNoMoreThanTheRunHadTimeFor) {
  for (const std::string model : {"packet", "analytic"}) {
    const double time_s = json(
        fmt::format("run bcast:ranks=2,size=8,compute=10us --on small.yaml --ppn 1 --with bcast:ranks=2,size=1MB --set "
                    "mpi.eager_limit=1MB --out {0} --model {0}",
                    model))["time_s"];
    const std::vector<double> bytes = Hdf5File(folder.path(model + "/result.h5")).numbers("/links/neighbours_bytes");
    const double most = *std::max_element(bytes.begin(), bytes.end());
    // Links carry a byte a nanosecond. A packet counts as it starts, and a whole message once it has arrived.
    EXPECT_NEAR(most, model == "packet" ? time_s * 1e9 : 0, 1024 + 100) << model;
  }
}

TEST_F(Results, TwoDifferInAPlacementFileOfTheSameName) {
  for (const auto& [order, out] : {std::pair("0,1,2,3", "first"), std::pair("0,2,1,3", "second")}) {
    folder.write("order", order);
    run(std::string("run halo1d:ranks=4 --on small.yaml --placement order --out ") + out);
  }
  EXPECT_EQ(column(json("explain first second")["changed"], "setting"), Json({"the placement file's hash"}));
}

TEST_F(Results, ANonBlockingCollectiveHasItsOwnName) {
  const std::string calls = json("explain lbann:ranks=4 --on small.yaml --ppn 1")["calls"].dump();
  EXPECT_EQ(lacks(calls, {"MPI_Iallreduce"}), "");
}

}  // namespace
}  // namespace fabrisim
