#include "cli/commands.hpp"

namespace fabrisim {
namespace {

/// 20 nodes on 4 leaves, each with 2 uplinks to each of 2 spines.
class BillOfMaterials : public CommandTest {
 protected:
  BillOfMaterials() {
    folder.write("bid.yaml", R"(topology: {kind: fat-tree, down: [5, 4], up: [4], parallel: [2]}
cost: {currency: EUR, nic: 100, switch: 1000, switches: {spine1: 3000}, cable: 10, transceivers: {level1: 50}}
power: {nic: 20 W, switch: 100 W, switches: {spine1: 200 W}, transceiver: 5 W}
)");
  }

  Json bid(const std::string& options = "") { return json("describe bid.yaml " + options); }

  static constexpr int network = 20 * 100 + 4 * 1000 + 2 * 3000 + (20 + 16) * 10 + 32 * 50;
  static constexpr int watts = 20 * 20 + 4 * 100 + 2 * 200 + 32 * 5;
  const std::string upkeep = " --set cost.years=5 --set cost.support=10% --set cost.kwh=0.2";
};

TEST_F(BillOfMaterials, AddsUpByClassWithTheNodesWhereTheyHaveAPrice) {
  EXPECT_EQ(bid()["cost"], network);
  EXPECT_EQ(bid()["power_w"], watts);
  const Json whole = bid("--set cost.node=7000");
  EXPECT_EQ(whole["cost"], network + 20 * 7000);
  EXPECT_EQ(whole["network_cost"], network);
  EXPECT_EQ(whole["currency"], "EUR");
  EXPECT_EQ(column(whole["bill"], "cost"), Json({140000, 2000, 4000, 6000, 200, 160, 1600}));
  EXPECT_EQ(lacks(run("describe bid.yaml"), {"Bill of materials", "3,000.00", "13,960 EUR, without the nodes"}), "");
  EXPECT_EQ(lacks(run("describe bid.yaml --csv bill"), {"item,class,count,price,cost", "transceiver,level1,32,50"}),
            "");
}

TEST_F(BillOfMaterials, SplitLinksShareAPortItsTransceiverAndACableToNics) {
  const Json split =
      bid("--set links.host.split=2 --set links.level1.split=2 --set cost.transceivers.host=80 --set "
          "cost.nic_transceiver=30 --set switch.radix=5");
  EXPECT_EQ(split["switch_ports"], 3 + 2);
  EXPECT_EQ(split["cost"], 20 * 100 + 4 * 1000 + 2 * 3000 + (12 + 16) * 10 + 12 * 80 + 20 * 30 + 16 * 50);
}

TEST_F(BillOfMaterials, OnlyOpticalCablesHaveTransceiversAndThoseNeedAPrice) {
  EXPECT_EQ(bid("--set links.level1.optical=25%")["cost"], network - 24 * 50);
  EXPECT_TRUE(bid("--set links.host.optical=100%")["cost"].is_null());
  EXPECT_EQ(lacks(run("describe bid.yaml --set links.host.optical=100%"), {"needs cost.transceivers.host"}), "");
  EXPECT_EQ(lacks(shell(folder, "fabrisim describe small.yaml --set cost.nic_transceiver=5").err, {"no effect"}), "");
}

TEST_F(BillOfMaterials, ALifetimeIsPurchaseSupportAndEnergy) {
  const Json life = bid(upkeep + " --set power.pue=1.25 --set cost.node=7000 --set power.node=500W");
  const double purchase = network + 20 * 7000;
  const double energy = (watts + 20 * 500) / 1000.0 * 1.25 * 8766 * 5 * 0.2;
  EXPECT_NEAR(life["support_cost"], purchase / 2, 1e-6);
  EXPECT_NEAR(life["energy_cost"], energy, 1e-6);
  EXPECT_NEAR(life["lifetime_cost"], 1.5 * purchase + energy, 1e-6);
}

TEST_F(BillOfMaterials, ALifetimeIsMissingUnlessAllThatIsBoughtIsAlsoPowered) {
  EXPECT_FALSE(bid(upkeep)["lifetime_cost"].is_null());
  for (const auto& [options, need] : {std::pair(upkeep + " --set cost.node=1", "needs power.node"),
                                      std::pair(upkeep + " --set power.node=1W", "needs cost.node"),
                                      std::pair(std::string("--set cost.years=5"), "needs cost.support, cost.kwh")}) {
    EXPECT_TRUE(bid(options)["lifetime_cost"].is_null()) << options;
    EXPECT_EQ(lacks(run("describe bid.yaml " + options), {need}), "");
  }
}

TEST_F(BillOfMaterials, RefusesTooSmallASwitchAndAClassThatItLacks) {
  EXPECT_EQ(bid("--set switch.radix=9")["switch_ports"], 9);
  EXPECT_EQ(lacks(refusal("describe bid.yaml --set switch.radix=8"), {"switch.radix", "leaf0 needs 9 ports"}), "");
  EXPECT_EQ(lacks(refusal("describe bid.yaml --set cost.switches.spine=1"), {"cost.switches.spine1"}), "");
}

}  // namespace
}  // namespace fabrisim
