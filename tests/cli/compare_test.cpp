#include "tools/studies/compare/compare.hpp"

#include "cli/commands.hpp"

namespace fabrisim {
namespace {

class Compare : public CommandTest {
 protected:
  /// Returns the option that names it.
  std::string bid(const std::string& name, const std::string& keys) {
    folder.write(name + ".yaml", fmt::format("extends: small.yaml\nname: {}\n{}\n", name, keys));
    return fmt::format(" --on {}.yaml", name);
  }

  const std::string compare = "compare alltoall:ranks=4,size=8KiB --ppn 1";
};

TEST_F(Compare, RanksByTimeAndLeavesMissingPricesNull) {
  const Json rows = json(compare + bid("unpriced", "links: {bandwidth: 0.25 GB/s}") +
                         bid("priced", "links: {bandwidth: 4 GB/s}\ncost: {switch: 1000, nic: 100, cable: 10}") +
                         bid("partly", "cost: {switch: 1000, nic: 100}"))["rows"];
  EXPECT_EQ(column(rows, "machine"), Json({"priced", "partly", "unpriced"}));
  EXPECT_EQ(column(rows, "cost"), Json({16 * 1000 + 16 * 100 + (32 + 16) * 10, nullptr, nullptr}));
  EXPECT_TRUE(rows[1]["performance_per_cost"].is_null());
  EXPECT_EQ(column(rows, "too_close_to_call"), Json({false, false, false}));
}

TEST_F(Compare, IdenticalMachinesAreTooCloseToCall) {
  const Json result = json(compare + bid("one", "") + bid("two", ""));
  EXPECT_EQ(result["rows"][0]["time_s"], result["rows"][1]["time_s"]);
  EXPECT_EQ(column(result["rows"], "too_close_to_call"), Json({true, true}));
  EXPECT_EQ(lacks(result["verdict"][0], {"Too close to call"}), "");
}

TEST_F(Compare, SaysWhenAWorkloadNeverLeavesItsNode) {
  const Json verdict =
      json("compare barrier:ranks=2 barrier:ranks=3 --idle --on small.yaml" + bid("two", ""))["verdict"];
  EXPECT_EQ(lacks(verdict.dump(), {"barrier:ranks=2 fits on one node"}), "");
  EXPECT_NE(lacks(verdict.dump(), {"barrier:ranks=3 fits on one node"}), "");
}

TEST_F(Compare, AMixIsTheWeightedMeanOfRunsAndABusyMachineIsSlower) {
  const std::string machines =
      " --on small.yaml" + bid("thin", "topology: {kind: fat-tree, down: [4, 4], up: [1]}") + " ";
  const Json rows = json(compare + " barrier:ranks=8 --weights 1,3 --idle --allocation first" + machines)["rows"];
  ASSERT_EQ(rows.size(), 2);
  for (const Json& row : rows) {
    const std::string on = " --ppn 1 --on " + row["machine"].get<std::string>() + ".yaml";
    const double alltoall = json("run alltoall:ranks=4,size=8KiB" + on)["time_s"];
    const double barrier = json("run barrier:ranks=8" + on)["time_s"];
    EXPECT_NEAR(row["time_s"], (alltoall + 3 * barrier) / 4, 1e-12);
  }
  const Json thin = json(compare + machines)["rows"][1];
  EXPECT_EQ(thin["machine"], "thin");
  EXPECT_GT(thin["time_s"], thin["idle_s"]);
}

TEST_F(Compare, SumsPowerAndFindsTheFrontier) {
  const auto priced = [&](const std::string& name, const char* bandwidth, int price) {
    return bid(name, fmt::format("links: {{bandwidth: {}}}\ncost: {{switch: {}, nic: 0, cable: 0}}\npower: {{switch: "
                                 "100 W, nic: 10 W, cable: 1 W}}",
                                 bandwidth, price));
  };
  const Json rows = json(compare + " --idle" + priced("quick", "4 GB/s", 30) + priced("cheap", "2 GB/s", 10) +
                         priced("neither", "1 GB/s", 20))["rows"];
  EXPECT_EQ(column(rows, "on_frontier"), Json({true, true, false}));
  EXPECT_EQ(rows[0]["power_w"], 16 * 100 + 16 * 10 + 48);
  EXPECT_EQ(rows[1]["performance_per_cost"], 1);
}

TEST_F(Compare, SaysWhenFasterComputeUpsetsTheRanking) {
  // 40 us on the wire at 1 GB/s, after 100 us of computing that `cores` halves.
  const Json result = json(
      "compare bcast:ranks=2,size=40000,compute=100us --ppn 1 --idle --allocation first --compute-scale cores=0.5" +
      bid("cores", "") + bid("links", "links: {bandwidth: 4 GB/s}"));
  EXPECT_EQ(column(result["rows"], "machine"), Json({"cores", "links"}));
  EXPECT_NEAR(result["rows"][0]["time_s"], 50e-6 + 41e-6, 5e-6);
  EXPECT_EQ(result["ranking_survives"]["faster_compute"], false);
  EXPECT_EQ(result["ranking_survives"]["assumed_values"], true);
  EXPECT_EQ(lacks(result["verdict"].dump(), {"links passes cores"}), "");
}

TEST_F(Compare, CostsHaveACurrencyAndASourceAndAreComparedInOneCurrencyOnly) {
  const std::string euros =
      compare + " --idle" +
      bid("euros", "sources: {quote: bid 7}\ncost: !quote {currency: eur, switch: 9, nic: 1, cable: !assumed 0}");
  const auto priced = [&](const std::string& name, const std::string& more) {
    return bid(name, "links: {bandwidth: 0.5 GB/s}\ncost: {switch: 1, nic: 1, cable: 0" + more + "}");
  };
  const Json same = json(euros + priced("bare", ""));
  EXPECT_EQ(same["currency"], "EUR");
  EXPECT_EQ(column(same["rows"], "cost_source"), Json::array({"assumed (cost.cable); bid 7 (cost.nic, cost.switch)",
                                                              "given in bare.yaml without a source"}));
  EXPECT_EQ(lacks(same["verdict"].dump(), {"bare gives most speed", "bare name no currency"}), "");

  const Json mixed = json(euros + priced("dollars", ", currency: USD"));
  EXPECT_TRUE(mixed["currency"].is_null());
  EXPECT_EQ(column(mixed["rows"], "currency"), Json::array({"EUR", "USD"}));
  EXPECT_EQ(column(mixed["rows"], "performance_per_cost"), Json({nullptr, nullptr}));
  EXPECT_EQ(column(mixed["rows"], "on_frontier"), Json({false, false}));
  EXPECT_EQ(lacks(mixed["verdict"].dump(), {"EUR and USD", "not compared"}), "");
  EXPECT_EQ(lacks(refusal(euros + priced("sign", ", currency: $")), {"sign.yaml", "cost.currency", "EUR"}), "");
}

TEST_F(Compare, RefusesLifetimesOfDifferentLengths) {
  const auto over = [&](const std::string& name, int years) {
    return bid(name, fmt::format("cost: {{node: 9, switch: 1, nic: 1, cable: 1, years: {}, support: 5%, kwh: 0.2}}\n"
                                 "power: {{node: 9 W, switch: 1 W, nic: 1 W}}",
                                 years));
  };
  const std::string both = compare + " --idle" + over("long", 5) + over("short", 3);
  EXPECT_EQ(lacks(refusal(both), {"short is costed over 3 years and long over 5"}), "");
  EXPECT_EQ(column(json(both + " --set cost.years=5")["rows"], "performance_per_cost"), Json({1.0, 1.0}));
}

TEST_F(Compare, CoresThatArePaidForWork) {
  const auto with = [&](const std::string& name, int cores, int price) {
    return bid(name, fmt::format("node: {{cores: {}}}\ncost: {{node: {}, switch: 0, nic: 0, cable: 0}}", cores, price));
  };
  const std::string both = "compare barrier:ranks=8,compute=1s --idle" + with("thin", 1, 100) + with("fat", 4, 200);
  const Json rows = json(both)["rows"];
  EXPECT_EQ(rows[0]["machine"], "fat");
  EXPECT_NEAR(rows[1]["performance_per_cost"], 0.5, 1e-3);
  EXPECT_EQ(lacks(json(both + " --ppn 1")["verdict"].dump(), {"fat has 4 cores a node and thin has 1"}), "");
}

TEST_F(Compare, TheRestOfALastNodeIsNotCharged) {
  const auto with = [&](const std::string& name, int cores, int price) {
    return bid(name, fmt::format("node: {{cores: {}}}\ncost: {{node: {}, switch: 0, nic: 0, cable: 0}}", cores, price));
  };
  for (const int ranks : {4, 8, 12}) {
    const Json rows = json(fmt::format("compare barrier:ranks={},compute=1s --idle --seeds 1", ranks) +
                           with("four", 4, 100) + with("six", 6, 125))["rows"];
    EXPECT_EQ(rows[0]["machine"], "six");
    EXPECT_NEAR(rows[1]["performance_per_cost"], (4 / 100.0) / (6 / 125.0), 1e-3);
  }
}

TEST_F(Compare, AMissingWattageIsNamedAndLeavesNoRecommendation) {
  const auto with = [&](const std::string& name, int price, const char* watts) {
    return bid(name, fmt::format("cost: {{node: {}, switch: 0, nic: 0, cable: 0, years: 5, support: 5%, kwh: 0.2}}\n"
                                 "power: {{switch: 0 W, {}}}",
                                 price, watts));
  };
  const std::string both =
      compare + " --idle --seeds 1" + with("hot", 10'000, "node: 2 kW") + with("cool", 11'000, "node: 500 W, nic: 0 W");
  const Json lacking = json(both);
  EXPECT_EQ(lacking["cost_basis"], "purchase");
  EXPECT_TRUE(lacking["recommended"].is_null());
  EXPECT_EQ(lacks(lacking["verdict"].dump(), {"hot lacks power.nic"}), "");
  const Json whole = json(both + " --set power.nic=0W");
  EXPECT_EQ(whole["recommended"], "cool");
  EXPECT_NEAR(whole["rows"][0]["compared_cost"], 16 * (11'000 * 1.25 + 0.5 * 8766 * 5 * 0.2), 1e-6);
}

TEST_F(Compare, NodesCountInTheCostOfAllOrOfNone) {
  const Json result =
      json(compare + " --idle --seeds 1" + bid("whole", "cost: {node: 99, switch: 1, nic: 0, cable: 0}") +
           bid("fabric", "cost: {switch: 2, nic: 0, cable: 0}"));
  EXPECT_EQ(result["cost_basis"], "network");
  EXPECT_EQ(column(result["rows"], "compared_cost"), Json({16, 32}));
  EXPECT_EQ(column(result["rows"], "performance_per_cost"), Json({1.0, 0.5}));
  EXPECT_EQ(column(result["rows"], "on_frontier"), Json({true, false}));
}

TEST_F(Compare, ALeadInEveryPairOfRunsCountsHoweverTheRunsSpread) {
  const std::string command = "compare alltoall:ranks=8,size=64KiB --ppn 1 --idle --on small.yaml";
  const Json result = json(command + bid("slower", "links: {bandwidth: 0.95 GB/s}"));
  EXPECT_GT(result["rows"][0]["spread"], 0.06);
  EXPECT_EQ(result["recommended"], "small");
  EXPECT_TRUE(too_close_to_call({{1, 2, 3}}, {{2, 3, 2.9}}));
  EXPECT_TRUE(too_close_to_call({{1, 2, 3}}, {{1.01, 2.01, 3.01}}));
}

TEST_F(Compare, RecommendsOnlyWhatTheRealMachinesRangesCannotReverse) {
  const auto real = [&](const std::string& name, double gigabytes_per_s, const char* measured) {
    return bid(name, fmt::format("links: {{bandwidth: {} GB/s}}\naccuracy: {{of: {}, low: 0.8, high: 2}}",
                                 gigabytes_per_s, measured));
  };
  const std::string command = "compare bcast:ranks=2,size=1MB --ppn 1 --idle --seeds 1" + real("slow", 1, "slow");
  const std::string twice = command + real("quick", 2, "quick");
  const Json overlapping = json(twice + " --out kept");
  EXPECT_TRUE(overlapping["recommended"].is_null());
  EXPECT_EQ(overlapping["ranking_survives"]["ranges"], false);
  const Json& row = overlapping["rows"][0];
  EXPECT_NEAR(row["range_s"][0].get<double>() / row["time_s"].get<double>(), 0.8, 1e-6);
  EXPECT_NEAR(row["range_s"][1].get<double>() / row["time_s"].get<double>(), 2, 1e-6);
  EXPECT_EQ(json(twice + " --out kept")["rows"], overlapping["rows"]);
  EXPECT_TRUE(json(twice + " --model analytic")["recommended"].is_null());
  EXPECT_EQ(json(command + real("quicker", 3, "quicker"))["recommended"], "quicker");
  // The errors of one machine's measurements are the same on both.
  EXPECT_EQ(json(command + real("sibling", 2, "slow"))["recommended"], "sibling");
}

TEST_F(Compare, VariesWhatAFitLeftLoose) {
  const std::string source = output_of("grep '^  loose:' '" FABRISIM_SOURCE "/configs/machines/archer2.yaml'");
  const auto recommended = [&](const char* tag) {
    return json("compare bcast:ranks=2,size=1MB --ppn 1 --idle --seeds 1 --on small.yaml" +
                bid("other", fmt::format("sources:\n  fitted: fitted\n{}links: {{bandwidth: !{} 1.1 GB/s}}", source,
                                         tag)))["recommended"];
  };
  EXPECT_EQ(recommended("fitted"), "other");
  EXPECT_TRUE(recommended("loose").is_null());
}

TEST_F(Compare, RecommendsOnlyWhatAssumedPricesCannotReverse) {
  const auto recommended = [&](const char* cheap, const char* dear) {
    const auto with = [&](const char* name, const char* prices) {
      return bid(name, fmt::format("cost: {{{}, switch: 0, cable: 0, years: 1, support: 0, kwh: 0.1}}\n"
                                   "power: !assumed {{node: 0.01 kW, nic: 0 W, switch: 0 W, pue: 1}}",
                                   prices));
    };
    return json(compare + " --idle --seeds 1" + with("cheap", cheap) + with("dear", dear))["recommended"];
  };
  EXPECT_EQ(recommended("node: 1000, nic: 0", "node: 1100, nic: 0"), "cheap");
  EXPECT_TRUE(recommended("node: !assumed 1000, nic: 0", "node: 1100, nic: 0").is_null());
  EXPECT_TRUE(recommended("node: !assumed 1000, nic: 0", "node: !assumed 1450, nic: 0").is_null());
  EXPECT_EQ(recommended("node: !assumed 1000, nic: 0", "node: !assumed 1550, nic: 0"), "cheap");
  // One guess for both is wrong on both alike.
  EXPECT_EQ(recommended("node: !assumed 1000, nic: !assumed 10", "node: !assumed 1000, nic: 100"), "cheap");
}

TEST_F(Compare, AFasterNicBringsNoMoreBackground) {
  const std::string fast = bid("fast", "links: {host: {bandwidth: 4 GB/s}}");
  const Json rows =
      json(compare + " --on small.yaml" + fast + " --background 40% --seeds 1 --allocation first")["rows"];
  const Json alone = json("run alltoall:ranks=4,size=8KiB --ppn 1 --background 10%" + fast);
  EXPECT_EQ(rows[rows[0]["machine"] == "fast" ? 0 : 1]["time_s"], alone["time_s"]);
}

TEST_F(Compare, RecommendsOnlyWhatAssumedValuesCannotReverse) {
  const auto recommended = [&](const char* bandwidth) {
    return json("compare bcast:ranks=2,size=1MB --ppn 1 --idle --on small.yaml" +
                bid("other", fmt::format("links: {{bandwidth: {}}}", bandwidth)))["recommended"];
  };
  EXPECT_EQ(recommended("1.1 GB/s"), "other");
  EXPECT_TRUE(recommended("!assumed 1.1 GB/s").is_null());
  EXPECT_EQ(recommended("!assumed 2 GB/s"), "other");
}

TEST_F(Compare, VariesAnAssumedEfficiency) {
  folder.write("lossy.yaml", "extends: small.yaml\nname: lossy\nlinks: {efficiency: !assumed 0.5}\n");
  const Json lossy =
      json("compare bcast:ranks=2,size=10MB --ppn 1 --idle --seeds 1 --on small.yaml --on lossy.yaml")["variants"][1];
  EXPECT_NEAR(lossy["assumed_worse_s"].get<double>() / lossy["as_given_s"].get<double>(), 1.2, 0.001);
  EXPECT_NEAR(lossy["assumed_better_s"].get<double>() / lossy["as_given_s"].get<double>(), 0.8, 0.001);
}

}  // namespace
}  // namespace fabrisim
