#include "cli/commands.hpp"
#include "protocols/tuning/tuning_file.hpp"
#include "sim/text.hpp"
#include "support/mpi_libraries.hpp"

namespace fabrisim {
namespace {

/// Our tuning files, and our tables, against the libraries themselves.
class RealCollectives : public CommandTest, public testing::WithParamInterface<RealMpi> {
 protected:
  void SetUp() override {
    if (!GetParam().is_installed()) GTEST_SKIP() << "run tools/dev libraries";
    output_of(
        fmt::format("{} -w -O1 '{}/tests/cli/programs/collectives.c' -o app", GetParam().compiler(), FABRISIM_SOURCE));
    folder.write("job.sh", "");
  }

  static bool is_mpich() { return GetParam().family == "mpich"; }
  static TuningFormat format() { return is_mpich() ? mpich_tuning() : open_mpi_tuning(); }

  /// Writes `job.sh` with the lines that `tune collectives` prints for the file `rules`.
  void write_job_script(const std::string& more = "") {
    const Json advice =
        json(fmt::format("tune collectives --on small.yaml --ppn 1 --nodes 2 --sizes 8 --mpi {} --emit {} -o rules",
                         format().profile, format().name));
    folder.write("job.sh", join(advice["lines"].get<std::vector<std::string>>(), "\n") + "\n" + more + "\n");
  }

  std::string launch(std::uint32_t ranks, const std::string& arguments, const std::string& variables = "") {
    return output_of(fmt::format(". ./job.sh && {} {} timeout 240 {} -n {} ./app {}", GetParam().environment(),
                                 variables, GetParam().launcher(), ranks, arguments));
  }

  /// The algorithms take turns over the program's rank counts and sizes. Returns its verdict.
  std::string check_algorithms(bool with_promises, const std::string& style) {
    // MPICH's ranks spin while they wait, so more of them than cores are slow.
    const std::uint32_t most_ranks = is_mpich() ? 4 : 7;
    std::map<Collective, std::vector<std::string>> names;
    for (const RealAlgorithm& algorithm : format().algorithms) {
      if (with_promises || algorithm.needs == Promise::none) names[algorithm.kind].emplace_back(algorithm.ours);
    }
    Winners winners;
    for (const auto& [kind, own] : names) {
      const bool has_steps = format().may_step_with_size(kind) && kind != Collective::barrier;
      for (std::uint32_t ranks = 2; ranks <= most_ranks && (own.size() > 1 || !is_mpich()); ++ranks) {
        for (std::uint32_t step = 0; step < (has_steps ? 12U : 1U); ++step)
          winners[kind][ranks][Bytes(step == 0 ? 0 : 4 << step)] = own[(ranks + step) % own.size()];
      }
    }
    folder.write("rules", format().write(winners, Bytes(256)));
    return launch(most_ranks, style);
  }
};

TEST_P(RealCollectives, TheLibraryUsesTheChosenBroadcastOnlyWhereItWasTuned) {
  write_job_script();
  const auto travel = [&](std::uint32_t tuned_ranks, const std::string& arguments) {
    folder.write(
        "rules",
        format().write({{Collective::bcast, {{tuned_ranks, {{Bytes(4096), "scatter-ring"}, {Bytes(4097), ""}}}}}}, {}));
    return launch(4, "watch " + arguments);
  };
  // A tree's signal ends the wait at once, so its long bound costs nothing.
  EXPECT_EQ(travel(4, "4096 0.5"), "scatter\n");
  EXPECT_EQ(travel(4, "1024 60"), "tree\n");
  EXPECT_EQ(travel(4, "4097 60"), "tree\n");
  EXPECT_EQ(travel(3, "4096 60"), "tree\n");
  EXPECT_EQ(travel(5, "4096 60"), "tree\n");
}

TEST_P(RealCollectives, WhatIsWrittenByDefaultIsRightForAnAwkwardProgram) {
  // On one host, MPICH's device would keep most calls from the file.
  write_job_script("export MPIR_CVAR_DEVICE_COLLECTIVES=none");
  EXPECT_EQ(check_algorithms(false, "awkward"), "all is right\n");
}

TEST_P(RealCollectives, WhatATraceUnlocksIsRightForAPlainProgram) {
  // MPICH then takes the ranks for two nodes.
  write_job_script("export MPIR_CVAR_NUM_CLIQUES=2");
  EXPECT_EQ(check_algorithms(true, "plain"), "all is right\n");
}

TEST_P(RealCollectives, OurTablesSendWhatOpenMpiCountsItself) {
  if (is_mpich()) GTEST_SKIP() << "MPICH does not count its messages";
  folder.write("job.sh",
               "export OMPI_MCA_pml_monitoring_enable=2 OMPI_MCA_pml_monitoring_enable_output=3\n"
               "export OMPI_MCA_pml_monitoring_filename=counts\n");
  const System system = plain_system(one_switch, {"mpi.library=openmpi4-ucx"});
  for (const std::uint32_t ranks : {3U, 4U, 6U, 8U}) {
    std::string calls = "call";
    std::int64_t messages = 0;
    for (const char* const kind : {"barrier", "bcast", "reduce", "allreduce", "scan", "gather", "scatter", "allgather",
                                   "alltoall", "reduce_scatter", "reduce_scatter_block"}) {
      // To fold these onto a power of two of ranks, Open MPI swaps halves where we send the whole.
      if (ranks == 6 && (kind == std::string("allreduce") || kind == std::string("reduce_scatter_block"))) continue;
      for (const int bytes : {8, 2048, 16384, 65536}) {
        calls += fmt::format(" {} {}", kind, bytes);
        const std::string size = kind == std::string("barrier") ? "" : fmt::format(",size={}", bytes);
        messages += run_on(system, fmt::format("{}:ranks={}{}", kind, ranks, size)).total_messages();
      }
    }
    launch(ranks, calls, "OMPI_MCA_pml=ob1,monitoring");
    // A rank's messages to itself are copies here.
    EXPECT_EQ(output_of("awk '/^[EI]\\t/ && $2 != $3 { sum += $6 } END { print sum }' counts.*.prof"),
              fmt::format("{}\n", messages))
        << ranks << " ranks";
  }
}

INSTANTIATE_TEST_SUITE_P(Libraries, RealCollectives, testing::ValuesIn(real_libraries()),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace fabrisim
