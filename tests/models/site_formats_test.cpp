#include <fmt/format.h>
#include <gtest/gtest.h>

#include <set>

#include "models/routing/computed_routes.hpp"
#include "models/routing/idle_route.hpp"
#include "models/routing/layers.hpp"
#include "models/topology/distances.hpp"
#include "sim/text.hpp"
#include "support/fixtures.hpp"
#include "tools/studies/describe/describe.hpp"

namespace fabrisim {
namespace {

class SiteFormat : public testing::Test {
 protected:
  System load(const std::string& text, std::vector<std::string> settings = {}, const Damage& damage = {}) {
    return load_system({folder.write("site", text), std::move(settings), "", damage});
  }
  std::string error_in(const std::string& text) {
    return error_of([&] { load(text); });
  }
  static std::string cluster(const std::string& attributes) {
    return "<?xml version='1.0'?>\n<!-- ours -->\n<platform version='4.1'><zone id='z' routing='Full'>\n<cluster "
           "id='c' "
           "prefix='n' suffix='.org' speed='2Gf' core='4' bw='10Gbps' lat='2us' " +
           attributes + "/></zone></platform>\n";
  }
  /// Nodes, NICs, switches and the cables between switches.
  static std::vector<std::int64_t> counts(const System& system) {
    const Wiring& wiring = system.machine.wiring();
    return {wiring.nodes(), wiring.nics(), wiring.switches(), inventory_of(system).switch_links};
  }

  /// Two switches with two cables between them. Host a has a NIC on each, and b one on the second.
  static std::string link_info(bool by_line) {
    struct End {
      std::size_t lid;
      int port;
    };
    const std::vector<std::string> names{"", "s1", "s2", "a mlx5_0", "a mlx5_1", "b HCA-1"};
    std::multimap<std::size_t, std::pair<End, End>> ends;
    for (const auto& [a, b] : std::vector<std::pair<End, End>>{
             {{1, 1}, {2, 1}}, {{1, 2}, {2, 2}}, {{1, 3}, {3, 1}}, {{2, 3}, {4, 1}}, {{2, 4}, {5, 1}}}) {
      ends.insert({{a.lid, {a, b}}, {b.lid, {b, a}}});
    }
    std::string text;
    std::size_t last = 0;
    for (const auto& [lid, cable] : ends) {
      const auto [near, far] = cable;
      if (by_line) {
        text += fmt::format("0x{:016x} \"{:>30}\" ", 160 + lid, names.at(lid));
      } else if (lid > 2) {
        text += fmt::format("CA: {}:\n      0x{:016x} ", names.at(lid), 160 + lid);
      } else if (std::exchange(last, lid) != lid) {
        text += fmt::format("Switch: 0x{:016x} {}:\n {} 9[  ] ==(   Down/ Polling)==>    [  ] \"\" ( )\n", 160 + lid,
                            names.at(lid), lid);
      }
      text +=
          fmt::format("{:6} {:4}[  ] ==( {} Active/  LinkUp)==>  {}{:6} {:4}[  ] \"{}\" (Could be 12X)\n", lid,
                      near.port, lid == 5 || far.lid == 5 ? "4X  10.0 Gbps (FDR10)" : "2X  53.125 Gbps",
                      by_line ? fmt::format("0x{:016x} ", 160 + far.lid) : "", far.lid, far.port, names.at(far.lid));
    }
    return text;
  }

