#include "tools/studies/design/port_search.hpp"

#include <gtest/gtest.h>

#include "models/topology/registry.hpp"
#include "sim/settings/settings_yaml.hpp"
#include "tools/studies/design/designs.hpp"

namespace fabrisim {
namespace {

constexpr double searched_switch_price = 30;

double price_of_parts(std::int64_t switches, std::int64_t links) {
  return searched_switch_price * static_cast<double>(switches) + static_cast<double>(links);
}

double searched_tree_price(FabricSize size, std::int64_t taper) {
  Shortlist best(searched_switch_price, 1, 1);
  search_trees(size, TreeKind::plain, taper, best);
  return std::get<0>(best.entries().at(0).rank);
}

/// The cheapest top over `width` switches in each of at least so many subtrees. `below` is the price of one subtree.
double brute_force_levels(std::int64_t radix, int levels, std::int64_t subtrees, std::int64_t width, std::int64_t up,
                          double below) {
  double best = HUGE_VAL;
  for (std::int64_t parallel = 1; parallel <= up; ++parallel) {
    for (std::int64_t children = 2; up % parallel == 0 && children * parallel <= radix; ++children) {
      const std::int64_t parents = width * up / parallel;
      const double price = static_cast<double>(children) * below + price_of_parts(parents, children * width * up);
      if (levels == 1 && children >= subtrees) best = std::min(best, price);
      for (std::int64_t next = children * parallel; levels > 1 && children * parallel + next <= radix; ++next)
        best =
            std::min(best, brute_force_levels(radix, levels - 1, divide_up(subtrees, children), parents, next, price));
    }
  }
  return best;
}

double brute_force_tree_price(FabricSize size, std::int64_t taper) {
  double best = HUGE_VAL;
  for (int levels = 1; best == HUGE_VAL; ++levels) {
    for (std::int64_t down = 1; down < size.radix; ++down) {
      for (std::int64_t up = divide_up(down, taper); down + up <= size.radix; ++up) {
        best = std::min(
            best, brute_force_levels(size.radix, levels, divide_up(size.nodes, down), 1, up, searched_switch_price));
      }
    }
  }
  return best;
}

TEST(PortSearch, FindsTheTreeThatBruteForceDoes) {
  for (const std::int64_t radix : {7, 12, 16}) {
    for (const std::int64_t taper : {1, 2, 4}) {
      for (std::int64_t nodes = radix + 1; nodes < 700; nodes += 13) {
        EXPECT_EQ(searched_tree_price({nodes, 1, radix}, taper), brute_force_tree_price({nodes, 1, radix}, taper))
            << nodes << " nodes, radix " << radix << ", taper " << taper;
      }
    }
  }
}

TEST(PortSearch, LeavesPortsEmptyWhereThatSavesSpines) {
  // Full leaves of 42 and 21 would be 24, under 21 spines.
  EXPECT_LE(searched_tree_price({1000, 1, 64}, 2), price_of_parts(25 + 10, 500));
}

TEST(PortSearch, ALargeDragonflyHasLargeGroups) {
  Shortlist best(searched_switch_price, 1, 16);
  search_dragonflies({2000, 4, 64}, 1, best);
  ASSERT_FALSE(best.entries().empty());
  for (const Shortlist::Entry& entry : best.entries()) {
    const Settings::Values keys = read_assignment("topology=" + entry.topology, "the search");
    const auto count = [&](const std::string& key) { return std::stoi(keys.at("topology." + key).words.at(0)); };
    EXPECT_GE(count("switches_per_group"), std::min(count("nics_per_switch"), count("groups"))) << entry.topology;
  }
}

void expect_built_as_counted(const Shortlist::Entry& entry, FabricSize size) {
  SCOPED_TRACE(entry.topology);
  Settings settings("a design");
  settings.overlay(read_assignment("topology=" + entry.topology, "the search"));
  settings.overlay(read_assignment("node.nics=" + std::to_string(size.nics), "the test"));
  const auto topology = settings.pick({"topology.kind", "", ""}, topology_kinds()).read(settings);
  const Wiring& wiring = topology->wiring();
  EXPECT_EQ(wiring.nodes(), size.nodes);
  EXPECT_EQ(wiring.nics(), size.hosts());
  std::int64_t ends = 0;
  std::int64_t most_ports = 0;
  for (SwitchId id = 0; id < wiring.switches(); ++id)
    most_ports = std::max<std::int64_t>(most_ports, wiring.first_port(id + 1) - wiring.first_port(id));
  for (PortId port = 0; port < wiring.ports(); ++port) ends += wiring.joins_switches(port) ? 1 : 0;
  EXPECT_LE(most_ports, size.radix);
  EXPECT_EQ(std::get<0>(entry.rank), price_of_parts(wiring.switches(), ends / 2));
}

TEST(PortSearch, EveryShapeIsBuiltAsItWasCounted) {
  for (const FabricSize size :
       {FabricSize{2, 1, 4}, {5, 3, 4}, {9, 8, 16}, {50, 1, 12}, {127, 4, 32}, {300, 3, 11}, {1000, 2, 64}}) {
    for (const DesignShape& shape : design_shapes(size, {})) {
      Shortlist best(searched_switch_price, 1, 8);
      shape.search(best);
      for (const Shortlist::Entry& entry : best.entries()) expect_built_as_counted(entry, size);
    }
  }
}

}  // namespace
}  // namespace fabrisim
