#include <random>

#include "cli/commands.hpp"

namespace fabrisim {
namespace {

/// A fit changes only what its measurements bear on.
class FitScope : public CommandTest {
 protected:
  /// Writes IMB's tables as `true.yaml` would give them, `slower` times as long, and their manifest `runs.yaml`.
  void measure(const std::vector<std::string>& names, int nodes, int ppn, int most_bytes, double slower = 1) {
    folder.write("runs.yaml", fmt::format("measurements: [{{file: imb.out, nodes: {}, ppn: {}}}]\n", nodes, ppn));
    const auto write = [&](const Json& rows) {
      std::string text;
      std::size_t row = 0;
      for (const std::string& name : names) {
        text += fmt::format("# Benchmarking {}\n# #processes = {}\n#bytes #repetitions t[usec]\n", name, nodes * ppn);
        for (int bytes = 4; bytes <= most_bytes; bytes *= 2)
          text += fmt::format("{} 9 {:.4f}\n", bytes,
                              rows.empty() ? 1 : slower * 1e6 * rows[row++]["predicted"].get<double>());
      }
      folder.write("imb.out", text);
    };
    write({});
    write(json("validate runs.yaml --on true.yaml")["rows"]);
  }

  Json fit(const std::string& more = "") {
    return json("calibrate runs.yaml --on base.yaml -o fitted.yaml --force " + more);
  }
  std::string fitted() { return read_file(folder.path("fitted.yaml")); }

  /// The fitted machine's time over the base's.
  double ratio(const std::string& workload, int ppn) {
    const auto on = [&](const std::string& machine) {
      return json(fmt::format("run {} --ppn {} --on {}", workload, ppn, machine))["time_s"].get<double>();
    };
    return on("fitted.yaml") / on("base.yaml");
  }

  void use_a_switch_to_ring() {
    folder.write("base.yaml",
                 "extends: example-fat-tree\nmpi: {library: openmpi-ucx, rules: {allgather: [recursive-doubling]}}\n");
    folder.write("true.yaml",
                 "extends: base.yaml\nmpi: {rules: {allgather: [ring if bytes > 64, recursive-doubling]}}\n");
    measure({"Allgather"}, 16, 1, 1024);
  }
};

TEST_F(FitScope, OnePathsMeasurementsLeaveTheOtherAsItWas) {
  std::mt19937 random(17);  // NOLINT(cert-msc32-c,cert-msc51-cpp): seeded on purpose
  const auto some = [&](std::uint32_t least, std::uint32_t most) { return least + random() % (most - least + 1); };
  for (const char* const library : {"generic", "openmpi-ucx", "mpich"}) {
    // A collective's copy of its own data is within a node, wherever its messages go.
    folder.write("base.yaml",
                 fmt::format("extends: small.yaml\nnode: {{cores: 16}}\nmpi: {{library: {}, send_overhead: 150 ns, "
                             "collective: {{copies_own_data: false}}}}\n",
                             library));
    for (const bool within : {true, false}) {
      folder.write("true.yaml",
                   fmt::format("extends: base.yaml\nnode: {{copy_bandwidth: {} GB/s}}\nmpi: {{eager_limit: {}, "
                               "control_overhead: {} ns, reduction: {{bandwidth: {} GB/s}}}}\n",
                               some(2, 20), 1024U << some(0, 3), some(0, 3000), some(1, 4)));
      measure({"PingPong", "PingPing", "Allreduce"}, within ? 1 : 2, within ? 2 : 1, 65536,
              0.1 * static_cast<double>(some(20, 50)));
      fit();
      EXPECT_GT(ratio("bcast:ranks=2,size=8", within ? 2 : 1), 1.3) << fitted();
      for (const char* const call : {"allreduce", "bcast", "alltoall", "allgather"}) {
        const std::string workload = fmt::format("{}:ranks={},size={}", call, some(2, 16), 8U << some(0, 14));
        EXPECT_NEAR(ratio(workload, within ? 1 : 16), 1, 1e-3) << workload << " after\n" << fitted();
      }
    }
  }
}

TEST_F(FitScope, SmallMessagesLeaveTheBandwidthAndARightBaseStands) {
  folder.write("base.yaml", "extends: example-fat-tree\nmpi: {library: openmpi-ucx}\n");
  folder.write("true.yaml", "extends: base.yaml\n");
  measure({"PingPong"}, 2, 1, 512, 3);
  EXPECT_LT(fit()["error"]["median"], 0.05);
  EXPECT_NEAR(ratio("bcast:ranks=2,size=16MiB", 1), 1, 0.05);
  measure({"PingPong"}, 2, 1, 1 << 20);
  fit();
  for (const char* const mark : {"!fitted", "!loose", "!kept"})
    EXPECT_EQ(fitted().find(mark), std::string::npos) << fitted();
}

TEST_F(FitScope, SlowCallsDoNotChooseSlowAlgorithms) {
  folder.write("base.yaml", "extends: example-fat-tree\nmpi: {library: openmpi-ucx}\n");
  folder.write("true.yaml", "extends: base.yaml\n");
  measure({"Allreduce", "Bcast"}, 2, 4, 8192, 3);
  fit();
  EXPECT_EQ(fitted().find("mpi.rules"), std::string::npos) << fitted();
}

TEST_F(FitScope, ASwitchOfAlgorithmHoldsOnlyNearWhereItWasSeen) {
  use_a_switch_to_ring();
  EXPECT_LT(fit()["error"]["worst"], 0.05);
  EXPECT_EQ(lacks(fitted(), {"ring if", "bytes > 64 and bytes <= 1024"}), "");
  EXPECT_GT(ratio("allgather:ranks=16,size=256", 1), 1.5);
  for (const auto& [options, ppn] : std::map<std::string, int>{{"ranks=128,size=256", 1},
                                                               {"ranks=8,size=256", 1},
                                                               {"ranks=16,size=256", 8},
                                                               {"ranks=16,size=8KiB", 1},
                                                               {"ranks=64,size=64", 4}})
    EXPECT_NEAR(ratio("allgather:" + options, ppn), 1, 0.02) << options;
}

TEST_F(FitScope, SetHoldsARuleAndACost) {
  use_a_switch_to_ring();
  fit("--set 'mpi.rules.allgather=[bruck]' --set nic.latency=123ns");
  EXPECT_EQ(lacks(fitted(), {"mpi.rules.allgather: !given [bruck]\n", "nic.latency: !given 123ns\n"}), "");
}

}  // namespace
}  // namespace fabrisim
