#include "mpi_replay/scenario/train_check.hpp"

#include <gtest/gtest.h>

#include "support/hybrid_trials.hpp"
#include "tools/api/fabrisim.hpp"

namespace fabrisim {
namespace {

Execution on_two_threads() { return {.threads = 2, .least_nodes_a_thread = 1}; }

Scenario crowded(const char* machine, const std::string& workload, std::uint64_t seed,
                 const char* placement = "random") {
  return {.machine = load_machine(machine),
          .workload = load_workload(workload),
          .layout = {4, placement, "first"},
          .seed = seed};
}

// Trains of eight made these 6.2% and 4.5% too slow, and 4.2% too quick.
TEST(TrainCheck, FallsBackToPacketsWhereTheJobWaitsInTheFabric) {
  for (const Scenario& scenario : {crowded("frontier", "halo1d:ranks=1024,size=192KiB,iterations=4,compute=20us", 1274),
                                   crowded("polaris", "halo2d:ranks=512,size=192KiB,iterations=2", 1380),
                                   crowded("polaris", "halo3d:ranks=864,size=192KiB,iterations=1,compute=20us", 389)}) {
    const BothModels both(scenario);
    EXPECT_FALSE(both.took_shortcuts()) << scenario.seed;
    EXPECT_FALSE(names_shortcuts(both.quick)) << scenario.seed;
  }
}

TEST(TrainCheck, TriesShorterTrainsFirst) {
  const Scenario scenario = crowded("polaris", "halo2d:ranks=864,size=384KiB,iterations=1,compute=20us", 1339, "block");
  const BothModels both(scenario);
  EXPECT_EQ(both.quick.shortcuts.longest_train, 4);
  EXPECT_NEAR(both.error(), 0, 0.02);
  EXPECT_EQ(run(scenario, on_two_threads()).digest, both.quick.digest);
}

// Trains made these 22% too slow and 14% too quick.
TEST(TrainCheck, FallsBackToPacketsWhereHandshakesNarrowlyBeatTheComputing) {
  const auto on_archer2 = [](const std::string& halo) {
    return Scenario{.machine = load_machine("archer2"), .workload = load_workload(halo), .layout = {1, "", "random"}};
  };
  for (const std::string halo :
       {"halo1d:ranks=8,size=2MiB,iterations=2,compute=335us", "halo2d:ranks=8,size=4MiB,iterations=2,compute=671us"}) {
    const Scenario overlapped = on_archer2(halo + ",overlap=true");
    const BothModels both(overlapped);
    EXPECT_FALSE(both.took_shortcuts());
    EXPECT_EQ(run(overlapped, on_two_threads()).digest, both.exact.digest);
    EXPECT_GT(run(on_archer2(halo)).shortcuts.longest_train, 1);
  }
}

// Trains made these 19% and 16% too slow.
TEST(TrainCheck, FallsBackToPacketsWhereARankWorksOnEachMessageOfAnIncast) {
  const Folder folder;
  for (const auto& row : {std::tuple("archer2", 4, mebibytes(16)), {"example-dragonfly", 16, mebibytes(64)}}) {
    const auto incast = [&](double work_ns_a_byte) {
      const auto [machine, senders, size] = row;
      const std::int64_t work_ns = std::llround(size.real() * work_ns_a_byte);
      std::string root = fmt::format("num_ranks {}\nrank 0 {{\n", senders + 1);
      std::string others;
      for (int rank = 1; rank <= senders; ++rank) {
        root += fmt::format("r{0}: recv {1}b from {0} tag 0\nc{0}: calc {2}\nc{0} requires r{0}\n", rank, size.count(),
                            work_ns);
        others += fmt::format("rank {} {{\ns: send {}b to 0 tag 0\n}}\n", rank, size.count());
      }
      return Scenario{.machine = load_machine(machine),
                      .workload = load_workload(
                          folder.write(fmt::format("{}.goal", work_ns), fmt::format("{}}}\n{}", root, others))),
                      .layout = {1, "", "random"}};
    };
    const Scenario working = incast(0.08);
    const BothModels both(working);
    EXPECT_FALSE(both.took_shortcuts());
    EXPECT_EQ(run(working, on_two_threads()).digest, both.exact.digest);
    const BothModels idle(incast(0.0001));
    EXPECT_GT(idle.quick.shortcuts.longest_train, 1);
    EXPECT_NEAR(idle.error(), 0, 0.02);
  }
}

TEST(TrainCheck, SaysSoWhereACostlyRunKeepsItsTrains) {
  const Result result = run({.machine = load_machine("lumi"),
                             .workload = load_workload("halo3d:ranks=8192,size=192KiB,iterations=4"),
                             .layout = {4, "", "random"}});
  EXPECT_EQ(result.shortcuts.longest_train, 8);
  EXPECT_GT(result.last.path.spent(Cause::fabric), result.time / 10);
  EXPECT_EQ(lacks(result.approximations.at(0), {"waits in the fabric", "--model packet"}), "");
}

/// A run of 100 us, whose 1,000 messages were all under way at once.
struct Judged {
  std::int64_t length = 8;
  std::int64_t in_fabric_us = 0;
  Time packet_time = nanoseconds(100);
  std::int64_t packets = 100'000;
  std::int64_t queued_percent = 10;
  std::int64_t skipped_times = 0;

  [[nodiscard]] TrainCheck check() const {
    TrainEvidence run{{1000, packets, WideSum{1000} * length, 100, queued_percent}};
    run.last.path.add(Cause::fabric, microseconds(in_fabric_us));
    run.last.path.compute_until(microseconds(100));
    TrainUse skipped;
    skipped.merge(run.use, skipped_times);
    return {run, skipped, {packet_time, 8, 1000, true}};
  }
};

TEST(TrainCheck, AllowsATenthOfTheTimeInTheFabricAndAFifthAtHalfTheLength) {
  EXPECT_TRUE(Judged{.in_fabric_us = 9}.check().passes());
  EXPECT_FALSE(Judged{.in_fabric_us = 11}.check().passes());
  EXPECT_TRUE((Judged{.length = 4, .in_fabric_us = 19}.check().passes()));
  EXPECT_EQ(Judged{.in_fabric_us = 11}.check().shorter_length(), 4);
  EXPECT_EQ(Judged{.in_fabric_us = 19}.check().shorter_length(), 1);
}

TEST(TrainCheck, AllowsAnyWaitInARoundOfVeryManyTrains) {
  Judged judged{.length = 64, .in_fabric_us = 90, .packet_time = nanoseconds(1)};
  EXPECT_TRUE(judged.check().passes());  // 1,562 trains
  judged.skipped_times = 2;
  EXPECT_FALSE(judged.check().passes());
  EXPECT_EQ(judged.check().shorter_length(), 16);
}

TEST(TrainCheck, ToleratesOnlyACostlyRunThatIsNotSaturated) {
  EXPECT_TRUE(Judged{.packets = 20'000'000}.check().is_tolerable());
  EXPECT_FALSE((Judged{.packets = 20'000'000, .queued_percent = 40}.check().is_tolerable()));
  EXPECT_FALSE(Judged{.skipped_times = 1000}.check().is_tolerable());
}

}  // namespace
}  // namespace fabrisim
