#pragma once

#include "mpi_replay/scenario/simulate.hpp"

namespace fabrisim {

struct NodePair {
  NodeId first = 0;
  NodeId second = 1;
};

struct LatencyPoint {
  Bytes bytes;
  /// Half a round trip.
  Time time;
  Protocol protocol = Protocol::eager;
};

struct LatencyCurve {
  NodePair pair;
  std::uint32_t switches = 0;
  std::vector<LatencyPoint> points;
};

/// The first pair of nodes whose route crosses that many switches; 0 is within a node.
NodePair pair_apart(const Machine& machine, std::uint32_t switches);

/// So many ranks on the first node, then as many on the second.
Placement place_pair(const System& system, NodePair pair, std::uint32_t ranks_per_node);
Protocol most_used_protocol(const Result& result);

/// A ping-pong between one rank on each node of the pair, on an idle machine.
LatencyCurve measure_latency(const System& system, NodePair pair, const std::vector<Bytes>& sizes, std::uint64_t seed,
                             const Execution& execution = {}, Buffers buffers = Buffers::unstated);

}  // namespace fabrisim
