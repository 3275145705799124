#pragma once

#include "tools/studies/bench/latency.hpp"

namespace fabrisim {

struct StreamChoice {
  NodePair pair;
  std::uint32_t ranks_per_node = 1;
  Bytes bytes;
  bool puts = false;
  std::uint64_t seed = 1;
  Buffers buffers = Buffers::unstated;
};

struct StreamPoint {
  double messages_per_s = 0;
  Protocol protocol = Protocol::eager;
  /// The share of the run for which the busiest core, NIC and link were occupied.
  double host = 0;
  double nic = 0;
  double link = 0;

  /// The most occupied of the three, or `latency` if each is idle for half the time.
  [[nodiscard]] std::string_view limit() const;
};

/// As osu_mbw_mr: each rank of one node streams windows of 64 messages to its twin on the other, which answers each
/// window. A window of puts ends with a flush.
StreamPoint measure_stream(const System& system, const StreamChoice& choice, const Execution& execution = {});

}  // namespace fabrisim
