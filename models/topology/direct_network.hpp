#pragma once

#include "models/topology/topology.hpp"

namespace fabrisim {

/// A topology of small diameter in which every switch has NICs. A switch's first ports are those to other switches.
class DirectNetwork : public Topology {
 public:
  /// Of one switch, numbered within it.
  using Ports = std::vector<std::uint32_t>;

  /// In links between switches.
  [[nodiscard]] virtual std::uint32_t diameter() const = 0;
  [[nodiscard]] virtual std::uint32_t distance(SwitchId from, SwitchId to) const = 0;
  /// Appends the ports that start a shortest path.
  virtual void ways_to(SwitchId from, SwitchId to, Ports& ports) const = 0;

  /// A switch's links to other switches.
  [[nodiscard]] std::uint32_t degree() const { return degree_; }
  [[nodiscard]] SwitchId neighbour(SwitchId of, std::uint32_t port) const {
    return wiring().owner(wiring().peer(wiring().first_port(of) + port));
  }

 protected:
  /// Reads how many NICs and nodes there are, and adds the switches and the nodes.
  void populate(Settings& settings, const std::string& size_key, double switches, double degree);

 private:
  std::uint32_t degree_ = 0;
};

// Each is in a file of its own.
std::unique_ptr<Topology> read_hyperx(Settings& settings);
std::unique_ptr<Topology> read_slim_fly(Settings& settings);

}  // namespace fabrisim
