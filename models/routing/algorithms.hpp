#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "models/routing/routing.hpp"
#include "models/topology/topology.hpp"

namespace fabrisim {

/// The topology is of the algorithm's kind, and outlives the result.
using RoutingFactory = std::unique_ptr<Routing>(const Topology&, Settings&);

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
