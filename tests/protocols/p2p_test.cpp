#include <gtest/gtest.h>

#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

constexpr Time late = microseconds(100);

Result to_late_receiver(std::int64_t bytes, SendMode mode) {
  Operation send = send_to(1, 0, Bytes(bytes));
  send.mode = mode;
  return run_on(plain_system(one_switch), Script{{send}, {after(late, receive_from(0, 0))}});
}

TEST(PointToPoint, EagerGoesAtOnceAndWaitsAtTheReceiver) {
  const Result result = to_late_receiver(4000, SendMode::standard);
  EXPECT_EQ(result.ranks[0].end, nanoseconds(4096));
  EXPECT_EQ(result.ranks[1].end, late);
  EXPECT_EQ(result.loads[1].queues.unexpected_bytes, Bytes(4000));
  EXPECT_EQ(result.messages.latency.max(), plain_flight(4000, 1));
}

TEST(PointToPoint, RendezvousWaitsForTheReceiveThenRepliesThenSends) {
  const Result result = to_late_receiver(4001, SendMode::standard);
  EXPECT_EQ(result.ranks[1].end, late + plain_flight(0, 1) + plain_flight(4001, 1));
  EXPECT_EQ(result.loads[1].queues.unexpected_bytes, Bytes());
  EXPECT_EQ(result.total_messages(), 1);
  EXPECT_EQ(result.network.packets, 2 + 5);
}

TEST(PointToPoint, ASynchronousSendWaitsForItsMatchAndABufferedOneForNothing) {
  EXPECT_EQ(to_late_receiver(8, SendMode::synchronous).ranks[0].end, late + plain_flight(0, 1));
  const Result buffered = to_late_receiver(50000, SendMode::buffered);
  EXPECT_EQ(buffered.ranks[0].end, Time());
  EXPECT_EQ(buffered.ranks[1].end, late + plain_flight(0, 1) + plain_flight(50000, 1));
}

TEST(PointToPoint, NonBlockingTransfersOverlapComputeAndEachOther) {
  const auto side = [](RankId peer, Time delay) {
    return std::vector{after(delay, receive_from(peer, 0, 1)), send_to(peer, 0, Bytes(1000000), 2),
                       after(late * 5, wait_for(1)), wait_for(2)};
  };
  const Time time = run_on(plain_system(one_switch), Script{side(1, Time()), side(0, late)}).time;
  EXPECT_NEAR(time.real(), (late + plain_flight(1000000, 1)).real(), 4e6);
}

TEST(PointToPoint, AProbeWaitsForTheMessageAndLeavesIt) {
  Operation probe = receive_from(any_source, any_tag);
  probe.kind = OpKind::probe;
  const Result result = run_on(plain_system(one_switch), Script{{after(late, send_to(1, 3, Bytes(8)))},
                                                                {probe, probe, after(late, receive_from(0, 3))}});
  EXPECT_EQ(result.time, late * 2 + plain_flight(8, 1));
  EXPECT_EQ(result.unreceived.count.messages, 0);
}

TEST(PointToPoint, OverheadsOccupyTheCoreAndHeadersTheWire) {
  const System system = plain_system(one_switch, {"mpi={send_overhead: 2 us, receive_overhead: 3 us, header: 40}"});
  const Result result = run_on(system, Script{{send_to(1, 0, Bytes(8), 1), send_to(1, 0, Bytes(8), 2)},
                                              {receive_from(0, 0, 1), receive_from(0, 0, 2), after(late)}});
  // The sender ends once its second message has left: 48 bytes and the fabric's 24.
  EXPECT_EQ(result.ranks[0].end, microseconds(4) + nanoseconds(72));
  EXPECT_EQ(result.ranks[1].end, late + microseconds(6));
  EXPECT_EQ(result.messages.latency.percentile(0), microseconds(2) + plain_flight(48, 1));
}

TEST(PointToPoint, AMessageNeverOvertakesAnEarlierOneInMatching) {
  // The empty message's packet arrives long before the large one's last. Were it matched first, the wildcard would
  // take it and the receive of tag 2 would wait for ever.
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed, 0, 0);
    const RandomTopology topology = random_topology(random);
    const System system =
        plain_system(topology.yaml, {"routing.algorithm=adaptive", "links.host.bandwidth=50 GB/s", "node.cores=2"});
    const std::uint32_t ranks = 2 * system.machine.wiring().nodes();
    const std::uint32_t shift = between(random, 1, ranks - 1);
    Script script(ranks);
    for (RankId rank = 0; rank < ranks; ++rank) {
      for (RequestId round = 0; round < 8; ++round) {
        script[rank].push_back(send_to((rank + shift) % ranks, 1, Bytes(between(random, 900, 6000)), 2 * round + 1));
        script[rank].push_back(send_to((rank + shift) % ranks, 2, Bytes(), 2 * round + 2));
      }
      for (int round = 0; round < 8; ++round) {
        script[rank].push_back(receive_from(any_source, any_tag));
        script[rank].push_back(receive_from(any_source, 2));
      }
    }
    EXPECT_EQ(run_on(system, script).unreceived.count.messages, 0) << topology.yaml;
  }
}

Result pairs_within_a_node(std::uint32_t pairs, std::int64_t bytes, const std::string& memory) {
  Script script;
  for (RankId pair = 0; pair < pairs; ++pair) {
    script.push_back({send_to(2 * pair + 1, 0, Bytes(bytes))});
    script.push_back({receive_from(2 * pair, 0)});
  }
  return run_on(plain_system(one_switch, {"node.cores=16", "node.memory_bandwidth=" + memory}), script);
}

TEST(SharedMemory, OneCopyAtACoresSpeedUntilTheNodesBandwidthIsShared) {
  const Result lone = pairs_within_a_node(1, 3000, "2 GB/s");
  EXPECT_EQ(lone.time, nanoseconds(200 + 3000));
  EXPECT_EQ(lone.network.packets, 0);
  EXPECT_EQ(lone.messages.hops.counts(), std::vector<std::int64_t>{1});
  EXPECT_EQ(pairs_within_a_node(1, 5000, "2 GB/s").time, nanoseconds(3 * 200 + 5000));
  EXPECT_EQ(pairs_within_a_node(2, 3000, "2 GB/s").time, nanoseconds(200 + 3000));
  EXPECT_EQ(pairs_within_a_node(8, 3000, "2 GB/s").time, nanoseconds(200 + 4 * 3000));
}

TEST(Nodes, RanksShareTheirNodesNics) {
  Script script(8);
  for (RankId rank = 0; rank < 4; ++rank) {
    script[rank] = {send_to(rank + 4, 0, Bytes(1000000))};
    script[rank + 4] = {receive_from(rank, 0)};
  }
  for (const int nics : {1, 2, 4}) {
    const System system = plain_system(one_switch, {"node.cores=4", "node.nics=" + std::to_string(nics)});
    EXPECT_NEAR(to_seconds(run_on(system, script).time), 4 * 1.024e-3 / nics, 3e-6);
  }
}

}  // namespace
}  // namespace fabrisim
