#include <fmt/format.h>
#include <gtest/gtest.h>

#include "models/routing/idle_route.hpp"
#include "models/topology/host_list.hpp"
#include "sim/text.hpp"
#include "support/fixtures.hpp"
#include "tools/studies/describe/describe.hpp"

namespace fabrisim {
namespace {

TEST(HostList, ExpandsAsSlurmDoes) {
  EXPECT_EQ(join(expand_host_list("n[08-10,3] r[0-1]x[9-10],login")),
            "n08, n09, n10, n3, r0x9, r0x10, r1x9, r1x10, login");
  for (const char* bad : {"n[3-1]", "n[1", "n1]", "n[]", "n[a]", "n[0-99999][0-99999]"}) {
    EXPECT_NE(error_of([&] { expand_host_list(bad); }), "") << bad;
  }
}

class SiteFile : public testing::Test {
 protected:
  System load(const std::string& text, std::vector<std::string> settings = {}) {
    return load_system({folder.write("site.txt", text), std::move(settings)});
  }
  std::string error_in(const std::string& text, const std::vector<std::string>& settings = {}) {
    return error_of([&] { load(text, settings); });
  }
  static std::string route(const Machine& machine, NicId from, NicId to) {
    std::vector<std::string> names;
    for (const PortId port : idle_route(machine.wiring(), *machine.routing, from, to))
      names.push_back(machine.topology->end_name(port));
    return join(names, " ");
  }

  /// Two leaves of two hosts under two spines. Host hN has lid N.
  static std::string small_tree() {
    std::string text;
    for (int i = 0; i < 4; ++i) {
      text += fmt::format("CA {0} 1 0xa{0} 4x QDR - SW 9 {1} 0x1{2} ( 'h{0} HCA-1' - 'leaf{2}' )\n", i + 1, i % 2 + 1,
                          i / 2);
      text += fmt::format("SW 9 {0} 0x1{1} 4x QDR - SW 9 {2} 0x2{3} ( 'leaf{1}' - 'spine{3}' )\n", i % 2 + 3, i / 2,
                          i / 2 + 1, i % 2);
    }
    return text + "SW 9 7 0x10 4x SDR 'leaf0'\n";
  }

