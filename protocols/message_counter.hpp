#pragma once

#include "models/observer.hpp"
#include "protocols/message_statistics.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {

/// Keeps the statistics that every run has of a job's messages, and tells the observers of each arrival.
class MessageCounter {
 public:
  explicit MessageCounter(const Observers& observers) : observers_(observers) {}

  void count_start(Protocol protocol) { ++statistics_.by_protocol[static_cast<std::size_t>(protocol)]; }
  void count_retry() { ++statistics_.retries; }
  /// `ends` stands for the two ranks in the digest.
  void count(const Arrival& arrival, std::uint64_t ends, Time now) {
    statistics_.hops.add(arrival.switches);
    statistics_.latency.add(now - arrival.started);
    statistics_.digest += hash_of(ends, arrival.bytes.count(), now.count());
    observers_.notify<&Observer::on_message>(arrival);
  }
  [[nodiscard]] const MessageStatistics& statistics() const { return statistics_; }

 private:
  const Observers& observers_;
  MessageStatistics statistics_;
};

}  // namespace fabrisim
