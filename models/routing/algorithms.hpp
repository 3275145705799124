#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "models/routing/routing.hpp"
#include "models/topology/topology.hpp"

namespace fabrisim {

/// The topology is of the algorithm's kind, and outlives the result.
using RoutingFactory = std::unique_ptr<Routing>(const Topology&, Settings&);

RoutingFactory make_dimension_order, make_minimal_adaptive, make_destination_mod_k, make_least_loaded_uplink,
    make_dragonfly_minimal, make_ugal;

struct RoutingAlgorithm {
  std::string_view topology;
  std::string_view name;
  /// "deterministic" or "adaptive", if that word means this algorithm on its topology.
  std::string_view alias;
  std::string_view help;
  RoutingFactory* make;
};

std::span<const RoutingAlgorithm> routing_algorithms();

/// Reads `routing.algorithm`.
const RoutingAlgorithm& read_routing_algorithm(Settings& settings, std::string_view topology_kind);

}  // namespace fabrisim
