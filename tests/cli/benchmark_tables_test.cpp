#include "cli/commands.hpp"

namespace fabrisim {
namespace {

class BenchmarkTables : public CommandTest {
 protected:
  BenchmarkTables() { folder.write("wide.yaml", "extends: small.yaml\nnode: {cores: 8}\n"); }

  Json rows_of(const std::string& text) {
    folder.write("b.out", text);
    return json("validate b.out --on wide.yaml")["rows"];
  }
  double predicted(const std::string& text) { return rows_of(text).at(0)["predicted"]; }
  std::string said() { return shell(folder, "fabrisim validate b.out --on wide.yaml").err; }

  static std::string imb(const std::string& version, const std::string& command) {
    return fmt::format("#    Intel(R) MPI Benchmarks {}\n# Calling sequence was:\n\n# {}\n", version, command);
  }
  static std::string timed(const std::string& name, const std::string& ranks, int bytes = 8) {
    return fmt::format("# Benchmarking {}\n{}\n#bytes #repetitions t[usec] Mbytes/sec\n{} 1000 2.00 4.00\n", name,
                       ranks, bytes);
  }
  static constexpr const char* two = "# #processes = 2";
  static constexpr const char* osu = "# OSU MPI Latency Test v7.5\n# Size Avg Latency(us)\n1 2.10\n2 2.20\n4 2.30\n";
};

TEST_F(BenchmarkTables, WaitingProcessesTakeTheirPlacesOnTheNodes) {
  const std::string waiting = "\n# ( 6 additional processes waiting in MPI_Barrier)";
  const Json rows = rows_of(timed("PingPong", two + waiting) + timed("Allreduce", "# #processes = 8"));
  EXPECT_EQ(column(rows, "nodes"), Json({1, 2}));
  EXPECT_EQ(column(rows, "ppn"), Json({4, 4}));
  EXPECT_EQ(rows[0]["predicted"], json("bench latency --pair 0,0 --sizes 8 --on wide.yaml")["rows"][0]["time_s"]);
  EXPECT_EQ(lacks(said(), {"share a node"}), "");
  // With -map, the two are on different nodes.
  EXPECT_EQ(predicted(timed("PingPong", "# #processes = 2; rank order (rowwise):\n#    0\n#\n#    4\n#" + waiting)),
            predicted(timed("PingPong", two)));
}

TEST_F(BenchmarkTables, PairsAndGroupsShareTheLink) {
  constexpr int bytes = 1 << 20;
  const double alone = predicted(timed("PingPong", two, bytes));
  const double pairs = predicted(timed("PingPong", "# #processes = 4", bytes));
  // Two pairs fall out of step, and each uses one direction at a time.
  EXPECT_NEAR(pairs / alone, 1, 0.01);
  EXPECT_NEAR(predicted(timed("PingPong", "# #processes = 8", bytes)) / alone, 2, 0.05);
  EXPECT_NEAR(predicted(timed("PingPing", "# #processes = 4", bytes)) / alone, 2, 0.05);
  const std::string groups = "# ( 2 groups of 2 processes each running simultaneous )\n";
  const std::string across = groups + "# Group  0:     0    2\n#\n# Group  1:     1    3";
  EXPECT_NEAR(predicted(timed("Multi-PingPong", across, bytes)) / pairs, 1, 1e-3);
  EXPECT_NEAR(predicted(timed("Multi-Bcast", across, bytes)) / predicted(timed("Bcast", two, bytes)), 1.5, 0.05)
      << "one group waits for the other";
  EXPECT_EQ(predicted(timed("Multi-Allreduce", groups + "# Group 0: 0 1\n# Group 1: 2 3")),
            predicted(timed("Allreduce", "# #processes = 2\n# ( 2 additional processes waiting in MPI_Barrier)")));

  const Json by_group =
      rows_of("# Benchmarking Multi-PingPong\n" + across +
              "\n Group #bytes #repetitions t[usec] Mbytes/sec\n0 8 1000 1.00 8.00\n1 8 1000 3.00 2.67\n"
              "\n0 16 1000 1.00 16.00\n");
  EXPECT_EQ(column(by_group, "measured"), Json({2e-6}));
  EXPECT_EQ(lacks(said(), {"lacks some groups"}), "");
}

TEST_F(BenchmarkTables, ImbsStreamsHaveTheirVersionsWindow) {
  const auto table = [](const std::string& name, int bytes) {
    return fmt::format(
        "# Benchmarking {}\n# #processes = 2\n#bytes #repetitions Mbytes/sec Msg/sec\n0 1000 0.00 5000\n{} 1000 0.01 "
        "1000\n",
        name, bytes);
  };
  const std::string recent = imb("2021.7, MPI-1 part", "IMB-MPI1");
  const Json rows = rows_of(recent + table("Uniband", 100000) + table("Biband", 100000));
  EXPECT_EQ(column(rows, "measured"), Json({1e8, 1e8}));
  EXPECT_NEAR(rows[0]["predicted"], 1e9 / 1.024, 1e7);
  EXPECT_NEAR(rows[1]["predicted"], 2e9 / 1.024, 2e7);
  for (const char* const name : {"Uniband", "Biband"}) {
    const double old = predicted(imb("2019 Update 6, MPI-1 part", "IMB-MPI1") + table(name, 8));
    EXPECT_EQ(predicted(imb("2021.7, MPI-1 part", "IMB-MPI1 -iter 9\n#   -window_size 64") + table(name, 8)), old);
    EXPECT_GT(predicted(recent + table(name, 8)), 1.05 * old) << "fewer answers are waited for";
  }
}

TEST_F(BenchmarkTables, GpuTablesAreNamedAndTheRestIsUsed) {
  const std::string table = timed("PingPong", two);
  for (const std::string& gpu :
       {imb("2021.7, MPI-1 part (GPU)", "./a.out") + table, imb("2021.7, MPI-1 part", "/opt/IMB-MPI1-GPU") + table,
        imb("2021.7, MPI-1 part", "IMB-MPI1 -mem_alloc_type shared") + table,
        std::string("# OSU MPI-ROCM Latency Test v7.5\n# Size Avg Latency(us)\n1 18.00\n")}) {
    std::string text = osu + gpu;
    text += imb("2021.7, MPI-1 part", "IMB-MPI1") + table;
    EXPECT_EQ(rows_of(text).size(), 4) << gpu;
    EXPECT_EQ(lacks(said(), {"b.out:", "GPU buffers", "left out"}), "");
  }
  EXPECT_EQ(rows_of(imb("2021.7, MPI-1 part (GPU)", "IMB-MPI1-GPU -mem_alloc_type cpu") + table).size(), 1);
}

TEST_F(BenchmarkTables, AStrayLineIsNoRow) {
  for (const std::string& table : {std::string(osu), timed("PingPong", two)}) {
    const Json clean = rows_of(table);
    for (const char* const stray :
         {"37", "64 2 ranks done", "1700000000 12.5", "2 3.50", "8 files, 1,024 bytes", "4096 1 2", "# #processes = 4"})
      EXPECT_EQ(rows_of(table + stray + "\n"), clean) << stray;
  }
  folder.write("b.out", std::string(osu) + "1 5.00\n8 6.00\n");
  EXPECT_EQ(lacks(refusal("validate b.out --on wide.yaml"), {"title missing"}), "");
}

TEST_F(BenchmarkTables, TheProbesHostsAreItsNodes) {
  const auto probe = [](const std::vector<std::string>& hosts) {
    std::string text = "# fabrisim-probe\n";
    for (std::size_t rank = 0; rank < hosts.size(); ++rank) text += fmt::format("# rank {} on {}\n", rank, hosts[rank]);
    return text + "# Benchmarking Sendrecv\n# #processes = 4\n#bytes t_avg[usec]\n65536 90.000\n";
  };
  EXPECT_EQ(rows_of(probe({"a", "a", "a", "a"}))[0]["nodes"], 1);
  EXPECT_NEAR(predicted(probe({"a", "b", "a", "b"})), 2 * 65536 * 1.024e-9, 5e-6) << "two messages leave each node";
  folder.write("m.yaml", "measurements: [{file: b.out, nodes: 1, ppn: 4}]\n");
  EXPECT_EQ(lacks(refusal("validate m.yaml --on wide.yaml"), {"2 nodes of 2 ranks"}), "");
  folder.write("b.out", probe({}));
  EXPECT_EQ(lacks(refusal("validate b.out --on wide.yaml"), {"does not name its hosts"}), "");
  EXPECT_EQ(json("validate m.yaml --on wide.yaml")["rows"][0]["nodes"], 1);
}

}  // namespace
}  // namespace fabrisim
