#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "models/routing/routing.hpp"
#include "models/topology/topology.hpp"

namespace fabrisim {

/// Makes an algorithm for a topology of the family that it was registered for, and reads its own keys from the
/// settings. The topology outlives the result.
using RoutingFactory = std::unique_ptr<Routing>(const Topology&, Settings&);

/// An entry in the registry of routing algorithms.
struct RoutingAlgorithm {
  /// The `Topology::family` that it fits.
  std::string_view topology;
  /// What users give as `routing.algorithm`.
  std::string_view name;
  /// "deterministic" or "adaptive", if that word means this algorithm on its topology.
  std::string_view alias;
  std::string_view help;
  RoutingFactory* make;
  /// Set by `add_routing_algorithm`.
  bool is_added = false;
};

std::span<const RoutingAlgorithm> routing_algorithms();
/// Registers another. A program that links the library calls it before it loads a machine. Its alias replaces that of
/// an earlier algorithm. Throws InputError if its name is taken.
void add_routing_algorithm(const RoutingAlgorithm& algorithm);

/// One that a program has added comes wrapped in `check_routing`.
std::unique_ptr<Routing> make_routing(const RoutingAlgorithm& algorithm, const Topology& topology, Settings& settings);

/// Reads `routing.algorithm`.
const RoutingAlgorithm& read_routing_algorithm(Settings& settings, std::string_view topology_kind);

}  // namespace fabrisim
