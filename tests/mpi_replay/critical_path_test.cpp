#include <gtest/gtest.h>

#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

/// Two ranks on one switch, each of which computes for a microsecond before it sends.
Path ping_pong_path(std::int64_t bytes, const std::vector<std::string>& settings) {
  const Time think = nanoseconds(1000);
  const Script script{{after(think, send_to(1, 0, Bytes(bytes))), receive_from(1, 0)},
                      {receive_from(0, 0), after(think, send_to(0, 0, Bytes(bytes)))}};
  return run_on(plain_system(one_switch, settings), script).last.path;
}

TEST(CriticalPath, OfAnEagerPingPongIsItsFormula) {
  const Path path = ping_pong_path(2500, {"mpi={send_overhead: 40 ns, receive_overhead: 70 ns}"});
  EXPECT_EQ(path.spent(Cause::compute), nanoseconds(1000) * 2);
  EXPECT_EQ(path.spent(Cause::software), nanoseconds(40 + 70) * 2);
  EXPECT_EQ(path.spent(Cause::distance), nanoseconds(100 + 50 + 100) * 2);
  EXPECT_EQ(path.spent(Cause::wire), nanoseconds(2500 + 3 * 24) * 2);
  EXPECT_EQ(path.end(), (nanoseconds(1000 + 40 + 70) + plain_flight(2500, 1)) * 2);
}

TEST(CriticalPath, ARendezvousAddsTwoEmptyFlightsAsItsHandshake) {
  const Path path = ping_pong_path(5000, {});
  EXPECT_EQ(path.spent(Cause::compute), nanoseconds(1000) * 2);
  EXPECT_EQ(path.spent(Cause::handshakes), plain_flight(0, 1) * 4);
  EXPECT_EQ(path.spent(Cause::wire) + path.spent(Cause::distance), plain_flight(5000, 1) * 2);
  EXPECT_EQ(path.end(), (nanoseconds(1000) + plain_flight(0, 1) * 2 + plain_flight(5000, 1)) * 2);
}

TEST(CriticalPath, OfPureComputeIsTheSlowestRank) {
  const Result result = run_on(
      plain_system(one_switch),
      Script{{after(nanoseconds(700))}, {after(nanoseconds(500)), after(nanoseconds(400))}, {after(nanoseconds(1))}});
  EXPECT_EQ(result.last.rank, 1);
  EXPECT_EQ(result.time, nanoseconds(900));
  EXPECT_EQ(result.last.path.spent(Cause::compute), result.time);
}

// Compute is what the other causes leave, so time that no cause claims shows as too much of it.
void expect_whole_path(const Result& result) {
  const Path& path = result.last.path;
  EXPECT_EQ(path.end(), result.time);
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause)
    EXPECT_GE(path.spent(static_cast<Cause>(cause)), Time()) << cause_names[cause];
  Time computed;
  for (const RankTimes& rank : result.ranks) computed += rank.compute;
  EXPECT_LE(path.spent(Cause::compute), computed);
}

TEST(CriticalPath, AddsUpToTheRunTimeInEveryModel) {
  for (const char* library : {"ideal", "pami", "cray-mpich-cxi", "openmpi-ucx"}) {
    for (const NetworkModel model : {NetworkModel::packet, NetworkModel::flow, NetworkModel::analytic}) {
      System system =
          plain_system("{kind: torus, dims: [3, 3]}", {"node.cores=2", std::string("mpi.library=") + library});
      system.machine.model = model;
      for (const char* workload :
           {"halo3d:ranks=18,size=20KiB,iterations=2", "alltoall:ranks=17,size=3000", "allreduce:ranks=13,size=64KiB",
            "bcast:ranks=18,size=100", "wavefront:ranks=16", "nwchem:ranks=6"}) {
        SCOPED_TRACE(testing::Message() << library << " " << static_cast<int>(model) << " " << workload);
        expect_whole_path(run_on(system, workload));
      }
    }
  }
}

TEST(CriticalPath, EarlyDataTakesRoomAndWhatFindsNoneIsRetried) {
  for (const Bytes size : {Bytes(2000), mebibytes(1)}) {
    Script script{{}, {after(microseconds(500))}};
    for (RequestId request = 1; request <= 5; ++request) {
      script[0].push_back(send_to(1, 0, size, request));
      script[1].push_back(receive_from(0, 0));
    }
    const auto with_room = [&](const std::string& room) {
      return run_on(plain_system(one_switch, {"mpi.rendezvous={scheme: get, first_part: 2000}",
                                              "mpi.unexpected.retry_delay=1ms", "mpi.unexpected.limit=" + room}),
                    script);
    };
    EXPECT_EQ(with_room("10000").loads[1].queues.unexpected_bytes, Bytes(2000) * 5);
    const Result cramped = with_room("6000");
    EXPECT_EQ(cramped.loads[1].queues.unexpected_bytes, Bytes(2000) * 3);
    EXPECT_EQ(cramped.messages.retries, 2);
    EXPECT_EQ(cramped.last.path.spent(Cause::retries), microseconds(2000));
  }
}

}  // namespace
}  // namespace fabrisim
