#include <hdf5.h>

#include <numeric>

#include "cli/commands.hpp"
#include "tools/report/stored.hpp"

namespace fabrisim {
namespace {

/// Reads a result as a user's script would, with nothing of ours.
class Hdf5File : public Pinned {
 public:
  explicit Hdf5File(const std::string& path) {
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
    file_ = H5Fopen(path.c_str(), H5F_ACC_RDWR, access);
    H5Pclose(access);
  }
  ~Hdf5File() override { H5Fclose(file_); }

  [[nodiscard]] hid_t id() const { return file_; }
  [[nodiscard]] hid_t dataset(const std::string& name) const { return H5Dopen2(file_, name.c_str(), H5P_DEFAULT); }
  [[nodiscard]] hid_t version() const { return H5Aopen(file_, "format_version", H5P_DEFAULT); }

  [[nodiscard]] std::vector<double> numbers(const std::string& name) const {
    const hssize_t count = H5Sget_simple_extent_npoints(H5Dget_space(dataset(name)));
    std::vector<double> values(static_cast<std::size_t>(std::max<hssize_t>(count, 0)));
    EXPECT_GE(H5Dread(dataset(name), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), 0) << name;
    return values;
  }
  [[nodiscard]] double sum(const std::string& name) const {
    const std::vector<double> values = numbers(name);
    return std::accumulate(values.begin(), values.end(), 0.0);
  }
  [[nodiscard]] std::string attribute(const char* owner, const char* name) const {
    const hid_t attribute = H5Aopen_by_name(file_, owner, name, H5P_DEFAULT, H5P_DEFAULT);
    char* start = nullptr;
    if (H5Aread(attribute, H5Aget_type(attribute), static_cast<void*>(&start)) < 0) return "";
    std::string text = start;
    H5free_memory(start);
    return text;
  }

 private:
  hid_t file_ = 0;
};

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

TEST_F(Results, AreNotOverwrittenWithoutForce) {
  run(halo + "--out out");
  const std::string first = read_file(folder.path("out/result.h5"));
  const std::string other = "run barrier:ranks=4 --on small.yaml --out out";
  EXPECT_EQ(lacks(refusal(other), {"another result", "--force"}), "");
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
  EXPECT_EQ(lacks(outcome.err, {"cannot write", "result.h5"}), "");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path("out")));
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
    if (event["ph"] != "X") continue;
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

}  // namespace
}  // namespace fabrisim
