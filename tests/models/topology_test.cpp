#include <gtest/gtest.h>

#include <set>

#include "models/routing/idle_route.hpp"
#include "models/topology/distances.hpp"
#include "support/fixtures.hpp"
#include "tools/studies/describe/describe.hpp"

namespace fabrisim {
namespace {

struct Figures {
  std::int64_t nodes, switches, switch_links, diameter, bisection_links;
  bool operator==(const Figures&) const = default;
};

Figures figures_of(const std::string& topology, const std::vector<std::string>& settings = {}) {
  const System system = plain_system(topology, settings);
  const Description description = describe(system);
  return {system.machine.wiring().nodes(), system.machine.wiring().switches(), description.switch_links,
          description.distances.longest, static_cast<std::int64_t>(description.bisection.bytes_per_s / 1e9)};
}

TEST(Topology, SizesFollowTheClosedForms) {
  EXPECT_EQ(figures_of("{kind: torus, dims: [8, 6, 2]}"), (Figures{96, 96, 288, 8, 24}));
  EXPECT_EQ(figures_of("{kind: torus, dims: [4, 4], wrap: [false, true]}"), (Figures{16, 16, 28, 5, 4}));
  EXPECT_EQ(figures_of("{kind: fat-tree, down: [4, 4, 4], up: [2, 4]}"), (Figures{64, 32, 64, 4, 16}));
  EXPECT_EQ(figures_of("{kind: fat-tree, down: [8, 2], up: [8]}", {"node.nics=2"}), (Figures{8, 10, 16, 2, 8}));
  EXPECT_EQ(figures_of("{kind: dragonfly, groups: 9, switches_per_group: 4, nics_per_switch: 2}"),
            (Figures{72, 36, 90, 3, 20}));
  EXPECT_EQ(figures_of("{kind: fat-tree, down: [8, 4], up: [4], parallel: [2], rails: 2}", {"node.nics=2"}),
            (Figures{32, 12, 32, 2, 16}));
  EXPECT_EQ(figures_of("{kind: dragonfly+, groups: 4, leaves_per_group: 3, spines_per_group: 2, nics_per_leaf: 4, "
                       "links_per_group_pair: 2}"),
            (Figures{48, 20, 36, 3, 8}));
}

TEST(Topology, CostCountsSwitchesNicsAndEveryCable) {
  const System system = plain_system("{kind: dragonfly, groups: 3, switches_per_group: 2, nics_per_switch: 2}",
                                     {"cost={switch: 1000, nic: 100, cable: 1, cables: {global: 10}}"});
  EXPECT_EQ(describe(system).cost, 6 * 1000 + 12 * 100 + 12 + 3 + 3 * 10);
  EXPECT_FALSE(describe(plain_system(one_switch)).cost);
}

TEST(Topology, TorusDistancesAgreeWithASearchEvenWhenPartlyFilled) {
  for (int nodes = 1; nodes <= 60; ++nodes) {
    const System system = plain_system("{kind: torus, dims: [5, 3, 4], wrap: [true, false, true]}",
                                       {"node.nics=2", "topology.nodes=" + std::to_string(nodes)});
    const Distances searched = search_distances(system.machine.wiring());
    EXPECT_EQ(system.machine.topology->distances().longest, searched.longest) << nodes;
    EXPECT_NEAR(system.machine.topology->distances().mean, searched.mean, 1e-9) << nodes;
  }
}

TEST(Topology, LinksHaveDistinctNamesAndRoutesAreAsShortAsTheirKindAllows) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed, 0, 0);
    const RandomTopology topology = random_topology(random);
    const Machine machine = plain_system(topology.yaml).machine;
    const Wiring& wiring = machine.wiring();
    std::set<std::string> names;
    for (PortId port = 0; port < wiring.ports(); ++port) {
      if (wiring.peer(port) == no_port) continue;
      EXPECT_TRUE(names.insert(machine.topology->link_name(port)).second) << topology.yaml;
    }
    double total = 0;
    for (NicId pair = 0; pair < wiring.nics() * wiring.nics(); ++pair) {
      const std::size_t links =
          idle_route(wiring, *machine.routing, pair / wiring.nics(), pair % wiring.nics()).size() - 2;
      EXPECT_LE(links, topology.kind.starts_with("dragonfly") ? 3 : machine.topology->distances().longest);
      total += static_cast<double>(links);
    }
    if (topology.kind.starts_with("dragonfly")) continue;
    EXPECT_NEAR(total / wiring.nics() / (wiring.nics() - 1), search_distances(wiring).mean, 1e-9) << topology.yaml;
  }
}

TEST(Topology, TheBisectionHalvesTheNodesThatAreThere) {
  const auto links = [](const std::string& topology) { return figures_of(topology).bisection_links; };
  EXPECT_EQ(links("{kind: fat-tree, down: [8, 4], up: [1], nodes: 9}"), 4);
  EXPECT_EQ(links("{kind: dragonfly, groups: 2, switches_per_group: 1, nics_per_switch: 8, nodes: 9}"), 4);
  EXPECT_EQ(links("{kind: torus, dims: [2, 8], wrap: false, nodes: 8}"), 2);
  // The first four switches of a row have four links to the next row, and one along their own.
  const System corner =
      plain_system("{kind: torus, dims: [16, 16], wrap: false, nodes: 8}", {"links.host.bandwidth=9 GB/s"});
  EXPECT_EQ(describe(corner).bisection.bytes_per_s, 5e9);
}

TEST(Topology, ADragonflyMayBeNarrowestThroughItsGroups) {
  EXPECT_EQ(
      figures_of("{kind: dragonfly, groups: 2, switches_per_group: 2, nics_per_switch: 16, links_per_group_pair: 32}")
          .bisection_links,
      2);
}

}  // namespace
}  // namespace fabrisim
