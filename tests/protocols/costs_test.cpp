// The costs that calibration fits, each against its formula.
#include <gtest/gtest.h>

#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

/// How much later one message is received with `added` among the settings.
Time delay_by(const std::vector<std::string>& added, std::int64_t bytes, std::vector<std::string> settings = {},
              RequestId request = blocking) {
  Script script{{send_to(1, 0, Bytes(bytes), request)}, {receive_from(0, 0)}};
  if (request != blocking) script[0].push_back(wait_for(request));
  const Time before = run_on(plain_system(one_switch, settings), script).time;
  settings.insert(settings.end(), added.begin(), added.end());
  return run_on(plain_system(one_switch, settings), script).time - before;
}

TEST(Costs, OnlyAMessageThatIsNotInlineIsFetched) {
  const std::vector<std::string> fetch{"nic.inline_send=100", "nic.fetch_latency=300ns"};
  EXPECT_EQ(delay_by(fetch, 100), Time());
  EXPECT_EQ(delay_by(fetch, 101), nanoseconds(300));
}

TEST(Costs, BothNicsStoreTheFirstPacket) {
  EXPECT_EQ(delay_by({"nic.dma_bandwidth=2GB/s"}, 600), nanoseconds(600));
  EXPECT_EQ(delay_by({"nic.dma_bandwidth=2GB/s"}, 5000), nanoseconds(1000));
}

TEST(Costs, EfficiencyStretchesTheWireTime) { EXPECT_EQ(delay_by({"links.efficiency=50%"}, 976), nanoseconds(1000)); }

TEST(Costs, BufferedCopiesRunAtTheBuffersBandwidth) {
  const std::vector<std::string> buffered{"mpi.buffered_eager=true", "node.copy_bandwidth=10GB/s"};
  EXPECT_NEAR(delay_by({"mpi.buffer_bandwidth=2GB/s"}, 1000, buffered).real(), 2 * (500e3 - 100e3), 2);
  EXPECT_NEAR(delay_by({"mpi.buffer_bandwidth=20GB/s"}, 1000, buffered).real(), 2 * (50e3 - 100e3), 2);
  EXPECT_EQ(delay_by({"mpi.local.buffer_bandwidth=2GB/s"}, 1000, buffered), Time());
}

TEST(Costs, OnlyANonBlockingSendPaysForARequest) {
  EXPECT_EQ(delay_by({"mpi.request_overhead=1us"}, 8), Time());
  EXPECT_EQ(delay_by({"mpi.request_overhead=1us"}, 8, {}, 1), microseconds(1));
}

TEST(Costs, ASendersFetchDoesNotHoldUpTheReceiversOtherMessages) {
  // The small message leaves later, and arrives while the other is still being fetched.
  const Script script{{send_to(2, 0, Bytes(500))},
                      {after(microseconds(2), send_to(2, 0, Bytes(8)))},
                      {receive_from(1, 0), after(microseconds(20)), receive_from(0, 0)}};
  EXPECT_EQ(run_on(plain_system(one_switch, {"nic.inline_send=100", "nic.fetch_latency=10us"}), script).time,
            microseconds(22) + plain_flight(8, 1));
}

TEST(Costs, AnAcknowledgedSendCompletesAfterTheRoundTrip) {
  const Script script{{send_to(1, 0, Bytes(500)), after(microseconds(9))}, {receive_from(0, 0)}};
  const auto time = [&](const char* setting) { return run_on(plain_system(one_switch, {setting}), script).time; };
  EXPECT_EQ(time("mpi.acknowledged_above=499"), plain_flight(500, 1) + plain_flight(0, 1) + microseconds(9));
  EXPECT_EQ(time("mpi.acknowledged_above=500"), nanoseconds(524) + microseconds(9));
}

