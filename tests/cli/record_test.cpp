#include <fmt/format.h>
#include <gtest/gtest.h>

#include <set>
#include <sstream>

#include "mpi_replay/formats/formats.hpp"
#include "mpi_replay/trace/mpi_function.hpp"
#include "sim/text.hpp"
#include "support/mpi_libraries.hpp"
#include "support/shell.hpp"

namespace fabrisim {
namespace {

std::string recorder_of(const std::string& family) {
  return std::filesystem::path(FABRISIM_PROGRAM).parent_path().parent_path() / "lib" /
         (family == "mpich" ? "libfabrisim-record-mpich.so" : "libfabrisim-record-ompi-c.so");
}

class Record : public testing::TestWithParam<RealMpi> {
 protected:
  void SetUp() override {
    if (!GetParam().is_installed()) GTEST_SKIP() << "tools/dev libraries installs it";
  }

  void compile(const std::string& file) {
    const Outcome outcome =
        shell(folder, fmt::format("{} -g -w -fopenmp '{}/tests/cli/programs/{}' -o app",
                                  file.ends_with(".c") ? GetParam().compiler() : GetParam().fortran_compiler(),
                                  FABRISIM_SOURCE, file));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  static std::string launcher() { return GetParam().launcher(); }
  Outcome run(const std::string& command) {
    return shell(folder, fmt::format("export {}; {}", GetParam().environment(), command));
  }
  Outcome record(const std::string& arguments = "", const std::string& options = "") {
    return run(fmt::format("fabrisim record {} -o trace -- {} -n 2 ./app {}", options, launcher(), arguments));
  }

  /// Null if the library lacks the case's calls.
  std::unique_ptr<Workload> trace_of(const std::string& file, const std::string& which,
                                     const std::string& options = "") {
    compile(file);
    std::filesystem::remove_all(folder.path("trace"));
    const Outcome outcome = record(which, options);
    if (outcome.status == 77) return nullptr;
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    const Outcome printed = shell(folder, "otf2-print --silent --warnings-as-errors trace/traces.otf2");
    EXPECT_EQ(printed.status, 0) << printed.out << printed.err;
    return load_workload(folder.path("trace"));
  }

  static Result replay(const Workload& trace) {
    Result result = run_on(plain_system(one_switch), trace);
    EXPECT_EQ(result.unreceived.count.messages, 0);
    EXPECT_EQ(trace.info().disagreement, "");
    return result;
  }

  /// The function of each of a rank's operations of one kind.
  static std::string calls_with(OpKind kind, const Workload& trace, RankId rank) {
    std::vector<std::string> names;
    for (const Operation& operation : operations_of(trace, rank)) {
      if (operation.kind == kind) names.push_back(trace.info().call_names[operation.call].substr(4));
    }
    return join(names, " ");
  }

  static double compute_s(const Workload& trace) {
    return (trace.info().recorded.total_s - trace.info().recorded.in_mpi_s) / trace.info().ranks;
  }

  Folder folder;
};

using Counts = std::map<std::string, std::int64_t>;

TEST_P(Record, ACallsSiteIsItsLineAlsoThroughFortransBinding) {
  for (const auto& [file, which] : {std::pair("swap.f90", ""), std::pair("everything.c", "")}) {
    const auto trace = trace_of(file, which);
    const std::string source = read_bytes(fmt::format("{}/tests/cli/programs/{}", FABRISIM_SOURCE, file));
    int sends = 0;
    for (const Operation& operation : operations_of(*trace, 0)) {
      if (operation.kind != OpKind::send || operation.internal || sends++ > 0) continue;
      const std::string& site = trace->info().sites[operation.site];
      ASSERT_EQ(lacks(site, {std::string(file) + ":"}), "");
      std::istringstream lines(source);
      std::string line;
      for (auto left = to_integer(site.substr(site.rfind(':') + 1)).value(); left > 0; --left)
        std::getline(lines, line);
      EXPECT_EQ(lacks(lower(line), {lower(trace->info().call_names[operation.call])}), "");
    }
    EXPECT_GT(sends, 0);
  }
}

TEST_P(Record, EveryFunctionOfTheLibraryIsWrappedOrKnownToBeLocal) {
  const auto functions = [&](const std::string& file) {
    const std::string out = shell(folder, "nm -D --defined-only " + file +
                                              R"( | sed -n 's/.* [TW] \(MPIX\?_[A-Za-z0-9_]*[a-z][a-z0-9_]*\)$/\1/p')")
                                .out;
    const auto names = split(out, "\n");
    return std::set<std::string>(names.begin(), names.end());
  };
  const auto wrapped = functions("'" + recorder_of(GetParam().family) + "'");
  const auto exported = functions(GetParam().library_file());
  EXPECT_GT(exported.size(), 400);
  std::vector<std::string> lost;
  for (const std::string& name : exported) {
    if (name.empty() || wrapped.contains(name) || name == "MPI_Abort") continue;
    const FunctionKind kind = mpi_function(name)->kind;
    if (kind != FunctionKind::local && kind != FunctionKind::work) lost.push_back(name);
  }
  EXPECT_EQ(join(lost), "");
}

TEST_P(Record, PersistentCollectivesRunAtEachStartInAnyOrder) {
  const auto trace = trace_of("modern.c", "persistent");
  EXPECT_EQ(trace->info().collectives, (Counts{{"allreduce_init", 6}, {"alltoallv_init", 6}, {"bcast_init", 6}}));
  EXPECT_EQ(collectives_of(*trace, 1).at(2).sizes, (std::vector{Bytes(11), Bytes(12)}));
  EXPECT_EQ(join(std::vector(6, std::string("Startall")), " "), calls_with(OpKind::send, *trace, 0));
  EXPECT_EQ(replay(*trace).p2p.messages, 0) << "a neighbourhood's messages are not the program's own";
}

TEST_P(Record, EachPartitionLeavesWhenItIsReady) {
  const auto trace = trace_of("modern.c", "partitioned");
  if (!trace) GTEST_SKIP() << "it lacks MPI 4";
  EXPECT_EQ(replay(*trace).p2p.bytes, Bytes(8010));
  const auto twice = [](const std::string& round) { return round + " " + round; };
  EXPECT_EQ(calls_with(OpKind::send, *trace, 0), twice("Pready Send Pready_range Pready_range Pready_list"));
  EXPECT_EQ(calls_with(OpKind::wait, *trace, 1), twice("Parrived Parrived Wait Wait"));
}

TEST_P(Record, AnIsendrecvIsASendAndAReceive) {
  const auto trace = trace_of("modern.c", "exchange");
  if (!trace) GTEST_SKIP() << "it lacks MPI 4";
  EXPECT_EQ(replay(*trace).p2p.bytes, Bytes(640));
}

TEST_P(Record, SessionsNeedNoMpiInit) {
  if (GetParam().name == "mpich_4_0") GTEST_SKIP() << "it cannot end one session before another";
  const auto trace = trace_of("modern.c", "sessions");
  if (!trace) GTEST_SKIP() << "it lacks MPI 4";
  EXPECT_EQ(replay(*trace).p2p.bytes, Bytes(128));
}

TEST_P(Record, LargeCountsAreReadAsSuch) {
  const auto trace = trace_of("modern.c", "large");
  if (!trace) GTEST_SKIP() << "it lacks large counts";
  const Result result = replay(*trace);
  EXPECT_EQ(result.p2p.bytes, Bytes(2000));
  EXPECT_EQ(result.messages.by_protocol.back(), 2);
  EXPECT_EQ(collectives_of(*trace, 1).at(0).sizes, (std::vector{Bytes(31), Bytes(32)}));
}

TEST_P(Record, StatusesOfSeveralRequestsAreAWait) {
  const auto trace = trace_of("modern.c", "statuses");
  if (!trace) GTEST_SKIP() << "it lacks MPI 4.1";
  EXPECT_EQ(calls_with(OpKind::wait, *trace, 0), "Request_get_status_all Request_get_status_all");
}

TEST_P(Record, FortranHasMpi4Too) {
  if (GetParam().name == "openmpi_4") GTEST_SKIP() << "it lacks MPI 4";
  const auto trace = trace_of("modern.f90", "");
  EXPECT_EQ(replay(*trace).p2p.bytes, Bytes(160));
  EXPECT_EQ(trace->info().collectives, (Counts{{"allreduce_init", 4}}));
}

TEST_P(Record, ALibraryThatPythonLoadsLaterIsFound) {
  const std::filesystem::path python = GetParam().prefix / "bin/python";
  if (GetParam().prefix.empty() || !exists(python)) GTEST_SKIP() << "it has no mpi4py";
  folder.write("swap.py",
               "from mpi4py import MPI\nworld = MPI.COMM_WORLD\n"
               "world.Sendrecv_replace(bytearray(99), 1 - world.rank)\nassert MPI.Get_version() > (4, 0)\n");
  const Outcome outcome =
      run(fmt::format("fabrisim record -o trace -- {} -n 2 '{}' swap.py", launcher(), python.string()));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(replay(*load_workload(folder.path("trace"))).p2p.bytes, Bytes(198));
}

TEST_P(Record, LayoutsOperatorsAndWhatAProbeFoundAreKept) {
  const auto trace = trace_of("unusual.c", "layouts");
  EXPECT_TRUE(trace->info().records_operators && trace->info().records_datatypes);
  for (const RankId rank : {0U, 1U}) {
    for (const Operation& call : operations_of(*trace, rank)) {
      if (call.kind != OpKind::send && call.kind != OpKind::receive) continue;
      EXPECT_EQ(!call.buffer.contiguous, call.kind == OpKind::send ? call.tag % 2 == 1 : call.tag == 5) << call.tag;
    }
    const std::vector<CollectiveCall> calls = collectives_of(*trace, rank);
    EXPECT_EQ(calls.at(0).element, Bytes(rank == 0 ? 128 : 8));
    EXPECT_TRUE(calls.at(0).buffer.contiguous);
    EXPECT_EQ(calls.at(1).buffer.contiguous, rank == 1) << "only the root's receive type counts";
    EXPECT_FALSE(calls.at(2).commutes);
  }
  const std::vector<Operation> calls = operations_of(*trace, 1);
  const Operation& probe = calls.at(calls.size() - 2);
  EXPECT_EQ(std::tuple(probe.kind, probe.peer, probe.tag), std::tuple(OpKind::probe, 0U, 5));
  replay(*trace);
}

TEST_P(Record, ASignalTakesEffectOnAnyCommunicatorOfAllRanks) {
  trace_of("unusual.c", "signals");
  // From after the fourth allreduce, the first that both enter later, to after the ninth.
  EXPECT_EQ(read_trace(folder.path("trace"), "marked")->info().collectives,
            (Counts{{"barrier", 10}, {"iallreduce", 10}}));
}

TEST_P(Record, ConstructorsAndEpochsThatOverlapInTwoThreadsReplay) {
  const auto trace = trace_of("threads.c", "overlap");
  EXPECT_EQ(trace->info().collectives, (Counts{{"bcast", 16}}));
  EXPECT_EQ(replay(*trace).messages.by_protocol.back(), 1);
}

TEST_P(Record, ThreadsThatCallNoMpiCountAsIfEachHadACore) {
  // 30 ms alone, in each of four threads, and alone again.
  EXPECT_NEAR(compute_s(*trace_of("threads.c", "fork", "--clock cpu")), 0.09, 0.02);
  EXPECT_NEAR(compute_s(*trace_of("threads.c", "turns", "--clock cpu")), 0.12, 0.02);
  EXPECT_GT(compute_s(*trace_of("threads.c", "funnel", "--clock cpu")), 0.025 / 2);
  for (const char* const clock : {"--clock cpu", "--clock wall"})
    EXPECT_GT(compute_s(*trace_of("threads.c", "poll", clock)), 0.025) << clock;
}

TEST_P(Record, MoreThreadsThanCoresAreNoticed) {
  compile("threads.c");
  const auto warning = [&](const std::string& name, const std::string& options) {
    return run(fmt::format(
                   "fabrisim record {} -o {} -- taskset -c $(taskset -cp $$ | grep -o '[0-9]*$') {} -n 1 ./app {}",
                   options, name + options.substr(8), launcher(), name))
        .err;
  };
  EXPECT_EQ(lacks(warning("fork", "--clock wall"), {"more threads", "--clock cpu"}), "");
  EXPECT_EQ(lacks(join(load_workload(folder.path("forkwall"))->info().approximations), {"threads than cores"}), "");
  EXPECT_EQ(warning("fork", "--clock cpu").find("more threads"), std::string::npos);
  EXPECT_EQ(warning("nothing", "--clock wall").find("more threads"), std::string::npos);
}

TEST_P(Record, EveryProgramOfAJobGetsTheRecorderOnOtherHostsToo) {
  compile("unusual.c");
  const std::string program = R"(-n 1 sh -c 'tr "\0" " " </proc/$PPID/cmdline >words; exec ./app many')";
  const bool open_mpi = GetParam().family == "openmpi";
  const Outcome outcome = run(
      fmt::format("fabrisim record -o trace -- {0} {1} {2} : {2}", launcher(), open_mpi ? "" : "-genvnone", program));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(load_workload(folder.path("trace"))->info().p2p.messages, 2000);
  if (!open_mpi) return;
  // On this host, ranks would inherit the variables anyway.
  const std::string words = read_file(folder.path("words"));
  EXPECT_EQ(lacks(words.substr(0, words.find(" : ")), {"-x LD_PRELOAD", "-x FABRISIM_RECORD"}), "");
  EXPECT_EQ(lacks(words.substr(words.find(" : ")), {"-x LD_PRELOAD", "-x FABRISIM_RECORD"}), "");
  const Outcome listed =
      run("OMPI_MCA_mca_base_env_list=HOME fabrisim record -o listed -- " + launcher() + " -n 2 ./app many");
  EXPECT_EQ(listed.status, 0) << listed.err;
}

TEST_P(Record, JournalsOutliveAFailedWriteOrAKillAndBecomeTheTrace) {
  compile("unusual.c");
  const auto record_in = [&](const std::string& name, const std::string& before, const std::string& after) {
    return run(fmt::format(
        R"({} fabrisim record -o {} --recorder '{}' -- sh -c 'ulimit -S -f unlimited; "$@"; {}' job {} -n 2 ./app many)",
        before, name, recorder_of(GetParam().family), after, launcher()));
  };
  const Outcome full = record_in("full", "ulimit -S -f 20;", "");
  EXPECT_EQ(full.status, 1);
  EXPECT_EQ(lacks(full.err, {"journals are kept", "fabrisim inspect full"}), "");
  EXPECT_EQ(run("ulimit -S -f 20; fabrisim inspect full").status, 1);
  EXPECT_NE(record_in("killed", "", "kill -9 $PPID").status, 0);
  for (const char* const name : {"full", "killed"}) {
    EXPECT_TRUE(std::filesystem::exists(folder.path(name) + "/unfinished/1"));
    EXPECT_EQ(load_workload(folder.path(name))->info().p2p.messages, 2000);
    EXPECT_EQ(run(fmt::format("ls -A {}", name)).out, "traces\ntraces.def\ntraces.otf2\n");
  }
  EXPECT_EQ(record_in("cut", "", "truncate -s -40 cut/unfinished/1").status, 1);
}

TEST_P(Record, ARankHoldsWhatItCannotWriteYet) {
  compile("unusual.c");
  const Outcome never = run("fabrisim record -o never -- " + launcher() + " -n 1 ./app long for-good");
  EXPECT_EQ(never.status, 1);
  EXPECT_EQ(lacks(never.err, {"cannot write", "cut short"}), "");
  // Here the journal comes out whole, and then the trace fails in the middle of a long file.
  const Outcome later = run(fmt::format(
      R"(ulimit -S -f 2000; fabrisim record -o later --recorder '{}' -- sh -c 'ulimit -S -f unlimited; "$@"' job {} -n 1 ./app long)",
      recorder_of(GetParam().family), launcher()));
  EXPECT_EQ(later.status, 1) << later.err;
  EXPECT_EQ(load_workload(folder.path("later"))->info().calls.at("MPI_Barrier"), 200'000);
}

TEST_P(Record, AProgramReplaysWithTheMessagesThatItCountedItself) {
  compile("everything.c");
  const Outcome outcome = record();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Outcome printed = shell(folder, "otf2-print --silent --warnings-as-errors trace/traces.otf2");
  EXPECT_EQ(printed.status, 0) << printed.out << printed.err;
  const auto trace = load_workload(folder.path("trace"));
  const Result result = run_on(plain_system(one_switch), *trace);
  EXPECT_EQ(lacks(outcome.out, {fmt::format("sent {} {}\n", result.p2p.messages, result.p2p.bytes.count())}), "");
  EXPECT_EQ(result.unreceived.count.messages, 0);
  EXPECT_EQ(result.messages.by_protocol.back(), 2 * 3);
  EXPECT_LT(trace->info().calls.at("MPI_Iprobe"), 500) << "of 2,000";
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
  compile("unusual.c");
  ASSERT_EQ(record("threads").status, 0);
  const auto trace = load_workload(folder.path("trace"));
  EXPECT_TRUE(trace->info().has_threads);
  EXPECT_EQ(trace->info().calls.at("MPI_Ssend"), 100);
  EXPECT_EQ(trace->info().collectives.at("barrier"), 10);
  EXPECT_EQ(run_on(plain_system(one_switch), *trace).p2p.bytes, mebibytes(100));
}

TEST_P(Record, OnlyTheProgramsOwnTimeIsComputeAndPollsKeepTheirPace) {
  for (const char* const clock : {"--clock cpu", "--clock wall"}) {
    // The program's clocks tick at each reading, which stands for the recorder's cost.
    const auto trace = trace_of("unusual.c", "ticks", clock);
    EXPECT_NEAR(compute_s(*trace), 500e-6 + 100 * 50e-6 + 100 * 1000e-6, 1e-7) << clock;
    EXPECT_NEAR(trace->info().recorded.in_mpi_s, 0, 1e-7) << clock;
    EXPECT_EQ(trace->info().calls.at("MPI_Iprobe"), 2 * 4) << "two paces, each folded to two calls";
    std::vector<Time> intervals;
    const auto stream = trace->open();
    for (Operation call; stream->next(0, call);) {
      if (call.polls > 1) intervals.push_back(call.compute / call.polls);
    }
    EXPECT_EQ(intervals, (std::vector{microseconds(50), microseconds(1000)})) << clock;
  }
}

TEST_P(Record, AStatusThatShowsCompletionIsAWait) {
  compile("unusual.c");
  ASSERT_EQ(record("status").status, 0);
  std::vector<OpKind> kinds;
  for (const Operation& call : operations_of(*load_workload(folder.path("trace")), 1)) {
    if (call.kind >= OpKind::send) kinds.push_back(call.kind);
  }
  EXPECT_EQ(kinds, (std::vector{OpKind::receive, OpKind::wait, OpKind::send}));
}

TEST_P(Record, AWindowsCallsSendOnlyWhatTheyNeedAndTheirGapsAreNamed) {
  compile("unusual.c");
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
  compile("unusual.c");
  ASSERT_EQ(record("file").status, 0);
  const std::vector<Operation> kept = operations_of(*read_trace(folder.path("trace"), "marked"), 0);
  EXPECT_EQ(std::count_if(kept.begin(), kept.end(), [](auto& call) { return call.kind == OpKind::recorded; }), 2);
}

TEST_P(Record, WhatCannotBeRecordedIsReported) {
  compile("unusual.c");
  ASSERT_EQ(shell(folder, "gcc -shared -x c /dev/null -o libnccl.so.2").status, 0);
  ASSERT_EQ(record("./libnccl.so.2").status, 0);
  const auto trace = load_workload(folder.path("trace"));
  const std::string error = error_of([&] { run_on(plain_system(one_switch), *trace); });
  EXPECT_EQ(lacks(error, {"NCCL"}), "");
}

TEST_P(Record, FortranIsRecordedOnce) {
  compile("swap.f90");
  const Outcome outcome = record();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(run_on(plain_system(one_switch), folder.path("trace")).p2p.bytes, Bytes(320));
}

TEST_P(Record, ACrashPassesOnItsStatusAndLeavesAWord) {
  compile("everything.c");
  const Outcome outcome = record("crash");
  EXPECT_NE(outcome.status, 0);
  EXPECT_EQ(lacks(outcome.err, {"cut short"}), "");
  EXPECT_EQ(lacks(error_of([&] { load_workload(folder.path("trace")); }), {"cut short"}), "");
}

TEST_P(Record, TheOtherLibrarysRecorderStopsWithAWord) {
  compile("everything.c");
  const std::string other = recorder_of(GetParam().family == "mpich" ? "openmpi" : "mpich");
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
  EXPECT_FALSE(stored->info().records_operators || stored->info().records_datatypes);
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

INSTANTIATE_TEST_SUITE_P(Libraries, Record, testing::ValuesIn(real_libraries()),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace fabrisim
