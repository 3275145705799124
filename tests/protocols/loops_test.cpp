#include "protocols/repeats/loops.hpp"

#include <gtest/gtest.h>

#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

using Shape = std::tuple<std::int64_t, std::uint32_t, std::int64_t>;

/// The start, the length and the iterations of each loop, in items that are named by letters.
std::vector<Shape> loops_in(const std::string& letters) {
  std::size_t next = 0;
  std::vector<Shape> shapes;
  for (const RankLoop& loop : find_rank_loops([&](LoopItem& item) {
         if (next == letters.size()) return false;
         item = {static_cast<std::uint64_t>(letters[next++])};
         return true;
       }))
    shapes.emplace_back(loop.body.start, loop.body.length, loop.iterations);
  return shapes;
}

std::string times(std::size_t count, const std::string& letters) {
  std::string all;
  while (count-- > 0) all += letters;
  return all;
}

TEST(Loops, AreFoundBetweenAStartAndAnEnd) {
  EXPECT_EQ(loops_in("xyz" + times(50, "abc") + "abq"), (std::vector<Shape>{{3, 3, 50}}));
  EXPECT_EQ(loops_in(times(100, "a") + "-" + times(60, "bc")), (std::vector<Shape>{{0, 1, 100}, {101, 2, 60}}));
  EXPECT_EQ(loops_in(times(7, "abc")), std::vector<Shape>());
  EXPECT_EQ(loops_in(""), std::vector<Shape>());
}

TEST(Loops, TheOuterOfTwoIsTaken) {
  EXPECT_EQ(loops_in(times(20, times(30, "ab") + "c")), (std::vector<Shape>{{0, 61, 20}}));
}

TEST(Loops, MayBeLongerThanWhatIsHeldInMemory) {
  EXPECT_EQ(loops_in("x" + times(50'000, "abc") + "y" + times(40'000, "de") + "z"),
            (std::vector<Shape>{{1, 3, 50'000}, {150'002, 2, 40'000}}));
}

TEST(Loops, EachThatIsFoundInRandomTextReallyRepeats) {
  Random random(1, for_workload, 0);
  std::size_t found = 0;
  for (int trial = 0; trial < 200; ++trial) {
    std::string text;
    for (std::uint32_t piece = between(random, 1, 6); piece > 0; --piece) {
      std::string body(between(random, 1, 9), ' ');
      for (char& letter : body) letter = static_cast<char>('a' + random.below(3));
      text += times(between(random, 1, trial % 20 == 0 ? 9000 : 60), body);
    }
    std::size_t free_from = 0;
    for (const auto& [start, length, iterations] : loops_in(text)) {
      const auto first = static_cast<std::size_t>(start);
      const auto count = static_cast<std::size_t>(iterations);
      EXPECT_GE(first, std::exchange(free_from, first + length * count));
      EXPECT_EQ(text.substr(first, length * count), times(count, text.substr(first, length)));
      ++found;
    }
  }
  EXPECT_GT(found, 200);
}

std::size_t job_loops(const std::vector<Operation>& first, const std::vector<Operation>& second) {
  Script script(2);
  for (int i = 0; i < 40; ++i) {
    script[0].insert(script[0].end(), first.begin(), first.end());
    script[1].insert(script[1].end(), second.begin(), second.end());
  }
  return scripted(script)->loops().size();
}

TEST(Loops, AJobHasOnlyThoseThatReceiveAndWaitForAllThatTheyStart) {
  const Operation send = send_to(1, 0, Bytes(8));
  EXPECT_EQ(job_loops({send}, {receive_from(0, 0)}), 1);
  EXPECT_EQ(job_loops({send}, {after(microseconds(1))}), 0);
  EXPECT_EQ(job_loops({send, after(microseconds(1), send)}, {receive_from(0, 0)}), 0);
  EXPECT_EQ(job_loops({send_to(1, 0, Bytes(8), 1)}, {receive_from(0, 0)}), 0);
  EXPECT_EQ(job_loops({send_to(1, 0, Bytes(8), 1), wait_for(1)}, {receive_from(0, 0)}), 1);
  EXPECT_EQ(job_loops({send, {.kind = OpKind::mark}}, {receive_from(0, 0)}), 0);
}

TEST(Loops, WithOtherPeersEachTimeMustReceiveWhatTheSameIterationSent) {
  const auto loops_if_received = [](std::int32_t later_by) {
    Script script(2);
    for (std::int32_t tag = 0; tag < 500; ++tag) {
      script[0].push_back(send_to(1, tag, Bytes(8)));
      script[1].push_back(receive_from(0, (tag + later_by) % 500));
    }
    return scripted(script)->loops();
  };
  EXPECT_TRUE(loops_if_received(0).at(0).varies_peers);
  EXPECT_TRUE(loops_if_received(1).empty());
}

}  // namespace
}  // namespace fabrisim
