#include <gtest/gtest.h>

#include "support/otf2_writer.hpp"

namespace fabrisim {
namespace {

class Otf2Trace : public testing::Test {
 protected:
  std::unique_ptr<Workload> load(const Otf2Text& text) { return load_workload(write_otf2(folder, text)); }
  static Result replay(const Workload& trace, bool allow_incomplete = false) {
    return run_on(plain_system(one_switch), trace, {}, allow_incomplete);
  }

  Folder folder;
};

TEST_F(Otf2Trace, FailedTestsAndProbesArePollsWithinTheComputing) {
  const auto trace = load({.ranks = {"MPI_Init; MPI_Test; MPI_Iprobe; MPI_Testall; MPI_Finalize"}});
  Operation polls;
  ASSERT_TRUE(trace->open()->next(0, polls));
  EXPECT_EQ(polls.polls, 3);
  EXPECT_FALSE(trace->info().records_operators);
}

TEST_F(Otf2Trace, ARecordingOfALaterFormatIsRefused) {
  EXPECT_EQ(
      lacks(error_of([&] { load({.ranks = {"MPI_Init"}, .creator = "fabrisim recording 3"}); }), {"later release"}),
      "");
}

TEST_F(Otf2Trace, TheClockRunsFromInitToFinalizeOutsideMpi) {
  const auto trace =
      load({.ranks = {"setup; MPI_Init; solve; MPI_Comm_rank; MPI_File_write; MPI_Finalize; tidy", "MPI_Init"},
            .ranks_per_host = 2});
  EXPECT_EQ(trace->info().recorded_ranks_per_node, 2);
  EXPECT_EQ(replay(*trace).ranks[0].compute, microseconds(41));
  EXPECT_EQ(replay(*trace).ranks[0].recorded, microseconds(1));
}

TEST_F(Otf2Trace, AReceiveIsPostedAtItsRequestHoweverLateItsDetailsCome) {
  std::string polls;
  for (int i = 0; i < 5000; ++i) polls += "MPI_Barrier coll(0,1,-1,0,0);";
  const std::string start = "MPI_Irecv posted(5);" + polls;
  const auto trace = load({{start + "MPI_Send send(1,0,3,9000); MPI_Wait irecv(1,0,3,9000,5)",
                            "MPI_Irecv posted(5); MPI_Ssend send(0,0,3,9000); MPI_Test; MPI_Test irecv(0,0,3,9000,5)"},
                           {{0}}});
  EXPECT_EQ(replay(*trace).p2p.bytes, Bytes(18000));
  EXPECT_EQ(operations_of(*trace, 1)[1].mode, SendMode::synchronous);
}

TEST_F(Otf2Trace, SendrecvRunsBothHalvesAtOnceAndPeersAreRanksOfTheCommunicator) {
  const auto trace = load({{"MPI_Sendrecv send(0,1,0,9000) recv(0,1,0,9000)", "MPI_Sendrecv",
                            "MPI_Sendrecv send(1,1,0,9000) recv(1,1,0,9000)"},
                           {{2, 0}}});
  EXPECT_EQ(operations_of(*trace, 0)[1].peer, 2);
  EXPECT_EQ(replay(*trace).p2p.messages, 2);
}

TEST_F(Otf2Trace, CancelledAndUnusedRequestsMoveNothing) {
  const auto trace =
      load({{"MPI_Irecv posted(1); MPI_Isend isend(0,0,0,8,2); MPI_Waitall cancelled(1) cancelled(2); MPI_Irecv "
             "posted(3)"}});
  EXPECT_TRUE(operations_of(*trace, 0).empty());
  EXPECT_TRUE(trace->info().incomplete.empty());
}

TEST_F(Otf2Trace, BlocksAreRecoveredFromScorePsTotals) {
  // A bcast, an in-place gather, an allreduce, an in-place allgather and a scan, each of 40 bytes on 3 ranks.
  const std::string all = "MPI_Allreduce coll(11,0,-1,120,120); MPI_Allgather coll(6,0,-1,80,80);";
  const std::string off_root = "MPI_Bcast coll(1,0,0,0,40); MPI_Gather coll(2,0,0,40,0);" + all;
  const auto trace =
      load({{"MPI_Bcast coll(1,0,0,120,40); MPI_Gather coll(2,0,0,0,80);" + all + "MPI_Scan coll(14,0,-1,120,40)",
             off_root + "MPI_Scan coll(14,0,-1,80,80)", off_root + "MPI_Scan coll(14,0,-1,40,120)"}});
  for (RankId rank = 0; rank < 3; ++rank) {
    ASSERT_EQ(collectives_of(*trace, rank).size(), 5);
    for (const CollectiveCall& call : collectives_of(*trace, rank))
      EXPECT_EQ(call.bytes, Bytes(40)) << name_of(call.kind);
  }
  EXPECT_EQ(lacks(trace->info().approximations.at(0), {"MPI_IN_PLACE"}), "");
}

TEST_F(Otf2Trace, VectorSizesArePooledAndThoseOfAlltoallvEstimated) {
  const auto trace =
      load({{"MPI_Iscatterv begun(1); MPI_Alltoallv coll(9,0,-1,300,100); MPI_Wait icoll(5,0,0,40,8,1)",
             "MPI_Iscatterv begun(1); MPI_Wait icoll(5,0,0,0,32,1); MPI_Alltoallv coll(9,0,-1,100,300)"}});
  const auto calls = collectives_of(*trace, 0);
  EXPECT_EQ(calls[0].sizes, (std::vector{Bytes(8), Bytes(32)}));
  EXPECT_EQ(calls[1].sizes, (std::vector{Bytes(75), Bytes(225)}));
  EXPECT_EQ(calls[1].block_from(1), Bytes(25));
  EXPECT_EQ(trace->info().collectives.at("iscatterv"), 2);
  EXPECT_EQ(lacks(replay(*trace).approximations.at(0), {"Alltoallv", "estimated"}), "");
}

TEST_F(Otf2Trace, TheEstimateKeepsEachSendersTotalHoweverSmall) {
  const auto trace = load({std::vector<std::string>(32, "MPI_Alltoallv coll(9,0,-1,8,8)")});
  for (RankId rank = 0; rank < 32; ++rank) EXPECT_EQ(collectives_of(*trace, rank)[0].total(), Bytes(8));
  EXPECT_EQ(replay(*trace).unreceived.count.messages, 0);
}

TEST_F(Otf2Trace, MakingACommunicatorSendsButInitDoesNot) {
  const std::string calls =
      "MPI_Init coll(17,0,-1,0,0); MPI_Comm_dup coll(17,0,-1,0,0); MPI_Comm_free coll(18,0,-1,0,0)";
  const auto trace = load({{calls, calls}});
  EXPECT_TRUE(trace->info().collectives.empty());
  EXPECT_EQ(replay(*trace).total_messages(), 2);
}

TEST_F(Otf2Trace, ASecondThreadsCallsAreReplayedAndReported) {
  const auto trace =
      load({{"MPI_Send send(1,0,0,8) | MPI_Send send(1,0,1,8)", "MPI_Recv recv(0,0,1,8); MPI_Recv recv(0,0,0,8)"}});
  EXPECT_EQ(lacks(replay(*trace).approximations.at(0), {"threads"}), "");
}

TEST_F(Otf2Trace, CallsWithoutTheirTrafficAreNamedOrKeepTheirTime) {
  const auto trace =
      load({.ranks = {"MPI_Iallreduce; MPI_Wait; MPI_Neighbor_alltoall; MPI_Sendrecv; MPI_Irecv posted(1)",
                      "MPI_Send send(0,0,0,9000)"},
            .creator = "another tracer"});
  EXPECT_EQ(lacks(error_of([&] { replay(*trace); }),
                  {"MPI_Iallreduce", "MPI_Neighbor_alltoall", "MPI_Sendrecv", "MPI_Irecv"}),
            "");
  EXPECT_EQ(replay(*trace, true).ranks[0].recorded, microseconds(5));
  EXPECT_EQ(lacks(error_of([&] { load({{"main"}}); }), {"no MPI calls"}), "");
}

TEST_F(Otf2Trace, ADamagedOrMissingFileNamesItsRank) {
  const std::string anchor = write_otf2(folder, {{"MPI_Init", "MPI_Init; MPI_Comm_rank; MPI_Comm_rank; MPI_Finalize"}});
  const std::string events = folder.path("t/899.evt");
  for (std::uintmax_t size = std::filesystem::file_size(events) - 4; size > 0; size /= 2) {
    std::filesystem::resize_file(events, size);
    EXPECT_EQ(lacks(error_of([&] { load_workload(anchor); }), {"rank 1"}), "") << size;
  }
  std::filesystem::remove(events);
  EXPECT_EQ(lacks(error_of([&] { load_workload(anchor); }), {"rank 1", "missing"}), "");
}

}  // namespace
}  // namespace fabrisim
