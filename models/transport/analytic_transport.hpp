#pragma once

#include "models/transport/whole_messages.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

/// The `analytic` model, in the manner of LogGP (Alexandrov et al., 1995): a message takes its route's latency plus its
/// size over the slowest link's bandwidth, and queues only at the sending and the receiving NIC. A NIC with several
/// injection queues is limited by its switch's links as well as by its own.
///
/// Limits: messages never meet within the fabric, so it is too quick wherever the fabric is the bottleneck. It has no
/// adaptive routing and no congestion control.
class AnalyticTransport final : public WholeMessageTransport {
 public:
  explicit AnalyticTransport(Context& its_context);

  void send(const Message& message, Callback departed) override;

 private:
  /// When one direction of a link is free. Ordered messages pass bulk data, as their packets would be interleaved with
  /// it, and push it back.
  struct Lane {
    Time ordered_free;
    Time bulk_free;

    /// Returns when the message has passed.
    Time take(Time earliest, Time duration, bool ordered);
  };
  /// Tells the receiver's partition when a message's first byte arrives.
  struct Head {
    Time time;
    Transit transit;
    void fields(auto& pass) { pass(time, transit); }
  };

  void on_head(const Event& event);

  EventKind head_;
  RecordKind head_record_;
  PartitionArray<Lane> host_links_;  // by NIC, out and in
  HashMap<Lane> queues_;             // by NIC and port
};

}  // namespace fabrisim
