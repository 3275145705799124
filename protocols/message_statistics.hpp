#pragma once

#include <array>
#include <vector>

#include "models/topology/ids.hpp"
#include "protocols/calls.hpp"
#include "sim/statistics/histogram.hpp"

namespace fabrisim {

/// A message with data, as it arrives.
struct Arrival {
  RankId from;
  RankId to;
  Bytes bytes;
  Protocol protocol;
  /// How many its first data packet crossed; 0 within a node.
  std::uint32_t switches;
  /// When its send was called.
  Time started;
};

/// The messages from one rank to another that crossed so many switches.
struct Traffic {
  RankId from = 0;
  RankId to = 0;
  std::uint32_t switches = 0;
  std::int64_t messages = 0;
  Bytes bytes;

  /// Its first three fields as one number, in their order.
  [[nodiscard]] std::uint64_t key() const { return std::uint64_t{from} << 40U | std::uint64_t{to} << 16U | switches; }
};

/// How many messages had exactly this size.
struct SizeCount {
  Bytes bytes;
  /// Within a node.
  bool local = false;
  std::int64_t messages = 0;

  [[nodiscard]] std::uint64_t key() const { return static_cast<std::uint64_t>(2 * bytes.count() + (local ? 1 : 0)); }
};

/// The most that one rank's queues of unexpected messages and of posted receives held.
struct QueuePeaks {
  Bytes unexpected_bytes;
  std::uint32_t unexpected = 0;
  std::uint32_t posted = 0;
};

/// The least power of two that holds a size, or 0.
Bytes size_class(Bytes bytes);

/// Counts of a job's messages that carry data, in collectives too.
struct MessageStatistics {
  /// Of the messages of one protocol and one `size_class`.
  struct Latencies {
    Protocol protocol = Protocol::eager;
    Bytes up_to;
    TimeHistogram times;
    void fields(auto& pass) { pass(protocol, up_to, times); }
  };

  std::array<std::int64_t, protocol_names.size()> by_protocol{};
  Tally hops;
  /// From the send call until the last byte has arrived.
  TimeHistogram latency;
  /// Messages whose data found no room, and was sent again.
  std::int64_t retries = 0;
  /// A sum of hashes of every arrival, so that their order does not matter.
  std::uint64_t digest = 0;

  // Empty unless a TrafficObserver kept them. Once merged, they are in the order of their first fields.

  std::vector<Latencies> latencies;
  std::vector<Traffic> traffic;
  /// Of two-sided messages.
  std::vector<SizeCount> sizes;

  /// The entry of `latencies`, which is added if there is none.
  TimeHistogram& latencies_of(Protocol protocol, Bytes up_to);
  /// Adds the other so many times; -1 takes it away again.
  void merge(const MessageStatistics& other, std::int64_t times = 1);
  void fields(auto& pass) { pass(by_protocol, hops, latency, retries, digest, latencies, traffic, sizes); }
};

}  // namespace fabrisim