  Folder folder;
};

TEST_F(SiteFormat, BothLayoutsOfIblinkinfoGiveTheFabric) {
  for (const bool by_line : {false, true}) {
    const std::string text = link_info(by_line);
    const System system = load("$ iblinkinfo\n" + text);
    const Machine& machine = system.machine;
    EXPECT_EQ(counts(system), (std::vector<std::int64_t>{2, 3, 2, 2})) << text;
    EXPECT_EQ(machine.topology->link_name(machine.wiring().port_of_nic(1)), "a/nic1 -> s2");
    EXPECT_EQ(machine.link_at(machine.wiring().port_of_nic(0)).bandwidth.bytes_per_s, 100e9 / 8);
    EXPECT_EQ(machine.link_at(machine.wiring().port_of_nic(2)).bandwidth.bytes_per_s, 40e9 / 8);
    EXPECT_EQ(join(system.settings.warnings()), "");
    EXPECT_EQ(lacks(error_in(text.substr(0, text.size() - 18)), {"site:", "whole"}), "");
    const System cut = load(text.substr(0, text.rfind('\n', text.find(by_line ? "s2\"      2" : "s2:")) + 1));
    EXPECT_EQ(lacks(join(cut.settings.warnings()), {"cut short"}), "");
  }
}

TEST_F(SiteFormat, ASimGridClusterKeepsItsShapeAndFigures) {
  using Counts = std::vector<std::int64_t>;
  const System flat = load(cluster("radical='0-2,7' bb_bw='1TBps' bb_lat='3us'"));
  EXPECT_EQ(counts(flat), (Counts{4, 4, 1, 0}));
  EXPECT_EQ(flat.machine.topology->node_name(3), "n7.org");
  EXPECT_EQ(flat.machine.links[0].bandwidth.bytes_per_s, 1.25e9);
  EXPECT_EQ(flat.machine.links[0].latency, microseconds(2));
  EXPECT_EQ(flat.machine.switches.latency, microseconds(3));
  EXPECT_EQ(flat.machine.node.cores, 4);
  EXPECT_EQ(flat.machine.node.flops.per_s, 2e9);
  EXPECT_EQ(join(flat.settings.warnings()), "");
  EXPECT_EQ(load(cluster("radical='0-3'"), {"links.bandwidth=1GB/s"}).machine.links[0].bandwidth.bytes_per_s, 1e9);

  const System torus = load(cluster("radical='0-14' topology='TORUS' topo_parameters='5,3'"));
  EXPECT_EQ(counts(torus), (Counts{15, 15, 15, 30}));
  EXPECT_EQ(idle_route(torus.machine.wiring(), *torus.machine.routing, 0, 4).size(), 3);
  EXPECT_EQ(counts(load(cluster("radical='0-15' topology='FAT_TREE' topo_parameters='2;4,4;1,2;1,2'"))),
            (Counts{16, 16, 6, 16}));
  EXPECT_EQ(counts(load(cluster("radical='0-7' topology='FAT_TREE' topo_parameters='2;4,2;2,3;2,1'"))),
            (Counts{8, 32, 10, 12}));
  // Within chassis, between them, and between groups.
  EXPECT_EQ(counts(load(cluster("radical='0-119' topology='DRAGONFLY' topo_parameters='3,4;4,3;5,1;2'"))),
            (Counts{120, 120, 60, 12 * 10 + 15 * 6 * 3 + 3 * 4}));
}

TEST_F(SiteFormat, WhatAPlatformHasBeyondThatIsNamed) {
  EXPECT_EQ(lacks(join(load(cluster("radical='0-7' bb_bw='2GBps' loopback_bw='1GBps'")).settings.warnings()),
                  {"backbone", "loopback_bw"}),
            "");
  EXPECT_EQ(lacks(error_in(cluster("radical='0-7' topology='TORUS' topo_parameters='3,3'")), {"9 hosts"}), "");
  EXPECT_EQ(lacks(error_in("<platform><zone><host id='a'/></zone></platform>"), {"SimGrid platform", "<host>"}), "");
  EXPECT_EQ(lacks(error_in(cluster("radical='0-7'").substr(0, 120)), {"site:4", "XML"}), "");
}

TEST_F(SiteFormat, OtherFormatsAreNamedAndNotCalledYaml) {
  using namespace std::string_literals;
  for (const auto& [text, name] : std::vector<std::pair<std::string, std::string>>{
           {"<?xml version='1.0'?>\n<!DOCTYPE topology SYSTEM \"hwloc2.dtd\">\n<topology/>\n", "hwloc"},
           {"graph G {\n  a -- b;\n}\n", "Graphviz"},
           {"import sst\nfor i in range(3):\n  x = {1: 2}\n", "SST"},
           {"{\"network\": {\"topology\": \"torus\"}}", "JSON"},
           {"\x1f\x8b\x08\0\0"s, "gzip"},
           {"some: [words\n", "not valid YAML"},
           {"@ some words: [\n", "format that is not read"}}) {
    EXPECT_EQ(lacks(error_in(text), {"site:", name}), "");
  }
  EXPECT_EQ(lacks(error_of([&] { load_workload(folder.write("t", "%EventDef PajeNewEvent 1\n")); }), {"Paje", "trace"}),
            "");
}

TEST_F(SiteFormat, ATablesOddGroupIsRefusedAndItsEmptyRowsAreNot) {
  EXPECT_EQ(counts(load("host,switch,group\nn1,s0,0\n,,\nn2,s0,1\n"))[0], 2);
  EXPECT_EQ(lacks(error_in("host,switch,group\nn1,s0,0\nn2,s0,n/a\n"), {"site:3", "n/a"}), "");
  EXPECT_EQ(lacks(error_in("host,switch,group\nn1,s0,0\nn2,s\uff10,0\n"), {"site:3", "ASCII"}), "");
}

TEST_F(SiteFormat, AFabricInPiecesHasNoBisection) {
  const std::string islands = "SwitchName=a Nodes=a[1-4]\nSwitchName=b Nodes=b[1-4]\n";
  const std::string joined = islands + "SwitchName=top Switches=a,b\n";
  const auto figures = [](const System& system) {
    const Description description = describe(system);
    return std::pair(static_cast<int>(description.islands), description.bisection.bytes_per_s / 25e9);
  };
  EXPECT_EQ(figures(load(islands)), std::pair(2, 0.0));
  EXPECT_EQ(figures(load(joined)), std::pair(1, 4.0));
  EXPECT_EQ(figures(load(joined, {}, {"a -> top #1"})), std::pair(1, 3.0));
  EXPECT_EQ(figures(load(joined, {}, {"a -> top"})), std::pair(2, 0.0));
  EXPECT_EQ(figures(load("topology: {kind: fat-tree, down: [4], rails: 2}\nnode: {nics: 2}\n")), std::pair(1, 4.0));
}

TEST(Taper, IsOfBandwidthsAtTheThinnestLevel) {
  const auto shape = [](const std::string& tree, const std::vector<std::string>& settings) {
    return plain_system("{kind: fat-tree, " + tree + "}", settings).machine.topology->shape();
  };
  EXPECT_EQ(shape("down: [8, 2], up: [2]", {"links.level1.bandwidth=2GB/s"}), "2-level fat-tree, tapered 2:1");
  EXPECT_EQ(shape("down: [8, 2], up: [4]", {"links.level1.bandwidth=2GB/s"}), "2-level fat-tree");
  EXPECT_EQ(shape("down: [4, 2], up: [4]", {"links.host.bandwidth=3GB/s"}), "2-level fat-tree, tapered 3:1");
  EXPECT_EQ(shape("down: [4, 2, 2], up: [2, 4]", {}), "3-level fat-tree, tapered 2:1");
}

TEST_F(SiteFormat, ComputedRoutesLetAShiftCrossAFullTreeWithoutSharingALink) {
  const std::string leaves =
      "SwitchName=l0 Nodes=n[0-7]\nSwitchName=l1 Nodes=n[8-15]\nSwitchName=l2 Nodes=n[16-23]\nSwitchName=l3 "
      "Nodes=n[24-31]\n";
  for (const char* above :
       {"SwitchName=t Switches=l[0-3]\n", "SwitchName=s Switches=l[0-3]\nSwitchName=t Switches=l[0-3]\n",
        "SwitchName=a0 Switches=l[0-1]\nSwitchName=a1 Switches=l[0-1]\nSwitchName=a2 Switches=l[2-3]\n"
        "SwitchName=a3 Switches=l[2-3]\nSwitchName=s Switches=a[0-3]\nSwitchName=t Switches=a[0-3]\n"}) {
    const System system = load(leaves + above);
    const Wiring& wiring = system.machine.wiring();
    const auto routes = make_computed_routes(wiring, SwitchGraph(wiring), 1);
    ASSERT_NE(routes, nullptr);
    for (NicId shift = 1; shift < 32; ++shift) {
      std::set<PortId> used;
      for (NicId from = 0; from < 32; ++from) {
        for (const PortId port : idle_route(wiring, *routes, from, (from + shift) % 32))
          ASSERT_TRUE(used.insert(port).second) << above << "shift " << shift;
      }
    }
  }
}

std::uint32_t last_layer(const Wiring& wiring, const Heights& heights, const std::vector<PortId>& route) {
  Leg leg;
  for (const PortId port : route) {
    if (wiring.joins_switches(port))
      leg = leg.after(heights.is_up(wiring.owner(port), wiring.owner(wiring.peer(port))));
  }
  return leg.layer;
}

TEST(ComputedRoutes, AreShortestAndKeepToTheirChannelsOnAnyWiring) {
  Random random(1, 0, 0);
  for (int round = 0; round < 40; ++round) {
    const RandomTopology topology = random_topology(random);
    const System system = plain_system(topology.yaml);
    const Wiring& wiring = system.machine.wiring();
    const auto routes = make_computed_routes(wiring, SwitchGraph(wiring), 99);
    const Heights heights(wiring);
    for (NicId from = 0; from < wiring.nics(); ++from) {
      const auto distance = distances_from(wiring, {wiring.switch_of(from)}, {});
      for (NicId to = 0; to < wiring.nics(); ++to) {
        if (distance[wiring.switch_of(to)] == unreachable) continue;
        const auto route = idle_route(wiring, *routes, from, to);
        ASSERT_EQ(route.size(), distance[wiring.switch_of(to)] + 2) << topology.yaml;
        ASSERT_LT(last_layer(wiring, heights, route), routes->traits().channels) << topology.yaml;
      }
    }
  }
}

TEST_F(SiteFormat, ATreeTooLargeForTablesRuns) {
  std::string text = "SwitchName=top Switches=l[0-255]\n";
  for (int leaf = 0; leaf < 256; ++leaf) text += fmt::format("SwitchName=l{} Nodes=n{}x[0-39]\n", leaf, leaf);
  const System system = load(text);
  EXPECT_EQ(idle_route(system.machine.wiring(), *system.machine.routing, 0, 10239).size(), 4);
  EXPECT_NEAR(describe(system).distances.mean, 2 * (1 - 39.0 / 10239), 1e-12);
}

}  // namespace
}  // namespace fabrisim
