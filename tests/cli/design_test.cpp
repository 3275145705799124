#include "cli/commands.hpp"

namespace fabrisim {
namespace {

class DesignCommand : public CommandTest {
 protected:
  const std::string quick = "design barrier:ranks=2 --ppn 1 --idle --allocation first --seeds 1 ";
};

TEST_F(DesignCommand, EachDesignHoldsItsNodesKeepsToTheRadixAndCostsItsBill) {
  const Json result = json(quick + "--nodes 27 --nics 2 --radix 12 --out designs");
  EXPECT_EQ(lacks(column(result["rows"], "machine").dump(),
                  {"torus-3d", "fat-tree-4to1", "rail-optimised-2to1", "planes-1to1", "dragonfly\"", "dragonfly-plus",
                   "hyperx", "slim-fly", "fat-tree-2to1-roce", "1to1-ultra-ethernet", "dragonfly-slingshot"}),
            "");
  for (const Json& row : result["rows"]) {
    SCOPED_TRACE(row["machine"].dump());
    const Json machine = json("describe designs/" + row["machine"].get<std::string>() + ".yaml");
    EXPECT_EQ(machine["nodes"], 27);
    EXPECT_EQ(machine["nics"], 54);
    EXPECT_EQ(machine["parts"], 1);
    EXPECT_LE(machine["switch_ports"], 12);
    EXPECT_EQ(machine["cost"], row["cost"]);
    double sum = 0;
    for (const Json& line : result["bill"]) sum += line["machine"] == row["machine"] ? line["cost"].get<double>() : 0;
    EXPECT_NEAR(sum, row["cost"], 1e-6);
  }
}

TEST_F(DesignCommand, ATechnologyBringsItsFabricAndItsPricesWithTheirBases) {
  const std::string design = quick + "--nodes 16 --radix 8 --shapes fat-tree-1to1 --force --out d ";
  EXPECT_EQ(shell(folder, "fabrisim " + design).err, "");
  const Json roce = json("describe d/fat-tree-1to1-roce.yaml");
  const Json slingshot = json("describe d/fat-tree-1to1-slingshot.yaml");
  EXPECT_EQ(roce["routing"], "ecmp");
  EXPECT_EQ(roce["links"]["host"]["bytes_per_s"], 50e9);
  EXPECT_EQ(slingshot["links"]["host"]["bytes_per_s"], 25e9);
  EXPECT_EQ(roce["library"], slingshot["library"]);
  EXPECT_EQ(lacks(roce["sources"]["cost.switch"], {"market-2026.yaml", "October 2026"}), "");
  EXPECT_EQ(lacks(slingshot["assumed"].dump(), {"cost.switch", "cost.nic", "cost.cables.host"}), "");
  run(design + "--technologies roce --set congestion_control.kind=none --set routing.algorithm=adaptive");
  EXPECT_EQ(json("describe d/fat-tree-1to1-roce.yaml")["routing"], "least-loaded");
}

TEST_F(DesignCommand, ChecksThatItsRankingSurvives) {
  const Json result = json(
      "design bcast:ranks=2,size=1MB --ppn 1 --idle --seeds 1 --nodes 4 --radix 4 --shapes one-switch --technologies "
      "slingshot,infiniband");
  EXPECT_EQ(column(result["designs"], "technology"), Json::array({"infiniband", "slingshot"}));
  EXPECT_EQ(result["ranking_survives"]["assumed_values"], true);
  EXPECT_EQ(lacks(result["verdict"].dump(), {"only assumed for slingshot;"}), "");
}

TEST_F(DesignCommand, LongCablesAreBilledWithTheirTransceivers) {
  folder.write("prices.yaml", R"(switch: {fixed: 100, port: 10}
nic: 7
copper: {fixed: 10, metre: 1, longest: 5}
optical: {fixed: 50, metre: 2, transceiver: 300, nic_transceiver: 400, tranceiver: 1}
technologies: {roce: {nic: 9}}
)");
  const std::string design = quick + "--nodes 4 --radix 8 --shapes one-switch --prices prices.yaml ";
  EXPECT_EQ(json(design)["rows"][0]["cost"], 180 + 4 * (9 + 12));
  EXPECT_EQ(json(design + "--set links.length=10m")["rows"][0]["cost"], 180 + 4 * (9 + 70 + 300 + 400));
  EXPECT_EQ(lacks(shell(folder, "fabrisim " + design + "--technologies slingshot").err,
                  {"optical.tranceiver has no effect", "no section for slingshot"}),
            "");
}

TEST_F(DesignCommand, CablesFollowAGivenLengthOrPriceAMetre) {
  folder.write("prices.yaml",
               "switch: {fixed: 0, port: 0}\nnic: 0\ncopper: {fixed: 10, metre: 1, longest: 5}\noptical: {fixed: 50, "
               "metre: 2}\n");
  const auto cable = [&](const std::string& settings) {
    run("design barrier:ranks=2 --ppn 1 --idle --seeds 1 --nodes 4 --radix 4 --shapes one-switch --prices prices.yaml "
        "--out d --force " +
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

TEST_F(DesignCommand, NamesItsBudgetItsPricesAndWhatItRejected) {
  const std::string design = quick + "--nodes 27 --radix 8 --prices slim-fly --budget 50000 --set cost.node=9000 ";
  const Json result = json(design);
  EXPECT_EQ(result["budget"], 50000);
  EXPECT_EQ(result["currency"], "USD");
  EXPECT_EQ(lacks(result["rows"][0]["cost_source"], {"slim-fly.yaml", "2014"}), "");
  for (const Json& row : result["designs"]) {
    EXPECT_LE(row["network_cost"], 50000);
    EXPECT_EQ(row["technology"], "generic");
  }
  for (const Json& row : result["over_budget"]) EXPECT_GT(row["cost"], 50000);
  EXPECT_EQ(lacks(run(design), {"budget of 50,000 USD", "USD over the budget", "needs switches of 11 ports"}), "");
  EXPECT_EQ(lacks(refusal(design + "--set cost.currency=EUR"), {"cost.currency", "list is in USD"}), "");
}

TEST_F(DesignCommand, RefusesWhatItCannotPropose) {
  for (const auto& [options, word] :
       {std::pair("--shapes tree", "fat-tree"), std::pair("--technologies ib", "infiniband"),
        std::pair("--shapes planes", "--nics"), std::pair("--set node.nics=2", "--nics"),
        std::pair("--shapes torus-2d --technologies roce", "torus"),
        std::pair("--technologies generic", "a price for the technology generic"),
        std::pair("--shapes hyperx --budget 1", "the cheapest costs")})
    EXPECT_EQ(lacks(refusal(quick + "--nodes 16 --radix 8 " + options), {word}), "");
}

}  // namespace
}  // namespace fabrisim
