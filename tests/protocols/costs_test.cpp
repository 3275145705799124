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

TEST(Costs, AKeyThatReachesNoLinkGetsAWord) {
  const auto warnings = [](const char* own) {
    return plain_system(one_switch, {own, "links.latency=1us"}).settings.warnings();
  };
  EXPECT_TRUE(warnings("node.cores=1").empty());
  EXPECT_EQ(lacks(warnings("links.host.latency=5ns").at(0), {"links.latency has no effect", "links.host.latency"}), "");
}

}  // namespace
}  // namespace fabrisim
