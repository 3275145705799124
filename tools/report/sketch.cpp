#include "tools/report/sketch.hpp"

#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "models/topology/direct_network.hpp"
#include "models/topology/distances.hpp"
#include "models/topology/fat_tree.hpp"
#include "models/topology/torus.hpp"

namespace fabrisim {
namespace {

Point around(Point centre, double radius, double turns) {
  return {centre.x + radius * std::sin(2 * std::numbers::pi * turns),
          centre.y + radius * std::cos(2 * std::numbers::pi * turns)};
}

Sketch in_planes(const Torus& torus) {
  const auto& dimensions = torus.dimensions();
  const Wiring& wiring = torus.wiring();
  // The two longest dimensions span a plane.
  std::vector<std::size_t> order(dimensions.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return dimensions[a].length > dimensions[b].length; });
  const double width = dimensions[order[0]].length + 1;
  const double height = order.size() > 1 ? dimensions[order[1]].length + 1 : 2;
  const double planes = wiring.switches() / (width - 1) / (height - 1);
  auto columns = static_cast<std::uint32_t>(std::clamp(std::sqrt(2 * planes * height / width), 1.0, planes));
  while (std::fmod(planes, columns) != 0 && columns < planes / 3) ++columns;

  Sketch sketch{{},
                std::vector<Point>(wiring.ports()),
                planes == 1 ? "Each dot is a switch."
                            : "Each block is a plane of the torus, and slanted strokes lead to other planes."};
  for (SwitchId id = 0; id < wiring.switches(); ++id) {
    const auto at = torus.coordinates(id);
    std::uint32_t plane = 0;
    for (std::size_t i = order.size(); i-- > 2;) plane = plane * dimensions[order[i]].length + at[order[i]];
    const std::uint32_t row = plane / columns;
    const Point here{plane % columns * width + at[order[0]], -(row * height + (order.size() > 1 ? at[order[1]] : 0))};
    sketch.switches.push_back(here);
    for (std::size_t i = 0; i < order.size(); ++i) {
      const double turns = i == 0   ? 0.25
                           : i == 1 ? 0.5
                                    : 0.25 * static_cast<double>(i - 1) / static_cast<double>(order.size() - 1);
      for (const bool plus : {true, false})
        sketch.strokes[wiring.first_port(id) + torus.port(order[i], plus)] =
            around(here, i < 2 ? 0.5 : 0.42, turns + (plus ? 0 : 0.5));
    }
  }
  return sketch;
}

/// Each switch's row, and its place in the row as a share.
template <class RowOf>
std::vector<Point> in_rows(const Wiring& wiring, RowOf row_of) {
  std::map<std::uint32_t, double> counts;
  std::vector<Point> places;
  for (SwitchId id = 0; id < wiring.switches(); ++id)
    places.push_back({counts[row_of(id)]++ + 0.5, static_cast<double>(row_of(id))});
  for (SwitchId id = 0; id < wiring.switches(); ++id) places[id].x /= counts[row_of(id)];
  return places;
}

std::vector<Point> in_ring_of_groups(const Topology& topology) {
  std::vector<Point> places = in_rows(topology.wiring(), [&](SwitchId id) { return topology.group_of(id); });
  const double groups = places.back().y + 1;
  const double radius = 0.85 * std::sin(std::numbers::pi / std::max(groups, 4.0));
  for (Point& place : places) place = around(around({}, 1, place.y / groups), radius, place.x + place.y / groups);
  return places;
}

std::vector<Point> in_levels(const Topology& topology) {
  const auto* const tree = dynamic_cast<const FatTree*>(&topology);
  std::vector<std::uint32_t> levels = heights_above_hosts(topology.wiring());
  std::replace(levels.begin(), levels.end(), unreachable, 0U);
  std::vector<Point> places =
      in_rows(topology.wiring(), [&](SwitchId id) { return tree != nullptr ? tree->position(id).level : levels[id]; });
  double top = 1;
  for (const Point place : places) top = std::max(top, place.y);
  for (Point& place : places) place.y *= 0.4 / top;
  return places;
}

}  // namespace

Sketch sketch_of(const Topology& topology) {
  if (const auto* const torus = dynamic_cast<const Torus*>(&topology)) return in_planes(*torus);
  const Wiring& wiring = topology.wiring();
  const bool has_groups =
      topology.family().starts_with("dragonfly") || dynamic_cast<const DirectNetwork*>(&topology) != nullptr;
  Sketch sketch{has_groups ? in_ring_of_groups(topology) : in_levels(topology), std::vector<Point>(wiring.ports()),
                has_groups ? "Each small ring is a group, clockwise from the top."
                           : "Each row is a level of switches, with the hosts' at the bottom."};
  for (PortId port = 0; port < wiring.ports(); ++port) {
    if (!wiring.joins_switches(port)) continue;
    const Point from = sketch.switches[wiring.owner(port)];
    const Point to = sketch.switches[wiring.owner(wiring.peer(port))];
    sketch.strokes[port] = {(from.x + to.x) / 2, (from.y + to.y) / 2};
  }
  return sketch;
}

}  // namespace fabrisim
