#include "models/routing/forwarding_tables.hpp"

#include <algorithm>

#include "models/routing/algorithms.hpp"
#include "models/routing/computed_routes.hpp"
#include "models/routing/layers.hpp"
#include "models/topology/distances.hpp"
#include "sim/error.hpp"

namespace fabrisim {
namespace {

constexpr std::uint32_t most_layers = 12;

/// Shortest paths, one destination after another, each switch taking the link that carries the fewest routes so far.
/// On a regular tree this gives what destination-mod-k does.
class Balancer {
 public:
  explicit Balancer(const Wiring& wiring)
      : wiring_(wiring), tables_(wiring), nics_(wiring.switches()), routes_(wiring.ports()) {
    for (NicId nic = 0; nic < wiring.nics(); ++nic) nics_[wiring.switch_of(nic)].push_back(nic);
  }

  ForwardingTables run() {
    for (SwitchId target = 0; target < wiring_.switches(); ++target) {
      if (nics_[target].empty()) continue;
      const std::vector<Choices> all = choices_towards(target);
      for (const NicId nic : nics_[target]) assign(nic, all);
    }
    return std::move(tables_);
  }

 private:
  struct Choices {
    SwitchId at;
    /// By neighbour, so that switches whose cables are plugged in differently still agree.
    std::vector<std::pair<SwitchId, PortId>> ways;
  };

  /// Farthest first.
  [[nodiscard]] std::vector<Choices> choices_towards(SwitchId target) const {
    const std::vector<std::uint32_t> distance = distances_from(wiring_, {target}, {});
    std::vector<Choices> all;
    for (SwitchId at = 0; at < wiring_.switches(); ++at) {
      Choices choices{at, {}};
      for (PortId port = wiring_.first_port(at); port < wiring_.first_port(at + 1); ++port) {
        if (!wiring_.joins_switches(port)) continue;
        const SwitchId there = wiring_.owner(wiring_.peer(port));
        if (distance[there] < distance[at]) choices.ways.emplace_back(there, port);
      }
      std::sort(choices.ways.begin(), choices.ways.end());
      if (!choices.ways.empty()) all.push_back(std::move(choices));
    }
    std::stable_sort(all.begin(), all.end(), [&](auto& a, auto& b) { return distance[a.at] > distance[b.at]; });
    return all;
  }

  void assign(NicId nic, const std::vector<Choices>& all) {
    std::vector<std::uint64_t> passing(wiring_.switches());
    for (const auto& [at, ways] : all) {
      const auto [there, port] = *std::min_element(
          ways.begin(), ways.end(), [&](auto a, auto b) { return routes_[a.second] < routes_[b.second]; });
      const std::uint64_t sources = passing[at] + nics_[at].size();
      routes_[port] += sources;
      passing[there] += sources;
      tables_.port(at, nic) = static_cast<std::uint16_t>(port - wiring_.first_port(at));
    }
  }

  const Wiring& wiring_;
  ForwardingTables tables_;
  std::vector<std::vector<NicId>> nics_;
  std::vector<std::uint64_t> routes_;
};

/// Destination-based routing by a forwarding table in each switch, as InfiniBand has. The tables are the site's own
/// dumps, or else balanced shortest paths. They are followed exactly, whatever the load. Against deadlock there is a
/// virtual channel for each `Leg` that their routes need, whether or not the real fabric has those.
class TableRouting final : public Routing {
 public:
  TableRouting(const SiteFabric& fabric, std::string dumps)
      : fabric_(fabric),
        dumps_(std::move(dumps)),
        heights_(fabric.wiring()),
        tables_(dumps_.empty() ? Balancer(fabric.wiring()).run() : read_ibroute_dumps(dumps_, fabric)),
        channels_(channels_needed()) {}

  [[nodiscard]] RoutingTraits traits() const override { return {.channels = channels_, .looks_ahead = true}; }

