#include <fmt/format.h>
#include <gtest/gtest.h>

#include "mpi_replay/formats/formats.hpp"
#include "sim/text.hpp"
#include "support/shell.hpp"

namespace fabrisim {
namespace {

class Record : public testing::TestWithParam<std::string> {
 protected:
  void compile(const std::string& compiler, const std::string& file) {
    const Outcome outcome = shell(
        folder, fmt::format("{}.{} -w '{}/tests/cli/programs/{}' -o app", compiler, GetParam(), FABRISIM_SOURCE, file));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  Outcome record(const std::string& arguments = "", const std::string& options = "") {
    return shell(folder, fmt::format("{} fabrisim record {} -o trace -- mpirun.{} -n 2 ./app {}", open_mpi_anywhere,
                                     options, GetParam(), arguments));
  }

  Folder folder;
};

TEST_P(Record, AProgramReplaysWithTheMessagesThatItCountedItself) {
  compile("mpicc", "everything.c");
  const Outcome outcome = record();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Outcome printed = shell(folder, "otf2-print --silent --warnings-as-errors trace/traces.otf2");
  EXPECT_EQ(printed.status, 0) << printed.out << printed.err;
  const auto trace = load_workload(folder.path("trace"));
  const Result result = run_on(plain_system(one_switch), *trace);
  EXPECT_EQ(lacks(outcome.out, {fmt::format("sent {} {}\n", result.p2p.messages, result.p2p.bytes.count())}), "");
  EXPECT_EQ(result.unreceived.count.messages, 0);
  EXPECT_EQ(result.messages.by_protocol.back(), 2 * 3);
  EXPECT_EQ(trace->info().calls.at("MPI_Iprobe"), 2 * 2);
  std::map<Collective, CollectiveCall> first;
  for (const CollectiveCall& call : collectives_of(*trace, 1)) first.emplace(call.kind, call);
  EXPECT_EQ(first[Collective::alltoallv].sizes, (std::vector{Bytes(101), Bytes(102)}));
  EXPECT_EQ(first[Collective::gatherv].sizes, (std::vector{Bytes(10), Bytes(11)}));
  EXPECT_EQ(first[Collective::scan].element, Bytes(2));
  EXPECT_TRUE(first[Collective::scan].user_operator);
  EXPECT_FALSE(first[Collective::allreduce].user_operator);
  const auto marked = read_trace(folder.path("trace"), "marked");
  EXPECT_EQ(run_on(plain_system(one_switch), *marked).p2p.bytes, result.p2p.bytes - Bytes(120000));
  EXPECT_EQ(marked->info().collectives, (std::map<std::string, std::int64_t>{{"allreduce", 2}}));
  EXPECT_EQ(lacks(shell(folder, "fabrisim run trace --on example-torus --region marked --json").out,
                  {fmt::format("\"bytes\": {}", result.p2p.bytes.count() - 120000)}),
            "");
  EXPECT_EQ(lacks(record().err, {"never overwritten"}), "");
}

TEST_P(Record, BlockingCallsThatOverlapInTwoThreadsReplay) {
  compile("mpicc", "unusual.c");
  ASSERT_EQ(record("threads").status, 0);
  const auto trace = load_workload(folder.path("trace"));
  EXPECT_TRUE(trace->info().has_threads);
  EXPECT_EQ(trace->info().calls.at("MPI_Ssend"), 100);
  EXPECT_EQ(trace->info().collectives.at("barrier"), 10);
  EXPECT_EQ(run_on(plain_system(one_switch), *trace).p2p.bytes, mebibytes(100));
}

TEST_P(Record, ALoopThatOnlyPollsIsWaitingAndNotComputing) {
  compile("mpicc", "unusual.c");
  ASSERT_EQ(record("spin", "--clock cpu").status, 0);
  const auto trace = read_trace(folder.path("trace"), "marked");
  // The program's clock ticks at each reading: on entry, after the poll, and on leaving. Only the last gap is its own.
  EXPECT_NEAR(trace->info().recorded.in_mpi_s / trace->info().recorded.total_s, 2.0 / 3, 0.001);
  EXPECT_EQ(trace->info().calls.at("MPI_Iprobe"), 2 * 2) << "the polls are folded, so the recording stays small";
}

TEST_P(Record, AStatusThatShowsCompletionIsAWait) {
  compile("mpicc", "unusual.c");
  ASSERT_EQ(record("status").status, 0);
  std::vector<OpKind> kinds;
  for (const Operation& call : operations_of(*load_workload(folder.path("trace")), 1)) {
    if (call.kind >= OpKind::send) kinds.push_back(call.kind);
  }
  EXPECT_EQ(kinds, (std::vector{OpKind::receive, OpKind::wait, OpKind::send}));
}

TEST_P(Record, AWindowsCallsSendOnlyWhatTheyNeedAndTheirGapsAreNamed) {
  compile("mpicc", "unusual.c");
  ASSERT_EQ(record("window").status, 0);
  const auto trace = load_workload(folder.path("trace"));
  std::set<RmaCall> calls;
  for (const Operation& call : operations_of(*trace, 0)) {
    if (call.kind == OpKind::one_sided) calls.insert(call.rma);
  }
  EXPECT_EQ(calls, (std::set{RmaCall::get, RmaCall::flush}));
  EXPECT_EQ(trace->info().calls.at("MPI_Win_sync"), 2);
  const auto notes = [&](const std::string& cores) {
    return join(run_on(plain_system(one_switch, {"node.cores=" + cores}), *trace).approximations);
  };
  EXPECT_EQ(lacks(notes("1"), {"MPI_Win_sync", "MPI_Comm_split_type"}), "");
  EXPECT_EQ(notes("2").find("MPI_Comm_split_type"), std::string::npos);
}

TEST_P(Record, AWaitForAFileKeepsItsTime) {
  compile("mpicc", "unusual.c");
  ASSERT_EQ(record("file").status, 0);
  const std::vector<Operation> kept = operations_of(*read_trace(folder.path("trace"), "marked"), 0);
  EXPECT_EQ(std::count_if(kept.begin(), kept.end(), [](auto& call) { return call.kind == OpKind::recorded; }), 2);
}

TEST_P(Record, WhatCannotBeRecordedIsReported) {
  compile("mpicc", "unusual.c");
  ASSERT_EQ(shell(folder, "gcc -shared -x c /dev/null -o libnccl.so.2").status, 0);
  ASSERT_EQ(record("./libnccl.so.2").status, 0);
  const auto trace = load_workload(folder.path("trace"));
  const std::string error = error_of([&] { run_on(plain_system(one_switch), *trace); });
  EXPECT_EQ(lacks(error, {"NCCL", GetParam() == "mpich" ? "MPI_Bcast" : ""}), "");
}

TEST_P(Record, FortranIsRecordedOnce) {
  compile("mpif90", "swap.f90");
  const Outcome outcome = record();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(run_on(plain_system(one_switch), folder.path("trace")).p2p.bytes, Bytes(320));
}

TEST_P(Record, ACrashPassesOnItsStatusAndLeavesAWord) {
  compile("mpicc", "everything.c");
  const Outcome outcome = record("crash");
  EXPECT_NE(outcome.status, 0);
  EXPECT_EQ(lacks(outcome.err, {"cut short"}), "");
  EXPECT_EQ(lacks(error_of([&] { load_workload(folder.path("trace")); }), {"cut short"}), "");
}

TEST_P(Record, TheOtherLibrarysRecorderStopsWithAWord) {
  compile("mpicc", "everything.c");
  const std::filesystem::path recorders = std::filesystem::path(FABRISIM_PROGRAM).parent_path().parent_path() / "lib";
  const std::string other =
      recorders / (GetParam() == "mpich" ? "libfabrisim-record-ompi-c.so" : "libfabrisim-record-mpich.so");
  EXPECT_EQ(lacks(shell(folder, "fabrisim record -o trace --recorder " + other + " -- ./app").err, {"for another MPI"}),
            "");
}

TEST(RealPrograms, LammpsSendsWhatTheStoredRecordingOfFormat1Holds) {
  const Folder folder;
  ASSERT_EQ(shell(folder, fmt::format("{} fabrisim record --clock cpu -o melt -- mpirun.openmpi -n 4 {}",
                                      open_mpi_anywhere, lammps_melt))
                .status,
            0);
  const auto fresh = load_workload(folder.path("melt"));
  const auto stored = load_workload(FABRISIM_SOURCE "/configs/traces/lammps-melt-4");
  ASSERT_EQ(fresh->info().approximations.size(), 1);
  EXPECT_EQ(lacks(fresh->info().approximations[0], {"CPU times"}), "");
  EXPECT_EQ(fresh->info().calls, stored->info().calls);
  EXPECT_NEAR(run_on(plain_system(one_switch), *stored).p2p.bytes.real() / fresh->info().p2p.bytes.real(), 1, 0.001);
}

TEST(RealPrograms, HpccReplaysWhole) {
  const Folder folder;
  ASSERT_EQ(
      shell(folder,
            "sed 's/^2 *Ps/1 Ps/; s/^1000 *Ns/300 Ns/' /usr/share/doc/hpcc/examples/_hpccinf.txt > hpccinf.txt; " +
                std::string(open_mpi_anywhere) + "fabrisim record -o hpcc -- mpirun.openmpi -n 2 hpcc")
          .status,
      0);
  const Result result = run_on(plain_system(one_switch), folder.path("hpcc"));
  EXPECT_GT(result.p2p.messages, 1000);
  EXPECT_EQ(result.unreceived.count.messages, 0);
}

INSTANTIATE_TEST_SUITE_P(Libraries, Record, testing::Values("openmpi", "mpich"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace fabrisim
