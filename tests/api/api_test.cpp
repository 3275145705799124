#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "support/fixtures.hpp"
#include "tools/api/fabrisim.hpp"

namespace fabrisim {
namespace {

/// Between two nodes on one switch.
Scenario one_message() {
  Scenario scenario{.machine = load_machine("example-fat-tree"),
                    .workload = load_workload("bcast:ranks=2,size=476"),
                    .layout = {.ranks_per_node = 1}};
  scenario.machine.use_library("ideal").set("switch.latency", nanoseconds(50));
  return scenario;
}

TEST(Api, ChangingACopyOfAScenarioLeavesTheOriginalAlone) {
  const Scenario original = one_message();
  Scenario copy = original;
  copy.machine.set("switch.latency", nanoseconds(150));
  const Result before = run(original);
  EXPECT_EQ(run(copy).time - before.time, nanoseconds(100));
  EXPECT_EQ(run(original).digest, before.digest);
}

TEST(Api, AResultOutlivesTheScenarioThatItWasGiven) {
  const Result result = run(one_message());
  EXPECT_EQ(result.machine().switches.latency, nanoseconds(50));
  EXPECT_EQ(run(result.scenario()).digest, result.digest);
}

TEST(Api, ASweepsPointsAreTheRunsThatTheyStandFor) {
  const std::vector latencies{nanoseconds(10), nanoseconds(30), nanoseconds(70)};
  const Sweep grid = sweep(one_message(), {.axes = {vary("switch.latency", latencies)}}, {.threads = 2});
  ASSERT_EQ(grid.points.size(), latencies.size());
  for (const SweepPoint& point : grid.points) {
    Scenario scenario = one_message();
    scenario.machine.set("switch.latency", latencies[point.values[0]]);
    EXPECT_EQ(point.result.required().digest, run(scenario).digest);
  }
}

TEST(Api, AStoredRunHoldsAScenarioThatNoCommandLineCouldGive) {
  const Folder folder;
  Scenario scenario{.machine = load_machine("example-torus"),
                    .workload = load_workload("halo3d:ranks=8,size=9000,iterations=2,compute=3us"),
                    .layout = {.ranks_per_node = 1, .allocation = "random", .order = {3, 1, 4, 0, 5, 2, 7, 6}},
                    .seed = 9,
                    .jitter = 0.25};
  const Result result = run(scenario, {.detailed = true});
  View(result).store(folder.path("run"));
  const StoredResult stored = load_result(folder.path("run"));
  EXPECT_EQ(stored.command(), "run");
  EXPECT_EQ(stored.time(), result.time);
  EXPECT_EQ(stored.numbers("ranks", "end_s").size(), 8);
  EXPECT_EQ(run(stored.scenario()).digest, result.digest);
  EXPECT_EQ(nlohmann::json::parse(stored.json()), nlohmann::json::parse(View(result).json()));
}

TEST(Api, StoringReplacesAResultOnlyIfAsked) {
  const Folder folder;
  Scenario scenario = one_message();
  const Result first = run(scenario, {.detailed = true});
  View(first).store(folder.path("run"));
  scenario.machine.set("switch.latency", nanoseconds(60));
  const Result second = run(scenario, {.detailed = true});
  EXPECT_THROW(View(second).store(folder.path("run")), InputError);
  EXPECT_EQ(load_result(folder.path("run")).digest(), first.digest);
  View(second).store(folder.path("run"), View::Existing::replace);
  EXPECT_EQ(load_result(folder.path("run")).digest(), second.digest);
}

TEST(Api, AResultOfFormatOneGivesItsScenario) {
  const StoredResult stored = load_result(FABRISIM_SOURCE "/tests/data/format_1.h5");
  const Scenario scenario = stored.scenario();
  EXPECT_EQ(scenario.machine.model(), NetworkModel::packet);
  EXPECT_EQ(scenario.workload->info().ranks, 4);
  EXPECT_EQ(run(scenario).time, stored.time());
}

TEST(Api, AScenarioThatCannotRunIsRefusedWithItsCause) {
  const auto error = [](const std::function<void(Scenario&)>& change) {
    Scenario scenario = one_message();
    change(scenario);
    return error_of([&] { run(scenario); });
  };
  EXPECT_EQ(lacks(error([](Scenario& s) { s.workload = nullptr; }), {"workload"}), "");
  EXPECT_EQ(lacks(error([](Scenario& s) { s.machine = {}; }), {"machine"}), "");
  EXPECT_EQ(lacks(error([](Scenario& s) { s.machine.set("switch.latncy", Time()); }), {"switch.latncy"}), "");
  EXPECT_EQ(lacks(error([](Scenario& s) { s.layout.order = {0, 0}; }), {"order"}), "");
  EXPECT_EQ(lacks(error([](Scenario& s) { s.layout.slots = {{}}; }), {"1 slot for 2 ranks"}), "");
  EXPECT_EQ(lacks(error([](Scenario& s) { s.layout.slots = {{}, {.node = 1U << 20U}}; }), {"no node 1048576"}), "");
  EXPECT_NE(error([](Scenario& s) { s.compute_scale = -1; }), "");
}

TEST(Api, ADeadlockIsAnExceptionOfItsOwn) {
  Scenario scenario = one_message();
  scenario.workload = scripted({{receive_from(1, 0)}, {receive_from(0, 0)}});
  EXPECT_THROW(run(scenario), Deadlock);
}

}  // namespace
}  // namespace fabrisim