  void list(const Crossing& crossing, Candidates& candidates) const override {
    const Wiring& wiring = fabric_.wiring();
    const std::uint32_t port = tables_.port(crossing.here, crossing.packet.destination);
    const SwitchId there = wiring.owner(wiring.peer(wiring.first_port(crossing.here) + port));
    const Leg next = Leg::of(crossing.packet.route).after(heights_.is_up(crossing.here, there));
    candidates.add({.port = port, .channel = static_cast<std::uint8_t>(next.layer), .route = next.route()});
  }

 private:
  [[nodiscard]] std::uint32_t channels_needed() const {
    const Wiring& wiring = fabric_.wiring();
    std::uint32_t channels = 1;
    const std::vector<SwitchId> components = connected_components(wiring, {});
    std::vector<bool> has_nics(wiring.switches());
    for (NicId nic = 0; nic < wiring.nics(); ++nic) has_nics[wiring.switch_of(nic)] = true;
    for (NicId nic = 0; nic < wiring.nics(); ++nic) {
      for (SwitchId from = 0; from < wiring.switches(); ++from) {
        if (has_nics[from] && components[from] == components[wiring.switch_of(nic)])
          channels = std::max(channels, walk(from, nic));
      }
    }
    return channels;
  }

  /// Checks a route, and returns the channels that it needs.
  [[nodiscard]] std::uint32_t walk(SwitchId at, NicId nic) const {
    const Wiring& wiring = fabric_.wiring();
    Leg leg;
    while (at != wiring.switch_of(nic)) {
      const PortId port = wiring.first_port(at) + tables_.port(at, nic);
      const bool leads_on = port < wiring.first_port(at + 1) && wiring.joins_switches(port);
      if (!leads_on || leg.layer == most_layers) {
        throw InputError("{}: switch '{}' has {} to {}; dump every switch's table, or try routing.algorithm=adaptive",
                         dumps_.empty() ? "routing.algorithm" : dumps_, fabric_.switch_name(at),
                         leads_on ? "a looping or very long route" : "no route",
                         fabric_.end_name(wiring.port_of_nic(nic)));
      }
      const SwitchId there = wiring.owner(wiring.peer(port));
      leg = leg.after(heights_.is_up(std::exchange(at, there), there));
    }
    return leg.layer + 1;
  }

  const SiteFabric& fabric_;
  std::string dumps_;
  Heights heights_;
  ForwardingTables tables_;
  std::uint32_t channels_;
};

}  // namespace

Parameter forwarding_parameter() {
  return {"topology.forwarding", "", "a folder of ibroute dumps, or one file of them"};
}

std::unique_ptr<Routing> make_forwarding_tables(const Topology& topology, Settings& settings) {
  const Wiring& wiring = topology.wiring();
  const std::string dumps = settings.has(forwarding_parameter()) ? settings.path(forwarding_parameter()) : "";
  const std::uint64_t entries = std::uint64_t{wiring.nics()} * wiring.switches();
  // Tables grow with the square of a fabric's size, so a large tree does without.
  if (dumps.empty() && entries > (1U << 21U)) {
    SwitchGraph graph(wiring);
    std::size_t leaves = 0;
    for (const std::vector<SwitchId>& twins : graph.twins()) leaves += twins.size();
    if (2 * graph.twins().size() <= leaves + 1 && graph.twins().size() * graph.size() < (1U << 28U)) {
      if (auto routes = make_computed_routes(wiring, std::move(graph), most_layers)) return routes;
    }
  }
  bool fits = entries < (1U << 30U);
  for (SwitchId id = 0; id < wiring.switches(); ++id)
    fits = fits && wiring.first_port(id + 1) - wiring.first_port(id) < ForwardingTables::none;
  if (!fits) settings.refuse("routing.algorithm", "this fabric is past the limit of forwarding tables; use adaptive");
  return std::make_unique<TableRouting>(dynamic_cast<const SiteFabric&>(topology), dumps);
}

}  // namespace fabrisim
