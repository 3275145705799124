#pragma once

#include "models/transport/whole_messages.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

/// Distance, and the limits of the two ends; messages never meet within the fabric. A NIC with several injection queues
/// is limited by its switch's links as well as by its own.
class AnalyticTransport final : public WholeMessageTransport {
 public:
  explicit AnalyticTransport(Context& its_context);

  void send(const Message& message, Callback departed) override;

 private:
  /// Ordered messages pass bulk data, as their packets would be interleaved with it, and push it back.
  struct Lane {
    Time ordered_free;
    Time bulk_free;

    /// Returns when the message has passed.
    Time take(Time earliest, Time duration, bool ordered);
  };
  struct Head {
    Time time;
    Transit transit;
    void fields(auto& pass) { pass(time, transit); }
  };

  void on_head(const Event& event);

  EventKind head_;
  LetterKind head_from_afar_;
  PartitionArray<Lane> host_links_;  // by NIC, out and in
  HashMap<Lane> queues_;             // by NIC and port
};

}  // namespace fabrisim
