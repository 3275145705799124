#include <fmt/format.h>
#include <gtest/gtest.h>

#include "support/dumpi_writer.hpp"

namespace fabrisim {
namespace {

// Handles: type 5 is MPI_BYTE, 9 MPI_INT and 14 MPI_DOUBLE; communicator 2 is the world.
std::string send(int to, int tag = 0, int comm = 2) { return fmt::format("0 i8 h5 i{} i{} h{};", to, tag, comm); }
std::string receive(int from, int tag = 0, int comm = 2) {
  return fmt::format("1 i8 h5 i{} i{} h{} S;", from, tag, comm);
}

class DumpiTrace : public testing::Test {
 protected:
  std::unique_ptr<Workload> load(const std::vector<std::string>& ranks) {
    return load_workload(write_dumpi(folder, ranks));
  }

  /// Replays it, and expects every message to find its receive.
  static Result replay(const Workload& trace) {
    Result result = run_on(plain_system(one_switch), trace);
    EXPECT_EQ(result.unreceived.count.messages, 0);
    return result;
  }

  static std::vector<RankId> members(const Workload& trace, RankId rank) {
    const Communicator& communicator = trace.info().communicators[operations_of(trace, rank).back().communicator];
    std::vector<RankId> all(communicator.size());
    for (std::uint32_t i = 0; i < all.size(); ++i) all[i] = communicator.member(i);
    return all;
  }

