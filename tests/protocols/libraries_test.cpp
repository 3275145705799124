#include <gtest/gtest.h>

#include "sim/text.hpp"
#include "support/engines.hpp"
#include "support/fixtures.hpp"
#include "tools/studies/bench/collective_time.hpp"

namespace fabrisim {
namespace {

Time exchange_time(const std::vector<std::string>& settings, std::int64_t bytes) {
  return run_on(plain_system(one_switch, settings), Script{{send_to(1, 0, Bytes(bytes))}, {receive_from(0, 0)}})
      .ranks[1]
      .end;
}

TEST(Rendezvous, EachKindTakesItsOwnSequence) {
  const Time control = plain_flight(0, 1);
  EXPECT_EQ(exchange_time({"mpi.rendezvous.scheme=get"}, 9000), control * 2 + plain_flight(9000, 1));
  EXPECT_EQ(exchange_time({"mpi.rendezvous.scheme=put"}, 9000), control * 2 + plain_flight(9000, 1) + nanoseconds(24));
  EXPECT_EQ(exchange_time({"mpi.rendezvous.scheme=get", "mpi.rendezvous.first_part=2000"}, 9000),
            plain_flight(9000, 1) + nanoseconds(24));
  EXPECT_EQ(exchange_time({"mpi.segmented_limit=9000"}, 9000), plain_flight(9000, 1));
}

TEST(Rendezvous, StallsWhileThePeerComputesUnlessTheNicOrAThreadSeesToIt) {
  const Script script{{send_to(1, 0, Bytes(9000))}, {receive_from(0, 0, 1), after(microseconds(100), wait_for(1))}};
  const auto sender_end = [&](const std::string& place, const std::string& progress) {
    return run_on(plain_system(one_switch, {"mpi.matching.place=" + place, "mpi.progress=" + progress}), script)
        .ranks[0]
        .end;
  };
  EXPECT_GT(sender_end("software", "in-calls"), microseconds(100));
  EXPECT_LT(sender_end("software", "asynchronous"), microseconds(11));
  EXPECT_LT(sender_end("hardware", "in-calls"), microseconds(11));
}

TEST(Rendezvous, StripingUsesEveryNic) {
  const double one = exchange_time({"node.nics=2"}, 1'000'000).real();
  EXPECT_NEAR(one / exchange_time({"node.nics=2", "mpi.rendezvous.stripe_above=4000"}, 1'000'000).real(), 2, 0.01);
}

TEST(Rendezvous, AnotherSchemeKeepsTheLibrarysOtherSettings) {
  const System system =
      load_system({.machine = "example-torus", .library = "mvapich2", .environment = {"MV2_RNDV_PROTOCOL=RPUT"}});
  EXPECT_EQ(system.library.rendezvous.kind, RendezvousSpec::Kind::put);
  EXPECT_EQ(system.library.rendezvous.stripe_above, kibibytes(16));
}

TEST(Eager, DataThatFindsNoBufferIsSentAgainAfterTheBackOff) {
  const Script script{{send_to(1, 0, Bytes(1000)), send_to(1, 0, Bytes(1000))},
                      {after(microseconds(50), receive_from(0, 0)), receive_from(0, 0)}};
  const Result result =
      run_on(plain_system(one_switch, {"mpi.unexpected.limit=1500", "mpi.unexpected.retry_delay=20us"}), script);
  EXPECT_EQ(result.messages.retries, 1);
  EXPECT_EQ(result.loads[1].queues.unexpected_bytes, Bytes(1000));
  EXPECT_EQ(result.time, microseconds(70) + plain_flight(0, 1) + plain_flight(1000, 1));
}

TEST(Eager, ASearchInSoftwarePaysForEachEntryThatItPasses) {
  Script script(2);
  for (std::int32_t tag = 0; tag < 10; ++tag) script[0].push_back(send_to(1, tag, Bytes()));
  script[1] = {after(microseconds(50), receive_from(0, 9))};
  const System system = plain_system(one_switch, {"mpi.matching.place=software", "mpi.matching.entry_cost=100ns"});
  EXPECT_EQ(run_on(system, script).time, microseconds(50) + nanoseconds(900));
}

TEST(SoftwareCosts, AddUpAsItemised) {
  const Time bare = exchange_time({}, 1000);
  EXPECT_EQ(exchange_time({"mpi.instructions={checks: 30, send: 100, receive: 50}"}, 1000) - bare, nanoseconds(210));
  EXPECT_EQ(exchange_time({"mpi.thread_multiple=true", "mpi.lock_overhead=40ns"}, 1000) - bare, nanoseconds(80));
  EXPECT_EQ(exchange_time({"mpi.connection_time=5us"}, 1000) - bare, microseconds(5));
  EXPECT_EQ(exchange_time({"mpi.buffered_eager=true"}, 1000) - bare, microseconds(2));
  const System packing = plain_system(one_switch, {"mpi.pack_bandwidth=1 GB/s"});
  EXPECT_GE(run_on(packing, "halo1d:ranks=2,size=1000,iterations=1,contiguous=false").time, microseconds(4));
  EXPECT_LT(run_on(packing, "halo1d:ranks=2,size=1000,iterations=1").time, microseconds(3));
}

TEST(OneSided, EachCallTakesARoundTrip) {
  const System system = plain_system(one_switch);
  const auto time_of = [&](RmaCall call) {
    return run_on(system, Script{{access_to(1, call, Bytes(900)), access_to(1, RmaCall::flush)}, {}}).time;
  };
  EXPECT_EQ(time_of(RmaCall::put), plain_flight(900, 1) + plain_flight(0, 1));
  EXPECT_EQ(time_of(RmaCall::get), plain_flight(0, 1) + plain_flight(900, 1));
  EXPECT_EQ(time_of(RmaCall::atomic), plain_flight(900, 1) * 2);
}

TEST(OneSided, ActiveMessagesWaitForTheTargetsProgress) {
  const Script script{{access_to(1, RmaCall::get, Bytes(8))}, {after(microseconds(100))}};
  EXPECT_LT(run_on(plain_system(one_switch, {"mpi.progress=in-calls"}), script).ranks[0].end, microseconds(1));
  EXPECT_GT(run_on(plain_system(one_switch, {"mpi.progress=in-calls", "mpi.one_sided.active_messages=true"}), script)
                .ranks[0]
                .end,
            microseconds(100));
}

TEST(OneSided, OnlyExclusiveLocksTakeTurns) {
  const auto time_of = [](RmaCall lock) {
    const std::vector<Operation> epoch{access_to(2, lock), after(microseconds(100), access_to(2, RmaCall::unlock))};
    return run_on(plain_system(one_switch), Script{epoch, epoch, {}}).time;
  };
  EXPECT_LT(time_of(RmaCall::lock_shared), microseconds(102));
  EXPECT_GT(time_of(RmaCall::lock_exclusive), microseconds(200));
  const Script never_released{{access_to(1, RmaCall::lock_exclusive), access_to(1, RmaCall::lock_exclusive)}, {}};
  EXPECT_EQ(lacks(error_of([&] { run_on(plain_system(one_switch), never_released); }), {"deadlock", "lock at rank 1"}),
            "");
}

TEST(Gpu, EachPathCostsItsCopies) {
  const auto time_of = [](const std::string& setting) {
    Script script{{send_to(1, 0, Bytes(2000))}, {receive_from(0, 0)}};
    script[0][0].buffer.on_gpu = script[1][0].buffer.on_gpu = true;
    return run_on(plain_system(
                      one_switch,
                      {"gpu={count: 2, copy_latency: 1us, host_bandwidth: 1 GB/s, peer_bandwidth: 2 GB/s}", setting}),
                  script)
        .ranks[1]
        .end;
  };
  EXPECT_EQ(time_of("mpi.gpu.rdma=true"), plain_flight(2000, 1));
  EXPECT_EQ(time_of("mpi.gpu.rdma=false"), plain_flight(2000, 1) + microseconds(3) * 2);
  EXPECT_EQ(time_of("node.cores=2"), nanoseconds(200 + 1000 + 1000));
  EXPECT_EQ(lacks(error_of([] { run_on(plain_system(one_switch), "halo3d:ranks=8,gpu=host-driven"); }), {"no GPUs"}),
            "");
}

TEST(NicPolicies, AssignNicsAsCrayMpichDoes) {
  const auto nics = [](const std::vector<std::string>& environment) {
    const System system =
        load_system({.machine = "frontier", .assignments = {"topology.nodes=2"}, .environment = environment});
    std::string text;
    for (const RankSlot slot : assign_slots(system.machine, std::vector<NodeId>(8), system.library.nics))
      text += std::to_string(slot.nic);
    return text;
  };
  EXPECT_EQ(nics({}), "00112233");
  EXPECT_EQ(nics({"MPICH_OFI_NIC_POLICY=ROUND-ROBIN"}), "01230123");
  EXPECT_EQ(nics({"MPICH_OFI_NIC_POLICY=GPU"}), "00112233");
  EXPECT_EQ(nics({"MPICH_OFI_NUM_NICS=2:1,3"}), "11113333");
  EXPECT_EQ(nics({"MPICH_OFI_NIC_POLICY=USER", "MPICH_OFI_NIC_MAPPING=3:0,2,4,6; 1:1,3,5,7"}), "31313131");
}

TEST(Stream, NamesTheResourceThatIsFull) {
  const System system = plain_system(one_switch, {"node.cores=16", "nic.message_rate=4 M/s", "mpi.send_overhead=1us"});
  const auto point = [&](std::uint32_t ranks, std::int64_t bytes) {
    return bench_message_rate(system.config, {{Bytes(bytes)}}, {ranks}).points.at(0);
  };
  EXPECT_EQ(point(1, 8).limit(), "host");
  EXPECT_EQ(point(16, 8).limit(), "nic");
  EXPECT_NEAR(point(16, 8).messages_per_s, 4e6, 1e5);
  EXPECT_EQ(point(4, 1000).limit(), "link");
  EXPECT_NEAR(point(4, 1000).messages_per_s, 1e9 / 1024, 2e4);
}

TEST(Profiles, RunEveryGeneratorAlikeOnEveryEngine) {
  for (const std::string& library : test_catalog().libraries.names()) {
    const System system =
        load_system({"example-fat-tree", {"node.cores=3", "gpu.count=2", "offload.kind=switch"}, library});
    for (const char* text : {"halo2d:ranks=12,iterations=2,gpu=stream-triggered",
                             "halo5d:ranks=12,size=100,iterations=1,exchange=neighbourhood,overlap=true,compute=5us",
                             "fft:ranks=12,iterations=1", "lbann:ranks=12,size=80KiB,layers=3,compute=20us",
                             "wavefront:ranks=12,blocks=2,size=20KiB", "nwchem:ranks=12,size=5KiB,compute=3us",
                             "genome:ranks=12,iterations=2", "ns3:ranks=12,size=12KiB,iterations=3"}) {
      const auto workload = load_workload(text);
      const Result result = run_on(system, *workload);
      EXPECT_EQ(result.unreceived.count.messages, 0) << library << " " << text;
      EXPECT_EQ(result.digest, run_on(system, *workload, {make_heap_engine}).digest) << library << " " << text;
    }
  }
}

TEST(Generators, SendWhatTheyDescribe) {
  const System system = plain_system(one_switch);
  EXPECT_EQ(run_on(system, "halo4d:ranks=16,iterations=2,size=8").p2p.messages, 16 * 8 * 2);
  EXPECT_EQ(run_on(system, "fft:ranks=12,row=3,iterations=1").total_messages(), 12 * (2 + 3));
  EXPECT_EQ(run_on(system, "wavefront:ranks=12,blocks=2,iterations=1").p2p.messages, 4 * 2 * (4 * 2 + 3 * 3));
  EXPECT_EQ(run_on(system, "nwchem:ranks=4,iterations=3").messages.by_protocol.back(), 4 * 3 * 4);
  EXPECT_LT(run_on(system, "lbann:ranks=8,size=64KiB,compute=2ms").time.real(),
            0.8 * run_on(system, "lbann:ranks=8,size=64KiB,compute=2ms,overlap=false").time.real());
}

TEST(Rendezvous, RegistrationIsPaidOnEachSideThatMatchesInSoftware) {
  const Time bare = exchange_time({}, 9000);
  EXPECT_EQ(exchange_time({"mpi.rendezvous.registration=1us"}, 9000) - bare, microseconds(1));
  EXPECT_EQ(exchange_time({"mpi.rendezvous.registration=1us", "mpi.matching.place=software"}, 9000) - bare,
            microseconds(2));
}

TEST(Gpu, EachWayToDriveAHaloPaysForItsOwnLaunches) {
  const System system =
      plain_system(one_switch, {"gpu={count: 1, launch: 100us, queued_launch: 10us, synchronize: 1us}"});
  const auto launching = [&](const std::string& way) {
    return run_on(system, "halo1d:ranks=2,iterations=2,gpu=" + way).ranks[0].compute;
  };
  EXPECT_EQ(launching("host-driven"), microseconds(404));
  EXPECT_EQ(launching("stream-triggered"), microseconds(131));
  EXPECT_EQ(launching("kernel-triggered"), microseconds(101));
}

TEST(CollectiveBench, TimesOneCallWithoutItsBarrierUnlessAsked) {
  const Scenario once{config_of({"example-fat-tree", {}, "ideal"}), load_workload("allreduce:ranks=2"), {1}};
  const auto time_of = [&](Collective kind, bool times_barrier) {
    return time_collective(place_collective(once, {.kind = kind, .bytes = Bytes(8), .times_barrier = times_barrier}, 2),
                           Bytes(8))
        .mean;
  };
  const Time alone = simulate(once).time;
  EXPECT_EQ(time_of(Collective::allreduce, false), alone);
  EXPECT_EQ(time_of(Collective::allreduce, true), alone + time_of(Collective::barrier, false));
}

TEST(Eager, UnexpectedDataIsCopiedAtTheBuffersBandwidth) {
  const System system = plain_system(one_switch, {"mpi.unexpected.copy=true", "mpi.buffer_bandwidth=0.1 GB/s"});
  const Script script{{send_to(1, 0, Bytes(1000))}, {after(microseconds(50), receive_from(0, 0))}};
  EXPECT_NEAR(to_seconds(run_on(system, script).time), 60e-6, 1e-10);
}

}  // namespace
}  // namespace fabrisim
