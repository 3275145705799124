#include "models/routing/computed_routes.hpp"

#include <array>
#include <numeric>

#include "models/routing/layers.hpp"
#include "models/topology/distances.hpp"

namespace fabrisim {
namespace {

class ComputedRoutes final : public Routing {
 public:
  ComputedRoutes(const Wiring& wiring, SwitchGraph graph)
      : wiring_(wiring),
        graph_(std::move(graph)),
        levels_(heights_above_hosts(wiring)),
        heights_(wiring),
        dividers_(graph_.size(), 1),
        set_of_(graph_.size()),
        numbers_(wiring.nics()) {
    number_destinations();
    find_dividers();
    for (const std::vector<SwitchId>& twins : graph_.twins()) search_towards(twins);
  }

  [[nodiscard]] RoutingTraits traits() const override { return {.channels = channels_, .looks_ahead = true}; }

  void list(const Crossing& crossing, Candidates& candidates) const override {
    const SwitchId here = crossing.here;
    const std::uint64_t number = numbers_[crossing.packet.destination];
    const std::vector<std::uint32_t>& ways = way_lists_[ways_[set_of_[crossing.target]][here]];
    const auto bundles = graph_.bundles(here);
    const SwitchGraph::Bundle* bundle = nullptr;
    std::uint64_t divider = dividers_[here];
    if (ways.empty()) {
      bundle = &*std::lower_bound(bundles.begin(), bundles.end(), crossing.target,
                                  [](const SwitchGraph::Bundle& one, SwitchId id) { return one.to < id; });
    } else if (const SwitchId first = bundles[ways.front()].to; levels_[first] < levels_[here]) {
      // The way down mirrors the destination's own way up.
      bundle = &bundles[ways[number / std::max<std::uint64_t>(1, dividers_[first] / ways.size()) % ways.size()]];
    } else {
      bundle = &bundles[ways[number / divider % ways.size()]];
      divider *= ways.size();
    }
    const PortId port = bundle->ports[number / divider % bundle->ports.size()];
    const Leg next = Leg::of(crossing.packet.route).after(heights_.is_up(here, bundle->to));
    candidates.add({.port = port - wiring_.first_port(here),
                    .channel = static_cast<std::uint8_t>(next.layer),
                    .route = next.route()});
  }

 private:
  /// So that those of a switch, and of a pod, are in a row.
  void number_destinations() {
    std::vector<std::uint32_t> next(graph_.size());
    std::uint32_t count = 0;
    for (std::uint32_t set = 0; set < graph_.twins().size(); ++set) {
      for (const SwitchId id : graph_.twins()[set]) {
        set_of_[id] = set;
        next[id] = std::exchange(count, count + graph_.nics_at(id));
      }
    }
    for (NicId nic = 0; nic < wiring_.nics(); ++nic) numbers_[nic] = next[wiring_.switch_of(nic)]++;
  }

  void find_dividers() {
    std::vector<SwitchId> upwards(graph_.size());
    std::iota(upwards.begin(), upwards.end(), 0);
    std::stable_sort(upwards.begin(), upwards.end(), [&](SwitchId a, SwitchId b) { return levels_[a] < levels_[b]; });
    for (const SwitchId id : upwards) {
      const auto bundles = graph_.bundles(id);
      const auto rises = [&](const SwitchGraph::Bundle& bundle) { return levels_[bundle.to] > levels_[id]; };
      const auto parents = static_cast<std::uint64_t>(std::count_if(bundles.begin(), bundles.end(), rises));
      for (const SwitchGraph::Bundle& bundle : bundles) {
        if (rises(bundle))
          dividers_[bundle.to] =
              std::max(dividers_[bundle.to], std::min<std::uint64_t>(dividers_[id] * parents, wiring_.nics()));
      }
    }
  }

  /// Finds each switch's ways to these twins, and the most turns from down to up on any of them.
  void search_towards(const std::vector<SwitchId>& twins) {
    std::vector<std::uint32_t> distance(graph_.size(), unreachable);
    // By whether a packet has come down to the switch.
    std::vector<std::array<std::uint32_t, 2>> turns(graph_.size());
    std::vector<std::uint32_t> own(graph_.size());
    std::vector<SwitchId> queue = twins;
    for (const SwitchId id : twins) distance[id] = 0;
    std::vector<std::uint32_t> ways;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const SwitchId here = queue[next];
      const auto bundles = graph_.bundles(here);
      ways.clear();
      for (std::uint32_t index = 0; index < bundles.size(); ++index) {
        const SwitchId there = bundles[index].to;
        if (distance[there] == unreachable) {
          distance[there] = distance[here] + 1;
          queue.push_back(there);
        }
        if (distance[there] < distance[here]) turns[here] = turns_through(here, there, turns);
        // A twin leaves for another by any neighbour, and those know the last link themselves.
        if (distance[here] == 0 || (distance[there] < distance[here] && distance[there] > 0)) ways.push_back(index);
      }
      if (graph_.nics_at(here) > 0) channels_ = std::max(channels_, turns[here][0] + 1);
      own[here] = ways.empty() ? 0 : index_of(ways, here);
    }
    for (const SwitchGraph::Bundle& bundle : graph_.bundles(twins.front()))
      channels_ = std::max(channels_, turns[bundle.to][heights_.is_up(twins.back(), bundle.to) ? 0 : 1] + 1);
    ways_.push_back(std::move(own));
  }

  [[nodiscard]] std::array<std::uint32_t, 2> turns_through(
      SwitchId here, SwitchId there, const std::vector<std::array<std::uint32_t, 2>>& turns) const {
    const bool up = heights_.is_up(here, there);
    const std::uint32_t later = turns[there][up ? 0 : 1];
    return {std::max(turns[here][0], later), std::max(turns[here][1], later + (up ? 1 : 0))};
  }

  /// A switch mostly has the same ways as towards the last set.
  std::uint32_t index_of(const std::vector<std::uint32_t>& ways, SwitchId here) {
    if (!ways_.empty() && way_lists_[ways_.back()[here]] == ways) return ways_.back()[here];
    way_lists_.push_back(ways);
    return static_cast<std::uint32_t>(way_lists_.size() - 1);
  }

  const Wiring& wiring_;
  SwitchGraph graph_;
  std::vector<std::uint32_t> levels_;
  Heights heights_;
  /// By switch: how many choices the levels below it have made.
  std::vector<std::uint64_t> dividers_;
  std::vector<std::uint32_t> set_of_;
  std::vector<std::uint32_t> numbers_;  // by NIC
  /// Of bundles. The first is empty, for a switch that is joined to the target.
  std::vector<std::vector<std::uint32_t>> way_lists_ = decltype(way_lists_)(1);
  /// By set of twins and switch, an index of `way_lists_`.
  std::vector<std::vector<std::uint32_t>> ways_;
  std::uint32_t channels_ = 1;
};

}  // namespace

std::unique_ptr<Routing> make_computed_routes(const Wiring& wiring, SwitchGraph graph, std::uint32_t most_channels) {
  auto routes = std::make_unique<ComputedRoutes>(wiring, std::move(graph));
  if (routes->traits().channels > most_channels) return nullptr;
  return routes;
}

}  // namespace fabrisim
