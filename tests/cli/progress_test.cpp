#include <gtest/gtest.h>

#include "support/fixtures.hpp"
#include "tools/cli/progress_meter.hpp"
#include "tools/studies/hand_out.hpp"

namespace fabrisim {
namespace {

TEST(Progress, TellsTheShareDoneAndTheTimeLeft) {
  const auto after_ten_seconds = [](double share, int step = 1) {
    return progress_text({.simulated = microseconds(5), .share = share}, step, std::chrono::seconds(10));
  };
  EXPECT_EQ(after_ten_seconds(0, 0), "0% done in 10 s, time left not known yet; reading and setting up");
  EXPECT_EQ(after_ten_seconds(0.001), "0.10% done in 10 s, about 2.8 h left; 5 us simulated");
  EXPECT_EQ(after_ten_seconds(0.25, 3), "25% of step 3 done in 10 s, about 30 s left; 5 us simulated");
  EXPECT_EQ(after_ten_seconds(1.5), "100% done in 10 s, about 0 s left; 5 us simulated");
}

TEST(Progress, WithinOneCollectiveFollowsItsMessages) {
  const System system = plain_system("{kind: fat-tree, down: [400]}", {"mpi.collectives.alltoall=pairwise"});
  std::vector<Progress> seen;
  Execution execution;
  execution.progress = [&](Progress progress) { seen.push_back(progress); };
  execution.progress_interval = {};
  const Time time = run_on(system, *load_workload("alltoall:ranks=400,size=4000"), execution).time;
  ASSERT_FALSE(seen.empty());
  for (const Progress& progress : seen) EXPECT_NEAR(progress.share, progress.simulated.real() / time.real(), 0.02);
}

TEST(Progress, OfAStudyCountsTheRunThatIsUnderWay) {
  std::vector<double> shares;
  Execution execution;
  execution.progress = [&](Progress progress) { shares.push_back(progress.share); };
  for_own_share(2, execution, 1, [](std::size_t /*index*/, const Execution& own) { own.progress({{}, 0.5}); });
  EXPECT_EQ(shares, (std::vector{0.0, 0.25, 0.5, 0.75, 1.0}));
}

}  // namespace
}  // namespace fabrisim
