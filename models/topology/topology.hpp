#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "models/topology/distances.hpp"
#include "models/topology/wiring.hpp"
#include "sim/engine.hpp"
#include "sim/settings.hpp"

namespace fabrisim {

/// How a machine is wired, and what its parts are called. It knows nothing of routes or packets.
class Topology : public Pinned {
 public:
  [[nodiscard]] const Wiring& wiring() const { return wiring_; }

  /// The shape in a few words, such as "8 x 8 x 8 torus".
  [[nodiscard]] virtual std::string shape() const = 0;
  /// By LinkClass; the first is "host".
  [[nodiscard]] virtual std::vector<std::string> link_classes() const = 0;
  [[nodiscard]] virtual std::string switch_name(SwitchId id) const = 0;
  [[nodiscard]] virtual std::string node_name(NodeId node) const;
  /// The largest natural part that a switch with NICs is in: a dragonfly's group, a tree's pod, a torus's plane.
  [[nodiscard]] virtual std::uint32_t group_of(SwitchId id) const = 0;
  /// The one-way bandwidth of the narrowest cut between switches that halves the machine, given each class's.
  [[nodiscard]] virtual Bandwidth narrowest_cut(std::span<const Bandwidth> by_class) const = 0;
  [[nodiscard]] virtual Distances distances() const { return search_distances(wiring_); }

  /// The link that leaves `port`, as "from -> to".
  [[nodiscard]] std::string link_name(PortId port) const;

 protected:
  Wiring& wire() { return wiring_; }
  /// Adds `nodes` nodes whose NICs fill the first `ports_each` ports of switch after switch.
  void attach_nodes_in_order(std::uint32_t nodes, std::uint32_t nics_per_node, std::uint32_t ports_each);

 private:
  [[nodiscard]] std::string end_name(PortId port) const;
  Wiring wiring_;
};

/// Reads `node.nics`.
std::uint32_t read_nics_per_node(Settings& settings);
/// Reads `topology.nodes`, which may leave some of the room empty.
std::uint32_t read_node_count(Settings& settings, std::uint32_t room);
/// Refuses a machine too large to simulate, before anything is built.
void limit_ports(const Settings& settings, const std::string& key, double ports);

}  // namespace fabrisim
