#pragma once

#include "models/network/fabric.hpp"
#include "models/network/transport.hpp"

namespace fabrisim {

/// One run's engine, and the machine's model of the network on it.
struct Network {
  std::unique_ptr<Engine> engine;
  std::unique_ptr<Transport> transport{};
  /// Null unless the model has packets.
  Fabric* fabric = nullptr;
};

/// The flow model brings an engine of its own.
Network make_network(const Machine& machine, const EngineFactory& engines, std::uint64_t seed, const Sharing& sharing);

/// What the machine has that its model leaves out, as sentences.
std::vector<std::string> left_out_by_model(const Machine& machine);

}  // namespace fabrisim
