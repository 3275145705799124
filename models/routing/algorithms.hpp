#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "models/routing/routing.hpp"
#include "models/topology/topology.hpp"

namespace fabrisim {

/// The topology is of the algorithm's kind, and outlives the result.
using RoutingFactory = std::unique_ptr<Routing>(const Topology&, Settings&);

RoutingFactory make_dimension_order, make_minimal_adaptive;
RoutingFactory make_destination_mod_k, make_least_loaded_uplink;
RoutingFactory make_dragonfly_minimal, make_valiant, make_ugal, make_progressive;
RoutingFactory make_dragonfly_plus_minimal, make_dragonfly_plus_adaptive;
RoutingFactory make_forwarding_tables, make_any_shortest;

struct RoutingAlgorithm {
  std::string_view topology;
  std::string_view name;
  /// "deterministic" or "adaptive", if that word means this algorithm on its topology.
  std::string_view alias;
  std::string_view help;
  RoutingFactory* make;
};

std::span<const RoutingAlgorithm> routing_algorithms();
/// For a program that links the library, before it loads a machine.
void add_routing_algorithm(const RoutingAlgorithm& algorithm);

/// Reads `routing.algorithm`.
const RoutingAlgorithm& read_routing_algorithm(Settings& settings, std::string_view topology_kind);

}  // namespace fabrisim