  Folder folder;
};

TEST_F(DumpiTrace, OnlyTheGapsBetweenCallsAreComputeAndFilesKeepTheirTime) {
  const auto trace = load_workload(write_dumpi(folder, {send(1) + "122; 250 h1 i1 h5 S", receive(0), "", ""}, 2));
  EXPECT_EQ(trace->info().recorded_ranks_per_node, 2);
  const Result result = replay(*trace);
  EXPECT_EQ(result.ranks[0].compute, microseconds(40));
  EXPECT_EQ(result.ranks[0].recorded, microseconds(1));
}

TEST_F(DumpiTrace, DerivedTypesAreFollowedThroughReusedHandles) {
  const std::string use = "0 i2 h28 i0 i0 h2; 47 h28;";
  const auto trace = load({"36 i3 i2 i5 h14 h28;" + use + "38 i2 i[1,4] i[0,9] h9 h28;" + use +
                           "35 i3 h9 h29; 222 i2 i[2,1] i[0,8] h[29,14] h28;" + use +
                           "223 i2 i[9,9] i[2,3] i[0,0] b1 h9 h29; 221 h29 i0 i999 h28;" + use});
  std::vector<Bytes> sizes;
  for (const Operation& operation : operations_of(*trace, 0)) sizes.push_back(operation.bytes / 2);
  EXPECT_EQ(sizes, (std::vector{Bytes(48), Bytes(20), Bytes(32), Bytes(24)}));
}

TEST_F(DumpiTrace, AHugeTypeIsHarmlessUnsentAndOneOfUnknownSizeStillMatches) {
  const auto trace = load(
      {"35 i65536 h14 h28; 35 i2000000 h28 h29; 47 h28; 217 i1 i0 i1 i[9] b[0] i[0] i[1] b1 h14 h28; 0 i1 h28 i1 i0 h2",
       receive(0)});
  EXPECT_EQ(trace->info().incomplete.at("MPI_Send").calls, 1);
  EXPECT_EQ(run_on(plain_system(one_switch), *trace, {}, true).p2p.messages, 1);
}

TEST_F(DumpiTrace, AWildcardTakesTheRecordedSenderAndOnlyTheSuccessfulPollWaits) {
  const auto trace =
      load({"12 i8 h5 i-1 i-1 h2 i2; 14 i2 i0 S; 17 i2 i[1,2] i1 i1 S2/6/0; 22 i-1 i-1 h2 i0 S;"
            "22 i-1 i-1 h2 i1 S1/5/0;" +
                receive(1, 5),
            send(0, 5), send(0, 6)});
  const auto operations = operations_of(*trace, 0);
  ASSERT_EQ(operations.size(), 4);
  EXPECT_EQ(std::pair(operations[0].peer, operations[0].tag), std::pair(2U, 6));
  EXPECT_EQ(operations[1].kind, OpKind::wait);
  EXPECT_EQ(std::pair(operations[2].kind, operations[2].peer), std::pair(OpKind::probe, 1U));
  EXPECT_EQ(lacks(replay(*trace).approximations.at(0), {"found nothing"}), "");
}

TEST_F(DumpiTrace, OperatorsAndABroadcastsDatatypeAreKept) {
  const auto trace = load({"63 i0 b15; 65 i1 h9 b15 h2; 63 i1 b15; 65 i1 h9 b15 h2; 53 i3 h9 i0 h2"});
  EXPECT_TRUE(trace->info().records_operators && trace->info().records_datatypes);
  const std::vector<CollectiveCall> calls = collectives_of(*trace, 0);
  EXPECT_FALSE(calls.at(0).commutes);
  EXPECT_TRUE(calls.at(1).commutes);
  EXPECT_EQ(calls.at(2).element, Bytes(4));
}

TEST_F(DumpiTrace, TheComputeBetweenFailedPollsIsToldFromTheRest) {
  const std::string poll = "22 i0 i0 h2 i0 S";
  // Of four gaps, one comes before the first poll and one after the last.
  const auto trace = load_workload(write_dumpi(folder, {poll + ";" + poll + ";" + poll}));
  EXPECT_NEAR(trace->info().recorded.share_between_polls(), 0.5, 1e-9);
  Operation polls;
  ASSERT_TRUE(trace->open()->next(0, polls));
  EXPECT_EQ(polls.polls, 3);
}

TEST_F(DumpiTrace, PersistentRequestsSendAtEveryStartInTheirOwnMode) {
  const auto trace =
      load({"28 i8 h5 i1 i0 h2 i2; 27 i4 h5 i1 i1 h2 i3; 32 i2 i[2,3]; 18 i2 i[2,3] S; 31 i2; 13 i2 S; 13 i3 S; 15 i2",
            "30 i8 h5 i0 i0 h2 i2; 31 i2; 20 i1 i[2] i1 i[0] S; 31 i2; 19 i1 i[2] i1 S;" + receive(0, 1)});
  EXPECT_EQ(replay(*trace).p2p.bytes, Bytes(20));
  EXPECT_EQ(operations_of(*trace, 0)[0].mode, SendMode::synchronous);
  EXPECT_EQ(operations_of(*trace, 0)[1].mode, SendMode::buffered);
}

TEST_F(DumpiTrace, SendsThatShareAHandleAreEachWaitedFor) {
  const auto trace = load({"8 i8 h5 i1 i0 h2 i2; 8 i8 h5 i1 i0 h2 i2; 18 i2 i[2,2] S", receive(0) + receive(0)});
  const auto operations = operations_of(*trace, 0);
  EXPECT_EQ(operations.at(2).request, operations[0].request);
  EXPECT_EQ(operations.at(3).request, operations[1].request);
  EXPECT_NE(operations[0].request, operations[1].request);
}

TEST_F(DumpiTrace, ACancelCountsOnlyIfItSucceeded) {
  const std::string post = "12 i8 h5 i-1 i0 h2 i2; 24 i2;";
  const auto trace = load({post + "13 i2 S-1/-1/1;" + post + "13 i2 S1/0/0", send(0)});
  EXPECT_EQ(operations_of(*trace, 0).size(), 2);
  replay(*trace);
}

TEST_F(DumpiTrace, MpichsNullRankIsToldFromItsWildcard) {
  const auto shift = [](int to, int from) { return fmt::format("33 i9000 h5 i{} i0 i9000 h5 i{} i0 h2 S;", to, from); };
  const auto trace = load({shift(1, -1) + receive(-1, 4), shift(2, 0), shift(-1, 1) + send(0, 4)});
  EXPECT_EQ(replay(*trace).p2p.messages, 3);
  EXPECT_EQ(lacks(trace->info().approximations.at(0), {"(1) are taken to be from MPI_PROC_NULL"}), "");
}

TEST_F(DumpiTrace, SplitsOrderByKeyWhateverHandleEachRankGot) {
  const auto trace =
      load({"86 h2 i0 i9 h4; 52 h4", "86 h2 i-32766 i0 h1", "86 h2 i0 i1 h7; 52 h7", "86 h2 i5 i0 h4; 52 h4"});
  EXPECT_EQ(members(*trace, 0), (std::vector<RankId>{2, 0}));
  EXPECT_EQ(members(*trace, 3), (std::vector<RankId>{3}));
  EXPECT_EQ(trace->info().collectives, (std::map<std::string, std::int64_t>{{"barrier", 3}}));
  replay(*trace);
}

TEST_F(DumpiTrace, CartesianSubGridsAndGroupsGiveTheirMembers) {
  std::vector<std::string> ranks(6, "99 h2 i2 i[2,3] i[1,1] i0 h4; 84 h4 h5; 111 i2 h5 i[1,0] h6; 52 h6");
  ranks.emplace_back("99 h2 i2 i[2,3] i[1,1] i0 h1");
  EXPECT_EQ(members(*load(ranks), 4), (std::vector<RankId>{1, 4}));

  const std::string groups =
      "72 h2 h3; 78 h3 i1 i1 i[4,0,-2] h4; 77 h3 i2 i[0,1] h5; 74 h4 h5 h6; 76 h3 i1 i[1] h7; 73 h6 h7 h8;";
  const std::string inside = groups + "85 h2 h8 h4; 52 h4";
  const std::string outside = groups + "85 h2 h8 h1";
  EXPECT_EQ(members(*load({outside, inside, inside, outside, inside}), 1), (std::vector<RankId>{4, 2, 1}));
}

TEST_F(DumpiTrace, InterCommunicatorsAddressTheOtherGroupAndMerge) {
  const auto side = [](int colour, const std::string& calls) {
    return fmt::format("86 h2 i{} i0 h4; 91 h4 i0 h2 i{} i7 h5; {} 65 i1 h9 b3 h5; 92 h5 i{} h6; 52 h6", colour,
                       colour == 0 ? 2 : 0, calls, 1 - colour);
  };
  const auto bcast = [](int root) { return fmt::format("53 i100 h5 i{} h5;", root); };
  const auto trace = load({side(0, send(2, 0, 5) + bcast(-1)), side(0, bcast(-2)), side(1, bcast(1)), side(1, bcast(1)),
                           side(1, receive(0, 0, 5) + bcast(1))});
  EXPECT_EQ(members(*trace, 0), (std::vector<RankId>{2, 3, 4, 0, 1}));
  EXPECT_EQ(collectives_of(*trace, 0)[0].root, 1);
  replay(*trace);
}

TEST_F(DumpiTrace, CollectivesIgnoreTheSideThatInPlaceLeavesAsRubbish) {
  const std::string all = "58 i-7 h1 i3 h9 h2; 59 i2 i0 h1 i[1,2] i[0,1] h14 h2; 65 i2 h14 b15 h2;";
  const auto trace = load({all + "54 i0 i0 h1 i0 h2 i5 h9; 57 i0 i2 h9 i0 h1 i0 h2 i[1,6] i[0,1]",
                           all + "54 i1 i5 h9 i0 h2; 57 i1 i2 h1 i6 h9 i0 h2"});
  for (RankId rank = 0; rank < 2; ++rank) {
    const auto calls = collectives_of(*trace, rank);
    EXPECT_EQ(calls[0].bytes, Bytes(12));
    EXPECT_EQ(calls[1].total(), Bytes(24));
    EXPECT_TRUE(calls[2].user_operator);
    EXPECT_EQ(calls[3].bytes, Bytes(20));
    EXPECT_EQ(calls[4].block(1), Bytes(24));
  }
}

TEST_F(DumpiTrace, WhatCannotBeReplayedIsNamed) {
  const auto trace = load({"52 h9; 13 i5 S; 134 i3 h4; 0 i1 h99 i0 i0 h2"});
  EXPECT_EQ(lacks(error_of([&] { replay(*trace); }), {"MPI_Barrier", "MPI_Wait", "MPI_Comm_join", "MPI_Send"}), "");
  EXPECT_EQ(run_on(plain_system(one_switch), *trace, {}, true).ranks[0].recorded, microseconds(4));
}

TEST_F(DumpiTrace, ADamagedOrMissingFileNamesItsRank) {
  EXPECT_EQ(lacks(error_of([&] { load({"", "400"}); }), {"rank 1", "unknown kind 400"}), "");
  const std::string meta = write_dumpi(folder, {"", "", ""});
  std::filesystem::resize_file(folder.path("t-0002.bin"), 90);
  EXPECT_EQ(lacks(error_of([&] { load_workload(meta); }), {"rank 2", "cut short"}), "");
  std::filesystem::remove(folder.path("t-0002.bin"));
  EXPECT_EQ(lacks(error_of([&] { load_workload(meta); }), {"rank 2", "missing"}), "");
}

}  // namespace
}  // namespace fabrisim
