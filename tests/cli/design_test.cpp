#include "cli/commands.hpp"

namespace fabrisim {
namespace {

using DesignCommand = CommandTest;

TEST_F(DesignCommand, EachDesignLoadsWithItsNodesAndItsCostWithinTheBudget) {
  const std::string design = "design alltoall:ranks=8,size=1KiB --ppn 1 --idle --seeds 1 --nodes 50 --radix 12";
  const Json rows = json(design + " --out designs")["rows"];
  EXPECT_EQ(lacks(column(rows, "machine").dump(), {"torus", "1to1", "2to1", "4to1", "dragonfly\"", "dragonfly-plus"}),
            "");
  for (const Json& row : rows) {
    const Json machine = json("describe designs/" + row["machine"].get<std::string>() + ".yaml");
    EXPECT_GE(machine["nodes"], 50) << row["machine"];
    EXPECT_EQ(machine["cost"], row["cost"]);
    EXPECT_LE(machine["nics"].get<int>() + 2 * machine["switch_links"].get<int>(), 12 * machine["switches"].get<int>());
  }
  std::vector<double> costs = column(rows, "cost");
  std::sort(costs.begin(), costs.end());
  EXPECT_EQ(json(fmt::format("{} --budget {:.0f}", design, (costs.at(2) + costs.at(3)) / 2))["rows"].size(), 3);
}

TEST_F(DesignCommand, ADesignsCablesFollowAGivenLengthOrPriceAMetre) {
  folder.write("prices.yaml",
               "switch: {fixed: 0, port: 0}\nnic: 0\ncopper: {fixed: 10, metre: 1, longest: 5}\noptical: {fixed: 50, "
               "metre: 2}\n");
  const auto cable = [&](const std::string& settings) {
    run("design barrier:ranks=2 --ppn 1 --idle --seeds 1 --nodes 4 --radix 4 --prices prices.yaml --out d --force " +
        settings);
    const Json machine = json("describe d/one-switch.yaml");
    return std::pair(machine["cost"].get<double>() / 4, machine["links"]["host"]["latency_s"].get<double>());
  };
  EXPECT_EQ(cable(""), std::pair(12.0, 10e-9));
  EXPECT_EQ(cable("--set links.length=100m"), std::pair(250.0, 500e-9));
  EXPECT_EQ(cable("--set cost.metre=3"), std::pair(16.0, 10e-9));
  const std::string own = " --set links.host.latency=7ns --set cost.cables.host=3";
  const std::string general = " --set links.latency=9ns --set cost.cable=4";
  EXPECT_EQ(cable(general), std::pair(4.0, 9e-9));
  EXPECT_EQ(cable(own + general), std::pair(3.0, 7e-9));
  EXPECT_EQ(cable(general + own), std::pair(3.0, 7e-9));
}

TEST_F(DesignCommand, ADesignNamesItsBudgetItsPricesAndWhatItRejected) {
  const std::string design = "design barrier:ranks=2 --ppn 1 --idle --seeds 1 --nodes 27 --radix 8 --budget 50000 ";
  const Json result = json(design);
  EXPECT_EQ(result["budget"], 50000);
  EXPECT_EQ(result["currency"], "USD");
  EXPECT_EQ(lacks(result["rows"][0]["cost_source"], {"slim-fly.yaml", "2014"}), "");
  EXPECT_EQ(result["rows"].size() + result["rejected"].size(), 7);
  EXPECT_EQ(lacks(run(design), {"budget of 50,000 USD", "USD over the budget", "needs switches of 11 ports"}), "");
  EXPECT_EQ(lacks(refusal(design + "--set cost.currency=EUR"), {"cost.currency", "list is in USD"}), "");
}

}  // namespace
}  // namespace fabrisim