TEST(Costs, InOneStreamAnExchangeWithALateRankGoesOneWayAtATime) {
  // The late rank's reply starts the other's data, behind which the reply to its own request waits.
  Script script{{receive_from(1, 0, 1), send_to(1, 0, Bytes(100'000)), wait_for(1)},
                {after(microseconds(2), receive_from(0, 0, 1)), after(microseconds(2), send_to(0, 0, Bytes(100'000))),
                 wait_for(1)}};
  const auto time_s = [&](const char* setting) {
    return to_seconds(run_on(plain_system(one_switch, {"mpi.rendezvous.scheme=send", setting}), script).time);
  };
  EXPECT_NEAR(time_s("mpi.rendezvous.in_stream=false"), 102.4e-6, 10e-6);
  EXPECT_NEAR(time_s("mpi.rendezvous.in_stream=true"), 2 * 102.4e-6, 10e-6);
}

TEST(Costs, ACollectivePaysForItsCallItsMessagesAndItsOwnData) {
  const auto added_by = [](const std::string& setting, const std::string& call) {
    const auto time = [&](std::vector<std::string> settings) {
      settings.emplace_back("mpi.collectives.allreduce=recursive-doubling");
      return run_on(plain_system(one_switch, std::move(settings)), call + ":ranks=4,size=800").time;
    };
    return time({"mpi.collective." + setting}) - time({});
  };
  EXPECT_EQ(added_by("call_overhead=1us", "allreduce"), microseconds(1));
  EXPECT_EQ(added_by("message_overhead=1us", "allreduce"), microseconds(2) * 2);
  EXPECT_EQ(added_by("copies_own_data=true", "allreduce"), nanoseconds(800));
  EXPECT_EQ(added_by("work_buffer_bandwidth=2GB/s", "allreduce"), nanoseconds(400));
  EXPECT_EQ(added_by("work_buffer_bandwidth=2GB/s", "allgather"), Time());
  EXPECT_EQ(added_by("copies_own_data=true", "bcast"), Time());
}

TEST(Costs, ANodesRanksTakeTurnsForThePagesOfLargeWorkBuffers) {
  const auto added = [](const std::string& algorithm, int bytes) {
    const auto time = [&](std::vector<std::string> settings) {
      settings.insert(settings.end(), {"node.cores=4", "mpi.collectives.allreduce=" + algorithm});
      return run_on(plain_system(one_switch, std::move(settings)), fmt::format("allreduce:ranks=4,size={}", bytes))
          .time;
    };
    return time({"mpi.collective.fresh_pages_bandwidth=1GB/s"}) - time({});
  };
  EXPECT_EQ(added("rabenseifner", 1'000'000), microseconds(4000));
  EXPECT_EQ(added("rabenseifner", 100'000), Time());
  EXPECT_EQ(added("shared-memory", 1'000'000), Time());
}

TEST(Costs, ASharedMemoryReductionPollsNothingAndFetchesWhatIsPastACacheLine) {
  const auto added_by = [](const std::string& setting, int bytes) {
    const auto time = [&](std::vector<std::string> settings) {
      settings.insert(settings.end(), {"node.cores=2", "mpi.collectives.allreduce=shared-memory"});
      return run_on(plain_system(one_switch, std::move(settings)), "allreduce:ranks=2,size=" + std::to_string(bytes))
          .time;
    };
    return time({setting}) - time({});
  };
  EXPECT_EQ(added_by("mpi.collective.shared_read_overhead=1us", 64), Time());
  EXPECT_EQ(added_by("mpi.collective.shared_read_overhead=1us", 72), microseconds(1));
  EXPECT_EQ(added_by("mpi.local.poll_overhead=1us", 72), Time());
}

TEST(Costs, OnlyAPartialResultFromTheSameNodeIsFresh) {
  const auto added_to = [](const std::string& call, const std::string& cores) {
    const auto time = [&](std::vector<std::string> settings) {
      settings.insert(settings.end(), {cores, "mpi.collectives.allreduce=recursive-doubling"});
      return run_on(plain_system(one_switch, std::move(settings)), call + ":ranks=2,size=800").time;
    };
    return time({"mpi.collective.fresh_data_bandwidth=2GB/s"}) - time({});
  };
  EXPECT_EQ(added_to("allreduce", "node.cores=2"), nanoseconds(400));
  EXPECT_EQ(added_to("allreduce", "node.cores=1"), Time());
  EXPECT_EQ(added_to("allgather", "node.cores=2"), Time());
}

TEST(Costs, AKeyThatReachesNoLinkGetsAWord) {
  const auto warnings = [](const char* own) {
    return plain_system(one_switch, {own, "links.latency=1us"}).settings.warnings();
  };
  EXPECT_TRUE(warnings("node.cores=1").empty());
  EXPECT_EQ(lacks(warnings("links.host.latency=5ns").at(0), {"links.latency has no effect", "links.host.latency"}), "");
}

}  // namespace
}  // namespace fabrisim
