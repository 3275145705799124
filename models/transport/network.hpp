#pragma once

#include "models/fabric/fabric.hpp"
#include "models/transport/transport.hpp"

namespace fabrisim {

/// The machine's model of the network.
struct Network {
  std::unique_ptr<Transport> transport;
  /// Null unless the model has packets.
  Fabric* fabric = nullptr;
};

/// The flow model needs a HeapEngine.
Network make_network(Context& context, std::uint64_t seed, const Sharing& sharing,
                     std::int64_t longest_train = Trains::any_length);

/// What the machine has that its model leaves out, as sentences.
std::vector<std::string> left_out_by_model(const Machine& machine);

}  // namespace fabrisim
