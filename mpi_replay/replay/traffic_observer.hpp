#pragma once

#include "models/observer.hpp"
#include "protocols/message_statistics.hpp"
#include "sim/containers/hash_map.hpp"
#include "sim/engine/engine.hpp"

namespace fabrisim {

/// Keeps the tables of a job's messages that only a stored result or a study needs: traffic by pair of ranks, latencies
/// by protocol and size, and a count of each size.
class TrafficObserver final : public Observer {
 public:
  explicit TrafficObserver(const Engine& engine) : engine_(engine) {}

  void on_message(const Arrival& arrival) override;

  /// Gives the library's own statistics these tables.
  void copy_into(MessageStatistics& statistics);

 private:
  void enter_latest();

  const Engine& engine_;
  MessageStatistics tables_;
  HashMap<Traffic> traffic_;
  /// Messages that have yet to be entered there, while their entries are fetched into the cache.
  std::vector<Traffic> latest_;
  /// Where each size is in its table.
  HashMap<std::size_t> size_index_;
};

}  // namespace fabrisim
