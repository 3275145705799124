#include "models/routing/shortest_paths.hpp"

#include <algorithm>
#include <numeric>

#include "models/routing/algorithms.hpp"
#include "models/routing/forwarding_tables.hpp"
#include "models/topology/distances.hpp"

namespace fabrisim {
namespace {

constexpr std::uint16_t far = 0xfffe;

/// Adaptive routing on a site's own wiring: the least loaded of the ways that `ShortestPaths` lists, or a hashed one.
/// It stands in for vendors' adaptive routing, and never detours to avoid load.
class AnyShortest final : public Routing {
 public:
  AnyShortest(const Wiring& wiring, bool adapts) : paths_(wiring, {}), adapts_(adapts) {}

  [[nodiscard]] RoutingTraits traits() const override {
    return {.channels = ShortestPaths::channels, .adapts = adapts_, .looks_ahead = true};
  }
  void list(const Crossing& crossing, Candidates& candidates) const override {
    paths_.list(crossing, Leg::of(crossing.packet.route), {}, candidates);
  }

 private:
  ShortestPaths paths_;
  bool adapts_;
};

}  // namespace

ShortestPaths::ShortestPaths(const Wiring& wiring, FailedLinks failed)
    : wiring_(wiring),
      failed_(std::move(failed)),
      graph_(wiring, failed_),
      heights_(wiring),
      from_root_(wiring.switches()),
      place_from_root_(wiring.switches()),
      tables_(wiring.switches()) {
  const std::vector<SwitchId> components = connected_components(wiring, failed_);
  std::vector<SwitchId> roots;
  for (SwitchId id = 0; id < components.size(); ++id) {
    if (components[id] == id) roots.push_back(id);
  }
  const std::vector<std::uint32_t> depth = distances_from(wiring, roots, failed_);
  std::iota(from_root_.begin(), from_root_.end(), 0);
  std::stable_sort(from_root_.begin(), from_root_.end(), [&](SwitchId a, SwitchId b) { return depth[a] < depth[b]; });
  for (std::uint32_t place = 0; place < from_root_.size(); ++place) place_from_root_[from_root_[place]] = place;
}

template <class Visit>
void ShortestPaths::for_each_neighbour(SwitchId here, Visit visit) const {
  const PortId first = wiring_.first_port(here);
  for (PortId port = first; port < wiring_.first_port(here + 1); ++port) {
    if (leads_to_switch(wiring_, failed_, port)) visit(port - first, wiring_.owner(wiring_.peer(port)));
  }
}

const ShortestPaths::Table& ShortestPaths::table(SwitchId target) const {
  Table& table = tables_[target];
  std::call_once(table.made, [&] {
    table.shortest.reserve(wiring_.switches());
    for (const std::uint32_t links : graph_.distances_to(target)) {
      table.shortest.push_back(static_cast<std::uint16_t>(std::min<std::uint32_t>(links, far)));
    }
  });
  return table;
}

const ShortestPaths::Table& ShortestPaths::escape_table(SwitchId target) const {
  Table& table = tables_[target];
  const auto relax = [&](Distance& distance, SwitchId here, bool through_higher) {
    for_each_neighbour(here, [&](std::uint32_t /*port*/, SwitchId there) {
      if ((place_from_root_[there] < place_from_root_[here]) != through_higher) return;
      distance[here] = std::min(distance[here], static_cast<std::uint16_t>(distance[there] + 1));
    });
  };
  std::call_once(table.escape_made, [&] {
    table.down.assign(wiring_.switches(), far);
    table.down[target] = 0;
    std::for_each(from_root_.rbegin(), from_root_.rend(), [&](SwitchId here) { relax(table.down, here, false); });
    table.legal = table.down;
    for (const SwitchId here : from_root_) relax(table.legal, here, true);
  });
  return table;
}

void ShortestPaths::list(const Crossing& crossing, Leg leg, Candidate way, Candidates& candidates) const {
  constexpr std::uint32_t last = channels - 1;
  const SwitchId here = crossing.here;
  const std::size_t first = candidates.size();
  const auto add = [&](std::uint32_t port, Leg next) {
    candidates.add(
        {port, static_cast<std::uint8_t>(way.channel + next.layer), way.role, way.weight, way.route | next.route()});
  };
  const Distance& shortest = table(crossing.target).shortest;
  // Ways that stay on this channel come before those that use up another.
  for (std::uint32_t layer = leg.layer; layer < last && candidates.size() == first; ++layer) {
    for (const auto& [there, ports] : graph_.bundles(here)) {
      const Leg next = leg.after(heights_.is_up(here, there));
      if (shortest[there] >= shortest[here] || next.layer != layer) continue;
      for (const PortId port : ports) add(port - wiring_.first_port(here), next);
    }
  }
  const auto by_port = [](const Candidate& a, const Candidate& b) { return a.port < b.port; };
  if (!std::is_sorted(candidates.begin() + first, candidates.end(), by_port))
    std::sort(&candidates[first], &candidates.back() + 1, by_port);
  if (candidates.size() == first) {
    const Table& escape = escape_table(crossing.target);
    const bool descended = leg.layer == last && leg.descended;
    const std::uint16_t left = (descended ? escape.down : escape.legal)[here];
    for_each_neighbour(here, [&](std::uint32_t port, SwitchId there) {
      const bool up = place_from_root_[there] < place_from_root_[here];
      if (!(up && descended) && (up ? escape.legal : escape.down)[there] < left) add(port, {last, !up});
    });
  }
  if (crossing.packet.adaptive) return;
  candidates[first] = candidates[first + crossing.pick(candidates.size() - first)];
  candidates.truncate(first + 1);
}

std::unique_ptr<Routing> make_any_shortest(const Topology& topology, Settings& settings) {
  if (settings.has(forwarding_parameter()))
    settings.warn("adaptive routing does not use the tables of topology.forwarding");
  return std::make_unique<AnyShortest>(topology.wiring(), true);
}

std::unique_ptr<Routing> make_hashed_shortest(const Topology& topology, Settings& settings) {
  if (settings.has(forwarding_parameter()))
    settings.warn("hashed routing does not use the tables of topology.forwarding");
  return std::make_unique<AnyShortest>(topology.wiring(), false);
}

}  // namespace fabrisim