  Folder folder;
};

TEST_F(SiteFile, IbnetdiscoverGivesHostsAdaptersAndRates) {
  const std::string text =
      "$ ibnetdiscover\nvendid=0x2c9\nSwitch\t36 \"S-00a1\"\t# \"leaf 1\" enhanced port 0 lid 3 lmc 0\n"
      "[1]\t\"H-00b1\"[1](b2) \t# \"node10 mlx5_1\" lid 7 4xEDR\n[2][ext 2]\t\"H-00b3\"[1](b4) \t# \"node10 mlx5_0\" "
      "lid 8 4xEDR\n"
      "[3]\t\"H-00b5\"[1](b6) \t# \"node9 mlx5_0\" lid 9 1xEDR\n[4]\t\"H-00b7\"[1](b8) \t# \"MT4129 ConnectX7 Mellanox "
      "Technologies\" lid 4 4xEDR\n"
      "[37]\t\"H-00b9\"[1](ba) \t# \"Mellanox Technologies Aggregation Node\" lid 5 4xEDR\n"
      "Ca\t1 \"H-00b1\"\t# \"node10 mlx5_1\"\n[1](b2) \t\"S-00a1\"[1]\t# lid 7 lmc 0 \"leaf 1\" lid 3 4xEDR\n";
  const Machine machine = load(text).machine;
  const Wiring& wiring = machine.wiring();
  EXPECT_EQ(some_node_names(*machine.topology, std::array<NodeId, 3>{0, 1, 2}), "H-00000000000000b7, node9, node10");
  EXPECT_EQ(wiring.nics(), 4);
  EXPECT_EQ(machine.link_at(wiring.port_of_nic(1)).bandwidth.bytes_per_s, 12.5e9 / 4);
  EXPECT_EQ(machine.topology->link_name(wiring.port_of_nic(3)), "node10/nic1 -> leaf 1");
  EXPECT_EQ(HostNames(*machine.topology).nodes_in("node[10,9]"), (std::vector<NodeId>{2, 1}));
  EXPECT_EQ(lacks(error_of([&] { HostNames(*machine.topology).nodes_in("node1"); }), {"no host 'node1'"}), "");
  EXPECT_EQ(lacks(error_of([&] { HostNames(*machine.topology).nodes_in("1"); }), {"no host '1'"}), "");
  EXPECT_EQ(lacks(error_in(text.substr(0, text.size() - 9)), {"site.txt:10", "whole"}), "");
}

TEST_F(SiteFile, ComputedTablesAreBalanced) {
  const System system = load(small_tree());
  EXPECT_EQ(route(system.machine, 0, 2), "h1 leaf0 spine0 leaf1");
  EXPECT_EQ(route(system.machine, 1, 3), "h2 leaf0 spine1 leaf1");
  EXPECT_EQ(describe(system).bisection.bytes_per_s, 8e9);
}

TEST_F(SiteFile, TheSitesOwnTablesAreFollowedAndChecked) {
  const auto table = [](const std::string& guid, const std::string& ports) {
    std::string text = "Unicast lids [0x0-0x9] of switch Lid 9 guid 0x" + guid + " (x):\n  Lid  Out   Destination\n";
    for (std::size_t lid = 1; lid <= ports.size(); ++lid)
      text += fmt::format("0x{:04x} 00{} : (Channel Adapter)\n", lid, ports[lid - 1]);
    return text;
  };
  const std::vector<std::string> settings{"topology.forwarding='" + folder.path("tables") + "'"};
  folder.write("tables/leaves", table("10", "1244") + table("11", "4412"));
  EXPECT_EQ(lacks(error_in(small_tree(), settings), {"spine1", "no route to h1"}), "");
  folder.write("tables/spine", table("21", "1121"));
  EXPECT_EQ(lacks(error_in(small_tree(), settings), {"looping", "h4"}), "");
  folder.write("tables/spine", table("21", "1122"));
  EXPECT_EQ(route(load(small_tree(), settings).machine, 0, 2), "h1 leaf0 spine1 leaf1");
}

TEST_F(SiteFile, SlurmTreesStateTheirTaperAndTakeAnother) {
  const std::string text =
      "SwitchName=a Nodes=n[1-8] # left\nswitchname=b \\\n nodes=n[9-16]\nSwitchName=top Level=1 Nodes=n[1-16] "
      "Switches=a,b\n";
  EXPECT_EQ(describe(load(text)).switch_links, 16);
  EXPECT_EQ(lacks(load(text).settings.warnings().at(0), {"taper of 1:1"}), "");
  EXPECT_EQ(describe(load(text, {"topology.taper=4:1"})).switch_links, 4);
  EXPECT_EQ(load(text).machine.topology->node_name(9), "n10");
  EXPECT_EQ(lacks(error_in("SwitchName=a Nodes=n1\nSwitchName=t Switches=a,c\n"), {"site.txt:2", "c is not defined"}),
            "");
  EXPECT_EQ(lacks(error_in("SwitchName=a Switches=b\nSwitchName=b Switches=a\n"), {"loop"}), "");
}

TEST_F(SiteFile, ASlingshotTableGivesADragonfly) {
  const Machine table =
      load("group,host,switch\n0,nid2,s0\n0,nid2,s1\n0,nid1,s0\n1,nid3,s0\n", {"routing.algorithm=progressive"})
          .machine;
  EXPECT_EQ(table.topology->shape(), "dragonfly, 2 groups of 2 switches");
  EXPECT_EQ(route(table, 2, 3), "nid2/nic1 s1 0.s0 1.s0");
  EXPECT_EQ(route(load("a x1000c0r3b0\nb x1000c1r3b0\nc x1001c0r1b0\n").machine, 0, 1), "a x1000c0r3 x1000c1r3");
  const System by_node = load("a x1000c0s0b0n0\nb x1000c0s0b0n1\nc x1001c0s0b0n0\n", {"node.nics=2"});
  EXPECT_EQ(by_node.machine.wiring().nics(), 6);
  EXPECT_EQ(lacks(by_node.settings.warnings().at(0), {"cabinet"}), "");
}

TEST_F(SiteFile, ATableIsReadAsSpreadsheetsAndPeopleWriteIt) {
  for (const char* table :
       {"hostname,switch_id,group_id\nn1,s0,0\nn2,s0,0\nn3,s0,1\n",
        "Frontier host table\nHost Name;Switch Name;Group ID\nn1;s0;0\nn2;s0;0\nn3;s0;1\n",
        "sep=,\nhost,rack,switch,group\nn1,Rack 1,s0,0\nn2,,s0,0\nn3,Rack 2,s0,1\n", "n[1,2] s0 0\nn3 s0 1\n"}) {
    const System system = load(table);
    EXPECT_EQ(system.machine.wiring().nodes(), 3) << table;
    EXPECT_EQ(system.machine.wiring().switches(), 2) << table;
  }
  EXPECT_EQ(load("a1 x1c0s0b0n0h0\na1 x1c0s0b0n0h1\n", {"node.nics=2"}).machine.wiring().nics(), 2);
  EXPECT_NE(error_in("boost up 1-00:00:00 4 idle n[1-4]\n"), "");
}

TEST_F(SiteFile, APresetsKeysForAnotherKindOfTopologyAreLeftBehind) {
  folder.write("hosts.txt", "n1 s0 0\nn2 s0 1\n");
  for (const std::string base : {"frontier", "sierra"}) {
    const std::string file =
        folder.write("site.yaml", "extends: " + base +
                                      "\ntopology: {kind: file, path: hosts.txt}\nrouting: {algorithm: adaptive}\n");
    EXPECT_EQ(load_system({file}).machine.wiring().nodes(), 2);
  }
}

TEST_F(SiteFile, SlurmLinesLoseNothingSilently) {
  EXPECT_EQ(load("SwitchName=s Nodes=\"n[0-3]\"\n", {"node.nics=2"}).machine.wiring().nics(), 8);
  EXPECT_EQ(lacks(error_in("SwitchName=s Nodes=a Nodes=b\n"), {"twice"}), "");
  EXPECT_EQ(lacks(error_in("SwitchName=s Nodes=a\nSwitchName=t Switches=s Nodes=login\n"), {"login"}), "");
}

TEST(Presets, EmptyGroupsAndMeshesNarrowTheBisection) {
  const auto bisection = [](const std::string& preset, const std::vector<std::string>& settings) {
    return describe(load_system({preset, settings})).bisection.bytes_per_s;
  };
  EXPECT_DOUBLE_EQ(bisection("frontier", {"topology.nodes=256", "links.efficiency=1"}), 76 * 4 * 25e9);
  EXPECT_DOUBLE_EQ(bisection("mira", {"topology.wrap=false", "topology.partition=512"}), 128 * 2e9);
}

}  // namespace
}  // namespace fabrisim
