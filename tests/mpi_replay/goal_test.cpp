#include <gtest/gtest.h>

#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

Result run_goal(const std::string& first, const std::string& second) {
  const Folder folder;
  return run_on(plain_system(one_switch),
                folder.write("t.goal", "num_ranks 2\n\nrank 0 {\n" + first + "\n}\nrank 1 {\n" + second + "\n}\n"));
}

TEST(Goal, DependenciesOrderTheTasksAndLinesDoNot) {
  const std::string send = "b: send 8 b to 1 tag 3 // late\r\n/* two\nlines */ a: calc 5000\n";
  const std::string receive = "b: calc 7000\na: recv 8b from -1 tag -1\n";
  EXPECT_EQ(run_goal(send + "b requires a", receive + "b requires a").time, microseconds(12) + plain_flight(8, 1));
  EXPECT_EQ(run_goal(send + "b requires a", receive + "b irequires a").time, microseconds(7));
  EXPECT_EQ(run_goal(send + "b Requires a", "b: CALC 7000\na: Recv 8B From -1 Tag 3\nb IREQUIRES a").time,
            microseconds(7));
  EXPECT_EQ(run_goal(send, receive + "b requires a").time, microseconds(7) + plain_flight(8, 1));
}

TEST(Goal, TagsHaveAll32Bits) {
  const std::string sends = "send 8b to 1 tag 3000000000\nsend 8b to 1 tag 4294967295";
  EXPECT_EQ(run_goal(sends, "recv 8b from 0 tag 3000000000\nrecv 8b from 0 tag 4294967295").unreceived.count.messages,
            0);
  EXPECT_EQ(lacks(error_of([&] { run_goal("send 8b to 1 tag 852516352", "recv 8b from 0 tag 3000000000"); }),
                  {"deadlock", "tag 3000000000"}),
            "");
  EXPECT_EQ(lacks(error_of([&] { run_goal("send 8b to 1 tag 4294967296", ""); }), {"t.goal:4", "4294967295"}), "");
}

TEST(Goal, CalcsShareTheRanksOneCore) {
  const Result result = run_goal("calc 1000\ncalc 2000 cpu 1", "");
  EXPECT_EQ(result.time, microseconds(3));
  EXPECT_EQ(result.approximations.size(), 1);
}

TEST(Goal, FaultsNameTheirLineAndDeadlocksTheirRanks) {
  const auto error = [](const std::string& first, const std::string& second = "") {
    return error_of([&] { run_goal(first, second); });
  };
  EXPECT_EQ(lacks(error("send 8b to 2"), {"t.goal:4", "from 0 to 1"}), "");
  EXPECT_EQ(lacks(error("a: calc 1.5"), {"t.goal:4"}), "");
  EXPECT_EQ(lacks(error("a: calc 1\na requires b"), {"t.goal:5", "'b' is not defined"}), "");
  EXPECT_EQ(lacks(error("a: calc 1\nb: calc 1\na requires b\nb irequires a"), {"loop"}), "");
  EXPECT_EQ(lacks(error("recv 1b from 1", "recv 1b from 0"), {"deadlock", "rank 0 -> rank 1 -> rank 0"}), "");
}

}  // namespace
}  // namespace fabrisim
