#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/routing/routing.hpp"
#include "models/topology/topology.hpp"

namespace fabrisim {

struct LinkSpec {
  std::string name;
  Bandwidth bandwidth;
  Time latency;
};

struct SwitchSpec {
  Time latency;
  /// For each input port and virtual channel.
  Bytes buffer;
};

struct PacketSpec {
  Bytes payload;
  Bytes overhead;

  [[nodiscard]] Bytes full() const { return payload + overhead; }
  [[nodiscard]] std::int64_t packets_in(Bytes message) const {
    return message <= payload ? 1 : divide_up(message.count(), payload.count());
  }
};

struct NodeSpec {
  std::uint32_t cores = 1;
  Rate flops;
  Time latency;
  Bandwidth copy_bandwidth;
  Bandwidth memory_bandwidth;
};

struct NicSpec {
  Time latency;
  Rate message_rate;
};

struct Prices {
  double per_switch = 0;
  double per_nic = 0;
  /// By LinkClass.
  std::vector<double> per_cable;
};

/// The hardware of a machine file, checked and resolved. A run never changes it.
struct Machine {
  std::string name;
  std::shared_ptr<const Topology> topology;
  std::shared_ptr<const Routing> routing;
  std::string routing_name;
  /// Full packets of load by which a detour must win.
  double detour_bias = 0;
  /// By LinkClass.
  std::vector<LinkSpec> links;
  SwitchSpec switches;
  PacketSpec packet;
  NodeSpec node;
  NicSpec nic;
  std::optional<Prices> prices;

  [[nodiscard]] const Wiring& wiring() const { return topology->wiring(); }
  [[nodiscard]] const LinkSpec& link_at(PortId port) const { return links[wiring().link_class(port)]; }
  [[nodiscard]] EngineShape engine_shape() const;
};

/// Reads every section but `mpi`.
Machine read_machine(Settings& settings);

}  // namespace fabrisim
