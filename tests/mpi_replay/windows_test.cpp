#include <gtest/gtest.h>

#include "support/dumpi_writer.hpp"
#include "support/otf2_writer.hpp"

namespace fabrisim {
namespace {

Result replay(const std::string& anchor) {
  const auto trace = load_workload(anchor);
  EXPECT_TRUE(trace->info().incomplete.empty());
  Result result = run_on(plain_system(one_switch), *trace);
  EXPECT_EQ(result.p2p.messages, 0);
  EXPECT_EQ(result.unreceived.count.messages, 0);
  return result;
}

constexpr std::int64_t megabyte = 1'000'000;

void expect_both_wait_for_a_megabyte(const Result& result) {
  EXPECT_EQ(result.messages.by_protocol.back(), 1);
  for (const RankTimes& rank : result.ranks)
    EXPECT_NEAR(rank.in_mpi().real() / plain_flight(megabyte, 1).real(), 1, 0.03);
}

TEST(Windows, DumpiEpochsHoldTheTargetUntilTheDataIsThere) {
  const Folder folder;
  const std::string create = "145 i64 i1 h1 h2 h7;";
  const std::string fence = "146 b0 h7;";
  const std::string put = "143 i1000000 h5 i1 i0 i1000000 h5 h7;";
  expect_both_wait_for_a_megabyte(
      replay(write_dumpi(folder, {create + fence + put + fence + "147 h7", create + fence + fence + "147 h7"})));
  // The window's group, then MPI_Group_incl of the other rank.
  expect_both_wait_for_a_megabyte(
      replay(write_dumpi(folder, {create + "148 h7 h5; 76 h5 i1 i[1] h6; 151 h6 b0 h7;" + put + "144 h7",
                                  create + "148 h7 h5; 76 h5 i1 i[0] h6; 150 h6 b0 h7; 152 h7 i0; 154 h7"})));
  const Result locked = replay(write_dumpi(folder, {create + "149 b2 i1 b0 h7;" + put + "153 i1 h7", create}));
  EXPECT_GT(locked.ranks[0].in_mpi(), microseconds(1000));
  EXPECT_LT(locked.ranks[1].in_mpi(), microseconds(1));
}

TEST(Windows, Otf2EpochsHoldTheTargetUntilTheDataIsThere) {
  const Folder folder;
  const auto trace = [&](const std::string& origin, const std::string& target) {
    const std::string create = "MPI_Win_allocate wincoll(21,0);";
    return write_otf2(folder, {.ranks = {create + origin, create + target}, .communicators = {{0}, {1}}, .windows = 1});
  };
  const std::string put = "MPI_Put put(0,1,1000000,5);";
  expect_both_wait_for_a_megabyte(
      replay(trace(put + "MPI_Win_fence done(0,5) wincoll(0,0)", "MPI_Win_fence wincoll(0,0)")));
  expect_both_wait_for_a_megabyte(
      replay(trace("MPI_Win_start sync(0,3);" + put + "MPI_Win_complete done(0,5) sync(0,3)",
                   "MPI_Win_post sync(0,2); MPI_Win_wait sync(0,2)")));
  const Result locked =
      replay(trace("MPI_Win_lock lock(0,1); MPI_Get get(0,1,1000000,5); MPI_Win_unlock done(0,5) unlock(0,1)", ""));
  EXPECT_GT(locked.ranks[0].in_mpi(), microseconds(1000));
  EXPECT_LT(locked.ranks[1].in_mpi(), microseconds(1));
}

TEST(Windows, ACallWithoutItsWindowIsReported) {
  const Folder folder;
  EXPECT_TRUE(load_workload(write_dumpi(folder, {"143 i1 h5 i0 i0 i1 h5 h7"}))->info().incomplete.contains("MPI_Put"));
  EXPECT_TRUE(load_workload(write_otf2(folder, {{"MPI_Put"}}))->info().incomplete.contains("MPI_Put"));
}

}  // namespace
}  // namespace fabrisim
