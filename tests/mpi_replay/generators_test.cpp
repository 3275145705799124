#include "mpi_replay/workloads/generators.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "support/engines.hpp"
#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

std::unique_ptr<Workload> skeleton_of(std::uint32_t ranks, Skeleton::Body body) {
  Skeleton skeleton(ranks);
  skeleton.loop(2, std::move(body));
  return skeleton.build("mine");
}

/// Covers every generator in the registry, with its default options.
TEST(Generators, EachEndsWithAllMessagesReceivedAndHasOneDigest) {
  const System system = plain_system("{kind: fat-tree, down: [4, 4], up: [2]}");
  for (const Generator& generator : generators()) {
    for (const int ranks : {1, 2, 7, 12}) {
      const auto workload = generate(fmt::format("{}:ranks={}", generator.name, ranks));
      if (workload->info().needs_gpus || workload->info().needs_storage) continue;  // they have their own tests
      SCOPED_TRACE(workload->info().name);
      const Result result = run_on(system, *workload);
      EXPECT_EQ(result.unreceived.count.messages, 0);
      if (ranks == 7) {
        EXPECT_EQ(run_on(system, *workload, {make_heap_engine}).digest, result.digest);
      }
    }
  }
}

TEST(Generators, AnAddedOneLoadsByNameWithItsOwnOptions) {
  const auto token = [](Settings& options, Skeleton& skeleton) {
    const Bytes size = options.bytes({"token", "100", "the message"});
    skeleton.loop(read_iterations(options, "1"), [=](const MpiRank& mpi) {
      if (mpi.rank() > 0) mpi.receive(mpi.rank() - 1);
      mpi.compute(microseconds(1));
      if (mpi.rank() + 1 < mpi.size()) mpi.send(mpi.rank() + 1, size);
    });
  };
  if (generators().back().name != "token") add_generator({"token", "passes a token along", token});
  const Result result = run_on(plain_system(one_switch), "token:ranks=4,token=0.5KiB");
  EXPECT_EQ(result.time, microseconds(4) + plain_flight(512, 1) * 3);
  EXPECT_EQ(lacks(error_of([] { load_workload("token:ranks=4,tokn=1"); }), {"tokn", "token"}), "");
  EXPECT_EQ(lacks(error_of([&] { add_generator({"fft", "", token}); }), {"fft already"}), "");
  EXPECT_EQ(lacks(error_of([&] { add_generator({"My:ring", "", token}); }), {"lower-case"}), "");
}

TEST(Skeletons, CallsKeepTheirOrderAndWaitallCoversEveryRequest) {
  const auto workload = skeleton_of(2, [](const MpiRank& mpi) {
    const MpiRequest first = mpi.irecv(1 - mpi.rank(), 5);
    mpi.compute(microseconds(1));
    mpi.compute(microseconds(2));
    mpi.isend(1 - mpi.rank(), Bytes(8), 5);
    mpi.wait(first);
    mpi.rget(0, Bytes(8));
    mpi.flush_all();
    mpi.waitall();
    mpi.barrier();
  });
  using enum OpKind;
  const std::vector<std::pair<OpKind, RequestId>> expected{{receive, 1},   {send, 2},      {wait, 1},
                                                           {one_sided, 3}, {one_sided, 0}, {wait, 1},
                                                           {wait, 2},      {wait, 3},      {collective, 0}};
  const std::vector<Operation> operations = operations_of(*workload, 1);
  ASSERT_EQ(operations.size(), 2 * expected.size());
  for (std::size_t i = 0; i < operations.size(); ++i) {
    EXPECT_EQ(std::pair(operations[i].kind, operations[i].request), expected[i % expected.size()]) << i;
    EXPECT_EQ(operations[i].compute, microseconds(operations[i].kind == send ? 3 : 0)) << i;
  }
}

TEST(Skeletons, PeersAndRootsAreRanksWithinTheCommunicator) {
  Skeleton skeleton(6);
  skeleton.allow_wildcards();
  const CommunicatorSplit by_parity = skeleton.split([](std::int64_t rank) { return rank % 2; });
  skeleton.once([=](const MpiRank& world) {
    const MpiRank mpi = world.on(by_parity);
    mpi.irecv(MpiRank::any_source, MpiRank::any_tag);
    mpi.send((mpi.rank() + 1) % mpi.size(), Bytes(8), 7);
    mpi.waitall();
    mpi.bcast(Bytes(8), 2);
  });
  const auto workload = skeleton.build("mine");
  EXPECT_EQ(operations_of(*workload, 3).at(1).peer, 5);
  const CollectiveCall call = collectives_of(*workload, 3).at(0);
  EXPECT_EQ(std::tuple(call.size, call.me, call.root), std::tuple(3, 1, 2));
  const Result result = run_on(plain_system(one_switch), *workload);
  EXPECT_EQ(result.p2p.messages, 6);
  EXPECT_EQ(result.unreceived.count.messages, 0);
}

TEST(Skeletons, AMistakeNamesTheWorkloadTheRankAndTheCall) {
  const std::vector<std::pair<Skeleton::Body, std::string>> mistakes{
      {[](const MpiRank& mpi) { mpi.receive(mpi.rank() - 1); }, "rank 0, iteration 0: a receive names rank -1"},
      {[](const MpiRank& mpi) { mpi.isend(mpi.rank() + 1, Bytes()); }, "names rank 4, but the job has ranks 0 to 3"},
      {[](const MpiRank& mpi) { mpi.bcast(Bytes(), 3 + mpi.iteration()); }, "iteration 1: bcast names rank 4"},
      {[](const MpiRank& mpi) { mpi.put(4, Bytes()); }, "a one-sided call names rank 4"},
      {[](const MpiRank& mpi) { mpi.allreduce(Bytes(-1)); }, "not -1 bytes"},
      {[](const MpiRank& mpi) { mpi.irecv(0, -1); }, "a tag from 0"},
      {[](const MpiRank& mpi) { mpi.compute(Time(-1)); }, "compute takes a time from 0"},
      {[](const MpiRank& mpi) { mpi.irecv(MpiRank::any_source); }, "allow_wildcards"},
      {[](const MpiRank& mpi) { mpi.gpu(GpuStep::launch); }, "require_gpus"},
      {[](const MpiRank& mpi) { mpi.wait(MpiRequest{1}); }, "wait needs a request"}};
  const System system = plain_system(one_switch);
  for (const auto& mistake : mistakes)
    EXPECT_EQ(lacks(error_of([&] { run_on(system, *skeleton_of(4, mistake.first)); }), {"mine: ", mistake.second}), "");
}

TEST(Skeletons, ProgressCountsTheBodiesOfAllLoops) {
  Skeleton skeleton(1);
  const auto barrier = [](const MpiRank& mpi) { mpi.barrier(); };
  skeleton.loop_steps(2, {{barrier, 3}, {barrier, 0}, {barrier}});
  skeleton.loop(2, barrier);
  const auto workload = skeleton.build("mine");
  const auto stream = workload->open();
  int made = 0;
  for (Operation operation; stream->next(0, operation);) EXPECT_DOUBLE_EQ(stream->share_done(0, 1), ++made / 10.0);
  EXPECT_EQ(made, 10);
}

}  // namespace
}  // namespace fabrisim
