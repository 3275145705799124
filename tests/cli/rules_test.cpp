#include "tools/studies/rules/rules.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "support/shell.hpp"

namespace fabrisim {
namespace {

std::string output_of(const std::map<std::string, double>& times_us) {
  std::string text = "START mpiBench v1.5\n0 : a\n1 : b\n";
  for (const auto& [operation, time] : times_us) {
    text += fmt::format(
        "{0:<20}\tBytes:\t{1:8}\tIters:\t10\tAvg:\t{2:.4f}\tMin:\t{2:.4f}\tMax:\t{2:.4f}\tComm: MPI_COMM_WORLD\tRanks: "
        "2\r\n",
        operation, operation == "Barrier" ? 0 : 8, time);
  }
  return text + "END mpiBench\n";
}

std::map<std::string, double> sound() {
  return {{"Barrier", 1}, {"Bcast", 3},  {"Reduce", 3},  {"Allreduce", 4}, {"Scan", 4.1},
          {"Exscan", 4},  {"Gather", 5}, {"Scatter", 5}, {"Allgather", 6}, {"Alltoall", 7}};
}

TEST(Rules, AllTwelveAreCheckedAndOnlyBrokenOnesReported) {
  const Folder folder;
  auto times = sound();
  const Verdict clean = check_timings(
      read_mpibench(folder.write("a", output_of(times)), [](const std::string& text) { FAIL() << text; }));
  EXPECT_EQ(clean.comparisons, 12);
  EXPECT_TRUE(clean.violations.empty());
  times["Allgather"] = 8;
  const Verdict broken = check_timings(
      read_mpibench(folder.write("a", output_of(times)), [](const std::string& text) { FAIL() << text; }));
  ASSERT_EQ(broken.violations.size(), 2);
  EXPECT_EQ(broken.violations[0].rule, "Allgather < Alltoall");
  EXPECT_EQ(broken.violations[1].rule, "Allgather < Gather + Bcast");
}

TEST(Rules, ASecondOutputShowsRegressions) {
  const Folder folder;
  auto times = sound();
  folder.write("old", output_of(times));
  times["Alltoall"] = 9;
  folder.write("new", output_of(times));
  EXPECT_EQ(lacks(shell(folder, "fabrisim rules old new").out,
                  {"Slower in the second file\n", "Alltoall", "Faster in the second file: none"}),
            "");
  folder.write("cut", output_of(times).substr(0, 90));
  EXPECT_EQ(lacks(shell(folder, "fabrisim rules cut").err, {"cut:4", "cut short"}), "");
}

}  // namespace
}  // namespace fabrisim
