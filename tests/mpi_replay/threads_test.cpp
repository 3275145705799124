#include <gtest/gtest.h>

#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

void expect_same_run(const Result& split, const Result& alone) {
  EXPECT_EQ(split.digest, alone.digest);
  EXPECT_EQ(split.time, alone.time);
  EXPECT_EQ(split.total_messages(), alone.total_messages());
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause)
    EXPECT_EQ(split.last.path.spent(static_cast<Cause>(cause)), alone.last.path.spent(static_cast<Cause>(cause)));
}

TEST(Threads, OneTwoAndThreeGiveOneDigestAndOneCriticalPath) {
  for (const char* topology :
       {"{kind: torus, dims: [4, 3, 3]}", "{kind: fat-tree, down: [4, 3, 3], up: [2, 2]}",
        "{kind: dragonfly, groups: 6, switches_per_group: 3, nics_per_switch: 2, links_per_group_pair: 1}"}) {
    for (const char* routing : {"routing.algorithm=deterministic", "routing.algorithm=adaptive"}) {
      const System system = plain_system(topology, {routing, "node.cores=2"});
      for (const char* name : {"halo3d:ranks=72,size=6000,iterations=2", "alltoall:ranks=72,size=300"}) {
        SCOPED_TRACE(testing::Message() << topology << " " << routing << " " << name);
        const auto workload = load_workload(name);
        const Result alone = run_on(system, *workload);
        for (const std::uint32_t threads : {2U, 3U}) {
          const Result split =
              run_on(system, *workload, {.threads = threads, .least_nodes_a_thread = 1, .detailed = threads == 3});
          EXPECT_LT(split.serial_share, 1) << "the run was not split";
          expect_same_run(split, alone);
        }
      }
    }
  }
}

// A reply names a send that only the other thread has.
TEST(Threads, OneMayOnlyReceive) {
  constexpr RankId half = 2048;
  Script script(std::size_t{2} * half);
  for (RankId rank = 0; rank < half; ++rank) {
    for (RequestId request = 1; request <= 4; ++request) {
      script[rank].push_back(send_to(rank + half, 0, Bytes(5000), request));
      script[rank + half].push_back(receive_from(rank, 0, request));
    }
    for (RequestId request = 1; request <= 4; ++request) {
      for (const RankId own : {rank, rank + half}) script[own].push_back(wait_for(request));
    }
  }
  const System system = plain_system("{kind: fat-tree, down: [64, 64], up: [64]}", {"nic.message_rate=10M/s"});
  const auto workload = scripted(script);
  expect_same_run(run_on(system, *workload, {.threads = 2}), run_on(system, *workload, {.threads = 1}));
}

}  // namespace
}  // namespace fabrisim
