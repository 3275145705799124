#pragma once

#include <functional>

#include "models/context.hpp"
#include "models/fabric/counters.hpp"
#include "models/routing/idle_route.hpp"
#include "models/transport/transport.hpp"

namespace fabrisim {

/// Takes a tiny message to its receiver in one event, in the time of its idle route. The `hybrid` model uses it where
/// no queue could matter to the run; `Trains` says where. Its bytes count on that route's links, unless it is a notice.
class Bypass : public Pinned {
 public:
  /// `receiver` is called on the receiving node, as for a train whose tail has arrived.
  Bypass(const Context& context, std::function<void(const Packet&)> receiver);

  /// `number` tells the messages of one NIC apart. Returns when the tail will have left.
  Time send(Packet header, const Message& message, std::uint32_t number);
  /// Of its first byte on that route.
  Time latency_of(const Message& message);
  [[nodiscard]] const NetworkCounters& counters() const { return counters_; }

 private:
  void on_arrival(const Event& event) { receiver_(event.payload.view<Packet>()); }

  const Context& context_;
  std::function<void(const Packet&)> receiver_;
  EventKind arrival_;
  RouteFinder routes_;
  NetworkCounters counters_;
};

}  // namespace fabrisim
