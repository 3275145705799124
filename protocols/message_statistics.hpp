#pragma once

#include "models/topology/ids.hpp"
#include "protocols/protocol.hpp"
#include "sim/containers/hash_map.hpp"
#include "sim/statistics/histogram.hpp"

namespace fabrisim {

struct Arrival {
  RankId from;
  RankId to;
  Bytes bytes;
  Protocol protocol;
  /// Crossed by its first data packet.
  std::uint32_t switches;
  Time started;
};

/// The messages from one rank to another that crossed so many switches.
struct Traffic {
  RankId from = 0;
  RankId to = 0;
  std::uint32_t switches = 0;
  std::int64_t messages = 0;
  Bytes bytes;
};

struct SizeCount {
  Bytes bytes;
  /// Within a node.
  bool local = false;
  std::int64_t messages = 0;
};

/// The least power of two that holds a size, or 0.
Bytes size_class(Bytes bytes);

/// Counts of a job's messages that carry data, in collectives too.
struct MessageStatistics {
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
  // In a detailed run. Once merged, these are in the order of their first fields.
  std::vector<Latencies> latencies;
  std::vector<Traffic> traffic;
  /// Of two-sided messages; a size may be listed once for each part of the run.
  std::vector<SizeCount> sizes;

  void merge(const MessageStatistics& other);
  void fields(auto& pass) { pass(by_protocol, hops, latency, retries, digest, latencies, traffic, sizes); }
};

class MessageCounter {
 public:
  explicit MessageCounter(bool detailed) : detailed_(detailed) {}

  void count_start(Protocol protocol) { ++statistics_.by_protocol[static_cast<std::size_t>(protocol)]; }
  void count_retry() { ++statistics_.retries; }
  /// `ends` names the ranks in the digest.
  void count(const Arrival& arrival, std::uint64_t ends, Time now) {
    statistics_.hops.add(arrival.switches);
    statistics_.latency.add(now - arrival.started);
    statistics_.digest += hash_of(ends, arrival.bytes.count(), now.count());
    if (detailed_) count_details(arrival, now);
  }
  [[nodiscard]] const MessageStatistics& statistics() const { return statistics_; }

 private:
  void count_details(const Arrival& arrival, Time now);

  bool detailed_;
  MessageStatistics statistics_;
  HashMap<std::size_t> places_;  // in `traffic`
  HashMap<std::size_t> size_places_;
};

}  // namespace fabrisim
