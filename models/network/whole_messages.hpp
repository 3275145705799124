#pragma once

#include "models/network/message_pace.hpp"
#include "models/network/transport.hpp"

namespace fabrisim {

/// What the models share that move a message whole, along its deterministic route.
class WholeMessageTransport : public Transport {
 public:
  [[nodiscard]] NetworkCounters counters() const final;

 protected:
  struct Transit {
    Message message;
    Callback departed;
    /// Its sending node's count of messages, which breaks ties.
    std::uint32_t number = 0;
    std::uint32_t switches = 0;
    Bytes wire_bytes{};
    /// Of the first byte, from node to node.
    Time latency{};
  };

  WholeMessageTransport(const Machine& machine, Engine& engine);

  /// Counts a message on its links, which `route` then holds.
  Slot begin(const Message& wanted, Callback departed, std::vector<PortId>& route);
  /// An event for the transit, on the node of one of its NICs.
  Event& post(Time time, NicId at, EventKind kind, Slot slot);
  void depart_at(Time time, Slot slot);
  /// Ends the transit. Call it from an event of the receiving node.
  void arrive_at(Time time, Slot slot);

  const Machine& machine;
  Engine& engine;
  MessagePace pace;
  Pool<Transit> transits;

 private:
  void on_departure(const Event& event);
  void on_arrival(const Event& event);
  void on_receive_turn(const Event& event);

  EventKind departure_;
  EventKind arrival_;
  EventKind receive_turn_;
  Pool<Callback> departing_;
  std::vector<std::uint32_t> messages_sent_;  // by node
  NetworkCounters counters_;
};

}  // namespace fabrisim
