#pragma once

#include "models/network/transport.hpp"
#include "models/node/cores.hpp"
#include "protocols/library.hpp"
#include "sim/histogram.hpp"

namespace fabrisim {

/// Counts of a job's messages that carry data, in collectives too.
struct MessageStatistics {
  std::array<std::int64_t, protocol_names.size()> by_protocol{};
  /// Switches crossed by the first data packet.
  Tally hops;
  /// From the send call until the last byte has arrived.
  TimeHistogram latency;
  /// Messages whose data found no room, and was sent again.
  std::int64_t retries = 0;
  /// A sum of hashes of every arrival, so that their order does not matter.
  std::uint64_t digest = 0;

  void count_arrival(std::uint64_t ends, Bytes bytes, std::uint32_t switches, Time started, Time now) {
    hops.add(switches);
    latency.add(now - started);
    digest += hash_of(ends, bytes.count(), now.count());
  }
};

/// What all the protocols of one job work with.
struct JobParts {
  const Machine& machine;
  const Library& library;
  const Placement& placement;
  Engine& engine;
  Transport& transport;
  Cores& cores;
  MessageStatistics& statistics;
  /// Added to each call.
  Time lock;
  bool foreign = false;

  [[nodiscard]] bool share_a_node(RankId a, RankId b) const { return placement[a].node == placement[b].node; }
};

}  // namespace fabrisim
