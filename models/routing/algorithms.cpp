#include "models/routing/algorithms.hpp"
#include "models/routing/checked_routing.hpp"

namespace fabrisim {

// Each is in a file of its own, which nothing else has to know of.
RoutingFactory make_dimension_order, make_minimal_adaptive;
RoutingFactory make_destination_mod_k, make_least_loaded_uplink, make_hashed_uplink;
RoutingFactory make_dragonfly_minimal, make_valiant, make_ugal, make_progressive;
RoutingFactory make_dragonfly_plus_minimal, make_dragonfly_plus_adaptive;
RoutingFactory make_direct_minimal, make_direct_ugal;
RoutingFactory make_forwarding_tables, make_any_shortest, make_hashed_shortest;

namespace {

std::vector<RoutingAlgorithm> built_in_routings() {
  std::vector<RoutingAlgorithm> algorithms{
      {"torus", "dimension-order", "deterministic", "one dimension after another", make_dimension_order},
      {"torus", "minimal-adaptive", "adaptive", "any shortest way, over an escape channel", make_minimal_adaptive},
      {"fat-tree", "destination-mod-k", "deterministic", "the destination picks each uplink", make_destination_mod_k},
      {"fat-tree", "least-loaded", "adaptive", "the least loaded uplink", make_least_loaded_uplink},
      {"dragonfly", "minimal", "deterministic", "at most a local, a global and a local link", make_dragonfly_minimal},
      {"dragonfly", "ugal", "adaptive", "minimal or through a random group, chosen at the first switch", make_ugal},
      {"dragonfly", "progressive", "", "like UGAL, but thinks again at the second switch and hears of remote queues",
       make_progressive},
      {"dragonfly", "valiant", "", "always through a random group", make_valiant},
      {"dragonfly+", "minimal", "deterministic", "up, a global link, and down", make_dragonfly_plus_minimal},
      {"dragonfly+", "progressive", "adaptive", "minimal or through another group", make_dragonfly_plus_adaptive},
      {"file", "tables", "deterministic", "the site's forwarding tables, or balanced ones", make_forwarding_tables},
      {"file", "any-shortest", "adaptive", "the least loaded of all shortest paths", make_any_shortest},
  };
  for (const std::string_view family : {"hyperx", "slim-fly"}) {
    algorithms.push_back({family, "minimal", "deterministic", "one shortest path for each pair", make_direct_minimal});
    algorithms.push_back(
        {family, "ugal", "adaptive", "the least loaded shortest path, or through another neighbour", make_direct_ugal});
  }
  // These choose by `Crossing::pick`, which hashes the entropy that a NIC has given the packet.
  const std::array hashed{std::pair("fat-tree", &make_hashed_uplink),
                          std::pair("dragonfly", &make_dragonfly_minimal),
                          std::pair("dragonfly+", &make_dragonfly_plus_minimal),
                          std::pair("hyperx", &make_direct_minimal),
                          std::pair("slim-fly", &make_direct_minimal),
                          std::pair("file", &make_hashed_shortest)};
  for (const auto& [family, make] : hashed) {
    algorithms.push_back({family, "ecmp", "", "a hash of each flow picks a shortest path", make});
    algorithms.push_back({family, "spray", "", "a hash of each packet picks a shortest path", make});
  }
  return algorithms;
}

std::vector<RoutingAlgorithm>& known_routings() {
  static std::vector<RoutingAlgorithm> algorithms = built_in_routings();
  return algorithms;
}

}  // namespace

std::span<const RoutingAlgorithm> routing_algorithms() { return known_routings(); }

void add_routing_algorithm(const RoutingAlgorithm& algorithm) {
  for (const RoutingAlgorithm& known : known_routings()) {
    if (known.topology == algorithm.topology && (known.name == algorithm.name || known.alias == algorithm.name))
      throw InputError("{} already has a routing algorithm named {}", algorithm.topology, algorithm.name);
  }
  for (RoutingAlgorithm& known : known_routings()) {
    if (known.topology == algorithm.topology && known.alias == algorithm.alias) known.alias = "";
  }
  known_routings().emplace_back(algorithm).is_added = true;
}

std::unique_ptr<Routing> make_routing(const RoutingAlgorithm& algorithm, const Topology& topology, Settings& settings) {
  std::unique_ptr<Routing> routing = algorithm.make(topology, settings);
  if (!algorithm.is_added) return routing;
  return check_routing(std::move(routing), std::string(algorithm.name), topology.wiring());
}

const RoutingAlgorithm& read_routing_algorithm(Settings& settings, std::string_view topology_kind) {
  std::vector<std::string> names;
  std::vector<const RoutingAlgorithm*> meanings;
  for (const RoutingAlgorithm& algorithm : routing_algorithms()) {
    for (const std::string_view name : {algorithm.alias, algorithm.name}) {
      if (algorithm.topology != topology_kind || name.empty()) continue;
      names.emplace_back(name);
      meanings.push_back(&algorithm);
    }
  }
  return *meanings[settings.choice(
      {"routing.algorithm", "deterministic", "one that `fabrisim list` gives for the topology"}, names)];
}

}  // namespace fabrisim
