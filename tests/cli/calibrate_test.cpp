#include "cli/commands.hpp"

namespace fabrisim {
namespace {

class CalibrationRun : public CommandTest {
 protected:
  /// The measured value of each row that `validate` reads from a file.
  Json measured(const std::string& text, const std::string& layout = "nodes: 2, ppn: 1") {
    folder.write("bench.out", text);
    folder.write("manifest.yaml", fmt::format("measurements: [{{file: bench.out, {}}}]\n", layout));
    return column(json("validate manifest.yaml --on small.yaml")["rows"], "measured");
  }

  /// Writes what OSU would print on a machine, by asking `validate` for its predictions.
  void measure(const std::string& machine, const std::string& title, const std::string& name) {
    const bool is_rate = title != "Latency";
    const std::string head = fmt::format("# OSU MPI {} Test v5.6.3\n# Size {}\n", title, is_rate ? "MB/s" : "us");
    std::string text = head;
    for (int bytes = 1; bytes <= 262144; bytes *= 2) text += fmt::format("{} 5.00\n", bytes);
    folder.write(name, text);
    text = head;
    const Json result = json(fmt::format("validate {} --on {}", name, machine));
    for (const Json& row : result["rows"])
      text +=
          fmt::format("{} {:.4f}\n", row["bytes"].get<int>(), row["predicted"].get<double>() * (is_rate ? 1e-6 : 1e6));
    folder.write(name, text);
  }
};

TEST_F(CalibrationRun, ReadsOsuAmongJobScriptNoise) {
  const Json rows = measured(
      "Loading module openmpi/4.1\nJob 1234 started\n\n# OSU MPI Latency Test v7.2\n# Datatype: MPI_CHAR.\n"
      "# Size       Avg Latency(us)\n1      1.50\n2   1.75\nsrun: Job step aborted\n"
      "# OSU MPI Bandwidth Test v5.6.3\n# Size      Bandwidth (MB/s)\n1024     500.00\n2048   7");
  ASSERT_EQ(rows.size(), 3) << "the last row is cut off";
  EXPECT_DOUBLE_EQ(rows[0], 1.5e-6);
  EXPECT_DOUBLE_EQ(rows[1], 1.75e-6);
  EXPECT_DOUBLE_EQ(rows[2], 500e6);
}

TEST_F(CalibrationRun, ReadsImbsMeanAndLeavesOutWhatIsNoResult) {
  const Json rows = measured(
      "# Benchmarking Allreduce\n# #processes = 8\n"
      "  #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]\n"
      "   0   1000   0.03  0.05  0.04\n   4   1000   2.00  6.00  3.00\n   8   out-of-mem.; needed X= 2.001 GB\n",
      "nodes: 4, ppn: 2");
  ASSERT_EQ(rows.size(), 1);
  EXPECT_DOUBLE_EQ(rows[0], 3e-6);
}

TEST_F(CalibrationRun, ReadsCsvByItsColumnsNames) {
  const std::string head = "size (bytes),min_time (seconds),time (seconds)\n";
  for (const std::string& text : {"# a note\n" + head + "8,,0.000002\n,,\n#16,1,1\n",
                                  std::string("\"Time (seconds)\";Size (bytes)\r\n2e-6;8.0")}) {
    folder.write("pingpong.csv", text);
    const Json rows = json("validate pingpong.csv --on small.yaml")["rows"];
    EXPECT_EQ(column(rows, "bytes"), Json({8}));
    EXPECT_EQ(column(rows, "measured"), Json({2e-6}));
  }
  for (const auto& [text, cause] : std::map<std::string, std::string>{{"size (KiB),time (seconds)\n8,1e-6", "(bytes)"},
                                                                      {head + "8,1,1\n8,2,2", "twice"},
                                                                      {head + "8,1,1\n#DIV/0!,2,2", "#div/0!"},
                                                                      {head + "1,024,0,1e-6", "comma"},
                                                                      {head + "8,1,\"0,5\"", "decimal point"}}) {
    folder.write("pingpong.csv", text);
    EXPECT_EQ(lacks(refusal("validate pingpong.csv --on small.yaml"), {cause}), "");
  }
}

TEST_F(CalibrationRun, PredictsAMessageRateAndMpibenchAsOurOwnCommandsDo) {
  folder.write("rate.out",
               "# OSU MPI Multiple Bandwidth / Message Rate Test v5.6.3\n# [ pairs: 2 ] [ window size: 64 ]\n# Size "
               "MB/s Messages/s\n1000 500.00 500000.00\n");
  const Json rate = json("validate rate.out --on small.yaml")["rows"].at(0);
  EXPECT_EQ(std::pair(rate["ppn"], rate["measured"]), std::pair(Json(2), Json(500e6)));
  EXPECT_NEAR(
      rate["predicted"].get<double>() /
          json("bench message-rate --ppn 2 --sizes 1000 --on small.yaml")["rows"][0]["bytes_per_s"].get<double>(),
      1, 0.02);

  // On two ranks, a barrier is one exchange of empty messages.
  folder.write("bench.out",
               "START mpiBench v1.5\n0 : a\n1 : b\nAllreduce Bytes: 8 Iters: 9 Avg: 1.5 Min: 1 Max: 2 Comm: "
               "MPI_COMM_WORLD Ranks: 2\nEND mpiBench\n");
  const auto alone = [&](const std::string& call) {
    return json("run " + call + ":ranks=2 --ppn 1 --on small.yaml")["time_s"].get<double>();
  };
  EXPECT_NEAR(json("validate bench.out --on small.yaml")["rows"].at(0)["predicted"],
              alone("allreduce") + alone("barrier"), 1e-9);
}

TEST_F(CalibrationRun, OneSidedAndGpuBenchmarksAreNotTakenForOurs) {
  const std::string rows = " Latency Test v7.2\n{}# Size Latency (us)\n1 1.50\n";
  const auto write = [&](const std::string& title, const std::string& buffers) {
    folder.write("b.out", "# OSU " + title + fmt::format(fmt::runtime(rows), buffers));
  };
  write("MPI_Put", "");
  EXPECT_EQ(lacks(refusal("validate b.out --on small.yaml"), {"MPI_Put", "not modelled"}), "");
  for (const char* const buffers : {"", "# Send Buffer on HOST (H) and Receive Buffer on MANAGED (M)\n"}) {
    write("MPI-CUDA", buffers);
    EXPECT_EQ(lacks(refusal("validate b.out --on small.yaml"), {"GPU buffers"}), "");
  }
  write("MPI-CUDA", "# Send Buffer on HOST (H) and Receive Buffer on HOST (H)\n");
  EXPECT_EQ(json("validate b.out --on small.yaml")["rows"].size(), 1);
}

TEST_F(CalibrationRun, AFitBetweenNodesLeavesSharedMemoryAsItWas) {
  folder.write("base.yaml", "extends: small.yaml\nmpi: {library: openmpi-ucx}\nlinks: {bandwidth: 50 GB/s}\n");
  folder.write("real.yaml", "extends: base.yaml\nmpi: {buffered_eager: true, buffer_bandwidth: 40 GB/s}\n");
  measure("real.yaml", "Latency", "latency.out");
  EXPECT_LT(json("calibrate latency.out --on base.yaml -o fitted.yaml")["error"]["median"], 0.02);
  const auto within_node = [&](const std::string& machine) {
    return json("bench latency --pair 0,0 --sizes 1MiB --on " + machine)["rows"][0]["time_s"].get<double>();
  };
  EXPECT_NEAR(within_node("fitted.yaml") / within_node("base.yaml"), 1, 0.01);
}

TEST_F(CalibrationRun, StreamsOfOnePairAreSaidToHideTheNicsRate) {
  const auto warnings = [&](const std::string& title) {
    measure("small.yaml", title, "one.out");
    return shell(folder, "fabrisim calibrate one.out --on small.yaml -o fitted.yaml --force").err;
  };
  EXPECT_EQ(lacks(warnings("Bandwidth"), {"osu_mbw_mr"}), "");
  EXPECT_EQ(warnings("Latency").find("osu_mbw_mr"), std::string::npos);
}

TEST_F(CalibrationRun, DoubtfulFilesGetAWord) {
  folder.write("one.out", "# OSU MPI Latency Test v5.6.3\n# Size Latency (us)\n1 0.18\n");
  EXPECT_EQ(lacks(shell(folder, "fabrisim validate one.out --on small.yaml").err, {"shared memory"}), "");
  folder.write("comma.out", "# OSU MPI Latency Test v5.6.3\n# Size Latency (us)\n1 1,50\n");
  EXPECT_EQ(lacks(refusal("validate comma.out --on small.yaml"), {"comma.out:3", "decimal point"}), "");
  folder.write("none.out", "Segmentation fault\n");
  EXPECT_EQ(lacks(refusal("validate none.out --on small.yaml"), {"none.out", "no result"}), "");
}

TEST_F(CalibrationRun, PredictsAPingPongAsTheLatencyBenchmarkDoes) {
  measure("small.yaml", "Latency", "latency.out");
  const Json rows = json("validate latency.out --on small.yaml")["rows"];
  const Json bench = json("bench latency --on small.yaml --sizes 1,256KiB --switches 2")["rows"];
  EXPECT_NEAR(rows.front()["predicted"].get<double>(), bench[0]["time_s"].get<double>(), 1e-12);
  EXPECT_NEAR(rows.back()["predicted"].get<double>(), bench[1]["time_s"].get<double>(), 1e-12);
}

TEST_F(CalibrationRun, RecoversAMachineAndPredictsWhatItWasNotShown) {
  folder.write("base.yaml", "extends: example-fat-tree\nmpi: {library: openmpi-ucx}\n");
  folder.write("true.yaml",
               "extends: base.yaml\nlinks: {efficiency: 85%}\nnic: {latency: 700 ns}\n"
               "mpi: {send_overhead: 400 ns, eager_limit: 4096, rendezvous: {registration: 900 ns}}\n");
  measure("true.yaml", "Latency", "latency.out");
  measure("true.yaml", "Bandwidth", "bw.out");
  measure("true.yaml", "Bi-Directional Bandwidth", "bibw.out");
  EXPECT_GT(json("validate bibw.out --on base.yaml")["error"]["median"], 0.2);

  const Json fit = json("calibrate latency.out bw.out --on base.yaml -o fitted.yaml");
  EXPECT_LT(fit["error"]["median"], 0.02);
  EXPECT_FALSE(fit["undetermined"].empty());
  EXPECT_EQ(lacks(read_file(folder.path("fitted.yaml")), {"extends: base.yaml", "mpi.eager_limit: !fitted 4096"}), "");
  EXPECT_LT(json("validate bibw.out --on fitted.yaml")["error"]["median"], 0.1);
  EXPECT_EQ(lacks(refusal("calibrate latency.out --on base.yaml -o base.yaml"), {"one of the inputs"}), "");
}

TEST_F(CalibrationRun, WithAnotherLibraryTheMachinesOwnKeysStayDropped) {
  folder.write("latency.out", "# OSU MPI Latency Test v5.6\n# Size Latency (us)\n8 2.0\n64 2.1\n4096 3.0\n");
  folder.write("own.yaml", "extends: example-torus\nmpi: {eager_limit: 16}\n");
  const Json fit = json("calibrate latency.out --on own.yaml --mpi mpich-ch4 -o other.yaml");
  EXPECT_EQ(json("validate latency.out --on other.yaml")["error"], fit["error"]);
  EXPECT_EQ(lacks(refusal("calibrate latency.out --on archer2 --mpi generic -o none.yaml"), {"cannot take that back"}),
            "");
}

TEST_F(CalibrationRun, SetsATracesTimeBesideItsReplay) {
  const std::string scenario = FABRISIM_SOURCE "/configs/traces/lammps-melt-4 --on small.yaml";
  const Json rows = json("validate " + scenario)["rows"];
  EXPECT_EQ(rows[0]["predicted"], json("run " + scenario)["time_s"]);
  EXPECT_GT(rows[0]["measured"], rows[1]["measured"]);
}

TEST_F(CalibrationRun, ReadsTheProbesOutput) {
  const std::string printed = output_of(std::string(open_mpi_anywhere) + "mpirun.openmpi -n 2 fabrisim-probe-ompi-c");
  folder.write("probe.out", printed);
  const Json result = json("validate probe.out --on small.yaml");
  EXPECT_EQ(column(result["curves"], "nodes"), Json({1, 1, 1, 1, 1}));
  for (const Json& row : result["rows"]) {
    const std::string cells =
        fmt::format(",{},median-of-slowest,{:.4g},us,", row["bytes"].get<int>(), row["measured"].get<double>() * 1e6);
    EXPECT_EQ(lacks(printed, {cells}), "");
  }
}

}  // namespace
}  // namespace fabrisim
