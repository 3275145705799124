#pragma once

#include <cstdint>

#include "models/topology/ids.hpp"

namespace fabrisim {

/// Whose memory holds the data: a core's, which is the host's, or a GPU's.
enum class Device : std::uint8_t { core, gpu };

/// One end of a transfer: a node, and a device in it. `Nodes::endpoint` makes one.
struct Endpoint {
  NodeId node = 0;
  /// The device is this rank's core or GPU; the job's Placement says which of the node's that is.
  RankId rank = 0;
  Device device = Device::core;
  /// By which it reaches other nodes. A library that stripes a message may name any NIC of the node.
  NicId nic = 0;
};

}  // namespace fabrisim
