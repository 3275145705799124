#include "tools/cli/session.hpp"

#include <gtest/gtest.h>

namespace fabrisim {
namespace {

TEST(Progress, TellsTheTimeLeftOnceItKnowsEnough) {
  const auto after_ten_seconds = [](double share) {
    return progress_text({.simulated = microseconds(5), .share = share}, std::chrono::seconds(10));
  };
  EXPECT_EQ(after_ten_seconds(0.001), "simulated 5 us in 10 s");
  EXPECT_EQ(after_ten_seconds(0.25), "simulated 5 us in 10 s; about 30 s left");
  EXPECT_EQ(after_ten_seconds(1.5), "simulated 5 us in 10 s; about 0 s left");
}

}  // namespace
}  // namespace fabrisim
