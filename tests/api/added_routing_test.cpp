#include <gtest/gtest.h>

#include "models/routing/checked_routing.hpp"
#include "support/fixtures.hpp"
#include "tools/api/fabrisim.hpp"

namespace fabrisim {
namespace {

using Ways = std::function<void(const Crossing&, Candidates&)>;

class GivenWays final : public Routing {
 public:
  explicit GivenWays(Ways ways) : ways_(std::move(ways)) {}
  [[nodiscard]] RoutingTraits traits() const override { return {}; }
  void list(const Crossing& crossing, Candidates& candidates) const override { ways_(crossing, candidates); }

 private:
  Ways ways_;
};

/// What an alltoall on a ring of eight throws. Port 0 leads to the NIC, and 1 and 2 round the ring.
std::string error_with(const Ways& ways) {
  System system = plain_system("{kind: torus, dims: [8]}", {"switch.buffer=2048"});
  system.machine.routing = check_routing(std::make_unique<GivenWays>(ways), "mine", system.machine.wiring());
  return error_of([&] { run_on(system, "alltoall:ranks=8,size=8000"); });
}

TEST(AddedRouting, ACandidateThatBreaksARuleIsNamed) {
  const auto listing = [](const std::vector<Candidate>& all) {
    return error_with([&](const Crossing&, Candidates& candidates) {
      for (const Candidate& way : all) candidates.add(way);
    });
  };
  EXPECT_EQ(lacks(listing({}), {"mine", "no candidate"}), "");
  EXPECT_EQ(lacks(listing({{.port = 99}}), {"port 99"}), "");
  EXPECT_EQ(lacks(listing({{.port = 0}}), {"port 0", "no switch"}), "");
  EXPECT_EQ(lacks(listing({{.port = 1, .channel = 1}}), {"channel 1"}), "");
  EXPECT_EQ(lacks(listing({{.port = 1}, {.port = 2}}), {"several"}), "");
}

TEST(AddedRouting, APacketThatGoesToAndFroIsStopped) {
  System system = plain_system("{kind: torus, dims: [8]}");
  const Ways to_and_fro = [](const Crossing& crossing, Candidates& ways) { ways.add({1 + crossing.here % 2}); };
  system.machine.routing = check_routing(std::make_unique<GivenWays>(to_and_fro), "mine", system.machine.wiring());
  const Script script{{send_to(4, 0, Bytes(8))}, {}, {}, {}, {receive_from(0, 0)}};
  EXPECT_EQ(lacks(error_of([&] { run_on(system, script); }), {"has not arrived"}), "");
}

TEST(AddedRouting, ARingWithoutADatelineDeadlocksAndGivesNoTime) {
  const std::string error = error_with([](const Crossing&, Candidates& candidates) { candidates.add({1}); });
  EXPECT_EQ(lacks(error, {"the fabric has deadlocked"}), "");
}

TEST(AddedRouting, ANameThatIsTakenIsRefused) {
  for (const std::string_view name : {"dimension-order", "adaptive"})
    EXPECT_THROW(add_routing_algorithm({"torus", name, "", "", nullptr}), InputError);
}

}  // namespace
}  // namespace fabrisim
