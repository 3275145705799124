#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include "sim/text.hpp"
#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

class SimGridTrace : public testing::Test {
 protected:
  /// Each rank's actions, separated by semicolons.
  std::unique_ptr<Workload> load(const std::vector<std::string>& ranks) {
    std::string list;
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
      std::string text;
      for (const auto action : split(ranks[rank], ";")) text += fmt::format("{} {} \r\n", rank, action);
      folder.write(fmt::format("files/{}.txt", rank), text + fmt::format("{} finalize", rank));
      list += fmt::format("stale/folder/files/{}.txt\n", rank);
    }
    folder.write("list.txt", list);
    return load_workload(folder.path());
  }
  Result run(const std::vector<std::string>& ranks) { return run_on(plain_system(one_switch), *load(ranks)); }
  std::string error_in(const std::vector<std::string>& ranks) {
    return error_of([&] { run(ranks); });
  }

  Folder folder;
};

TEST_F(SimGridTrace, CountsAreElementsOfTheDatatype) {
  EXPECT_EQ(load({"init; send 1 0 10; send 1 0 1e2 1", "init 1; send 0 0 10"})->info().p2p.bytes, Bytes(10 + 400 + 80));
}

TEST_F(SimGridTrace, ComputeIsFlopsAndSleepIsSeconds) {
  EXPECT_EQ(run({"compute 2e6; sleep 0.5; allreduce 1 1000"}).ranks[0].compute, microseconds(502'001));
}

TEST_F(SimGridTrace, OneFileMayHoldAllRanks) {
  std::string text = "# ping-pong\n";
  for (int i = 0; i < 40000; ++i) text += "0 send 1 0 8\n1 recv 0 0 8\n1 send 0 0 8\n0 recv 1 0 8\n";
  EXPECT_EQ(run_on(plain_system(one_switch), folder.write("all.txt", text)).time, plain_flight(8, 1) * 80000);
}

TEST_F(SimGridTrace, RanksMayOutnumberTheOpenFileLimit) {
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  const rlimit few{32, before.rlim_max};
  setrlimit(RLIMIT_NOFILE, &few);
  const std::string error = error_in(std::vector<std::string>(64, "barrier"));
  setrlimit(RLIMIT_NOFILE, &before);
  EXPECT_EQ(error, "");
}

TEST_F(SimGridTrace, TheLastTestIsTheWaitUnlessAWaitFollows) {
  const std::string sender = "sleep 0.001; send 1 5 0; sleep 0.001; send 1 5 0";
  const auto end_ms = [&](const std::string& receiver) {
    return to_seconds(run({sender, receiver}).ranks[1].end) * 1e3;
  };
  EXPECT_NEAR(end_ms("irecv 0 5 0; test 0 1 5; test 0 1 5; sleep 0.01; recv 0 5 0"), 11, 0.01);
  EXPECT_NEAR(end_ms("irecv 0 5 0; test 0 1 5; sleep 0.01; wait 0 1 5; recv 0 5 0"), 10, 0.01);
  EXPECT_NEAR(end_ms("irecv 0 5 0; test 0 1 5; irecv 0 5 0; wait 0 1 5; sleep 0.01"), 12, 0.01);
  EXPECT_NEAR(end_ms("irecv 0 5 0; test 0 1 5; irecv 0 5 0; wait 0 1 5; sleep 0.01; wait 0 1 5"), 11, 0.01);
  EXPECT_NEAR(end_ms("irecv 0 5 0; test 0 1 5; sleep 0.01; irecv 0 5 0; waitall 1"), 11, 0.01);
  EXPECT_NEAR(end_ms("irecv 0 5 0; test 0 1 5; sleep 0.01; irecv 0 5 0; waitall 2"), 10, 0.01);
  EXPECT_NEAR(end_ms("irecv 0 5 0; irecv 0 5 0; test 0 1 5; test 0 1 5; sleep 0.01"), 12, 0.01);
}

TEST_F(SimGridTrace, NoRankMeansAWildcardOnlyIfAMessageIsLeftForIt) {
  const Result result = run({"sendRecv 8 1 8 -333 6 6; recv -333 7 8", "sendRecv 8 -333 8 0 6 6; sleep 1; send 0 7 8"});
  EXPECT_EQ(result.p2p.messages, 2);
  EXPECT_GT(result.ranks[0].end, seconds(1));
  EXPECT_EQ(run({"recv -333 5 8; recv 1 -444 8", "send 0 5 8"}).unreceived.count.messages, 0);
  EXPECT_EQ(run({"recv -333 5 8", "send 0 7 8"}).unreceived.count.messages, 1);
}

TEST_F(SimGridTrace, VectorCollectivesKeepTheirSizes) {
  const std::string rest = "; allgatherv 1 1 2 0 0; reducescatter 3 4 0 1; scatter 2 2 1 1 1";
  const auto trace = load({"gatherv 5 0 0 1 1 1; scatterv 6 7 6 0; alltoallv 9 0 9 2 0 2 0 0" + rest,
                           "gatherv 3 5 3 1 1 1; scatterv 0 0 7 0; alltoallv 2 2 0 9 9 0 0 0" + rest});
  const auto first = collectives_of(*trace, 0);
  const auto second = collectives_of(*trace, 1);
  EXPECT_EQ(first[0].bytes, Bytes(20));
  EXPECT_EQ(second[0].block(0), Bytes(20));
  EXPECT_EQ(first[1].block(1), Bytes(7));
  EXPECT_EQ(second[1].bytes, Bytes(7));
  EXPECT_EQ(first[2].block(1), Bytes(72));
  EXPECT_EQ(first[2].block_from(1), Bytes(16));
  EXPECT_EQ(first[3].total(), Bytes(24));
  EXPECT_EQ(first[4].total(), Bytes(28));
  EXPECT_EQ(first[5].bytes, Bytes(8));
  EXPECT_EQ(run_on(plain_system(one_switch), *trace).unreceived.count.messages, 0);
}

TEST_F(SimGridTrace, WhatTheFormatLosesIsNamed) {
  EXPECT_EQ(lacks(error_in({"iallreduce 1 0 0; waitAny 2; send 1 0 1 -1", "recv 0 0 1 -1"}),
                  {"MPI_Iallreduce", "MPI_Waitany", "derived datatype", "--allow-incomplete"}),
            "");
  EXPECT_EQ(lacks(error_in({"bcast 1 0", "bcast 1 1"}), {"disagree"}), "");
  EXPECT_EQ(lacks(error_in({"bcast 1", "bcast 9"}), {"same sizes"}), "");
  EXPECT_EQ(lacks(error_in({"barrier", "barrier", ""}), {"deadlock", "same collective calls"}), "");
}

TEST_F(SimGridTrace, BadLinesAreNamed) {
  EXPECT_EQ(lacks(error_in({"init; send 9 0 8", ""}), {"0.txt:2", "no rank 9"}), "");
  EXPECT_EQ(lacks(error_in({"sned 1 0 8", ""}), {"0.txt:1", "'sned'"}), "");
  EXPECT_EQ(lacks(error_in({"sleep 1e30"}), {"0.txt:1", "limit"}), "");
  EXPECT_EQ(lacks(error_in({"sleep 0,5"}), {"decimal point"}), "");
  EXPECT_EQ(lacks(error_in({"send 1 0 8; send 1 8", ""}), {"3 arguments"}), "");
  EXPECT_EQ(lacks(error_in({"send 1 8", "recv 0 0 8"}), {"1.txt:1", "3.20"}), "");
}

TEST_F(SimGridTrace, BeforeVersion320AMessageHasNoTag) {
  const auto bytes = [&](const std::string& sender) { return load({sender, ""})->info().p2p.bytes.count(); };
  EXPECT_EQ(bytes("send 1 1e6"), 1'000'000);
  EXPECT_EQ(bytes("send 1 250000 1"), 1'000'000);
  EXPECT_EQ(bytes("Isend 1 5 0"), 40);
  EXPECT_EQ(bytes("isend 1 5 0; wait"), 40);
  EXPECT_EQ(bytes("send 1 5 0; send 1 7"), 47);
  EXPECT_EQ(bytes("Isend 1 24 -1"), 24);
  EXPECT_EQ(bytes("Isend 1 500 2 1"), 8);
  EXPECT_EQ(bytes("send 1 500 2; send 1 500 7"), 9);
  EXPECT_EQ(bytes("send 1 5 2"), 2);
  EXPECT_EQ(lacks(join(run({"send 1 5 2", "recv 0 5 2"}).approximations), {"3.20", "peer, tag and count"}), "");
}

TEST_F(SimGridTrace, BeforeVersion320AWaitTakesTheNewestRequest) {
  const Result result =
      run({"sleep 0.001; send 1 8; sleep 0.001; send 1 8", "Irecv 0 8; Irecv 0 8; wait; sleep 0.01; wait"});
  EXPECT_NEAR(to_seconds(result.ranks[1].end), 0.012, 1e-5);
}

TEST_F(SimGridTrace, OneThatIsCutAnywhereIsRefused) {
  const std::string whole = "0 init\n0 comm_size 2\n0 compute 1000\n0 finalize\n1 init\n1 compute 2500\n1 finalize\n";
  const auto error = [&](std::size_t length) {
    return error_of([&] { load_workload(folder.write("cut.txt", whole.substr(0, length))); });
  };
  for (std::size_t length = whole.find("0 comm") + 1; length < whole.size() - 1; ++length)
    EXPECT_EQ(lacks(error(length), {"cut.txt", "cut short"}), "") << length;
  EXPECT_EQ(error(whole.size() - 1), "");
  EXPECT_EQ(load_workload(folder.write("by hand.txt", "0 compute 5\n1 init"))->info().ranks, 2);
}

}  // namespace
}  // namespace fabrisim
