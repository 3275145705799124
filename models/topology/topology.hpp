#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/topology/wiring.hpp"
#include "sim/pinned.hpp"
#include "sim/settings/settings.hpp"

namespace fabrisim {

/// How a machine is wired, and what its switches, nodes and links are called. It knows nothing of routes or packets. A
/// subclass builds its `wire()` in its constructor; registry.hpp makes it known to machine files.
class Topology : public Pinned {
 public:
  [[nodiscard]] const Wiring& wiring() const { return wiring_; }

  /// The name by which routing algorithms say that they fit it.
  [[nodiscard]] virtual std::string_view family() const = 0;
  /// The shape in a few words, such as "8 x 8 x 8 torus".
  [[nodiscard]] virtual std::string shape() const = 0;
  /// The names of its classes of link, by LinkClass; the first is "host". A machine file can give each class its own
  /// bandwidth and latency.
  [[nodiscard]] virtual std::vector<std::string> link_classes() const = 0;
  /// The bandwidth of a class, where the topology's own description gives it.
  [[nodiscard]] virtual std::optional<Bandwidth> known_bandwidth(LinkClass /*link_class*/) const { return {}; }
  [[nodiscard]] virtual std::string switch_name(SwitchId id) const = 0;
  /// The switch's role in reports, such as "leaf".
  [[nodiscard]] virtual std::string switch_class(SwitchId /*id*/) const { return "switch"; }
  /// The largest natural region that a switch with NICs is in: a dragonfly's group, a tree's pod, a torus's plane.
  [[nodiscard]] virtual std::uint32_t group_of(SwitchId id) const = 0;
  /// The one-way bandwidth of the narrowest known cut that halves the NICs, given each class's. By default the halves
  /// are those near and far from the first NIC.
  [[nodiscard]] virtual Bandwidth narrowest_cut(std::span<const Bandwidth> by_class) const;
  [[nodiscard]] virtual Distances distances() const;
  /// Whether a shortest route uses a group's links only if it starts or ends there.
  [[nodiscard]] virtual bool groups_carry_no_transit() const { return false; }

  [[nodiscard]] std::string node_name(NodeId node) const;
  [[nodiscard]] bool has_host_names() const { return !host_names_.empty(); }
  void name_hosts(std::vector<std::string> names) { host_names_ = std::move(names); }
  /// The switch, or the node and its NIC, that has this port.
  [[nodiscard]] std::string end_name(PortId port) const;
  /// The link that leaves `port`, as "from -> to".
  [[nodiscard]] std::string link_name(PortId port) const;

 protected:
  Wiring& wire() { return wiring_; }

 private:
  Wiring wiring_;
  std::vector<std::string> host_names_;
};

/// Reads `node.nics`.
std::uint32_t read_nics_per_node(Settings& settings);
/// Reads `topology.nodes`, which may leave some of the room empty.
std::uint32_t read_node_count(Settings& settings, std::uint32_t room);
/// Refuses a machine too large to simulate, before anything is built.
void limit_ports(const Settings& settings, const std::string& key, double ports);

}  // namespace fabrisim
