#pragma once

#include "models/fabric/message_pace.hpp"
#include "models/routing/idle_route.hpp"
#include "models/transport/transport.hpp"

namespace fabrisim {

/// The base of the analytic and flow models, which move a message whole, without packets, along its deterministic
/// route. It finds the route, counts its bytes, limits the receiving NIC's message rate and keeps the critical path. A
/// subclass decides only when a message has left and when it has arrived.
class WholeMessageTransport : public Transport {
 public:
  [[nodiscard]] NetworkCounters counters() const final;

 protected:
  /// A message under way.
  struct alignas(64) Transit {
    Message message;
    /// Its sending node, and that node's count of messages, which break ties.
    NodeId node = 0;
    std::uint32_t number = 0;
    std::uint32_t switches = 0;
    /// The last link between switches, for a model that wants it.
    PortId last_link = no_port;
    Bytes wire_bytes;
    /// Of the first byte, from node to node.
    Time latency;
    /// Of all bytes on the slowest link.
    Time duration;
    Path path;
    void fields(auto& pass) { pass(message, node, number, switches, last_link, wire_bytes, latency, duration, path); }
  };

  /// `waiting` is what the model's delays are owed to.
  WholeMessageTransport(Context& context, Cause waiting);

  /// Starts a transit for a message. `route` then holds its links.
  Slot begin(const Message& wanted);
  /// Returns when its NIC has fetched it, and may start it.
  Time take_send_turn(Slot slot);
  /// An event for the transit, on the node of one of its NICs.
  void post(Time time, NicId at, EventKind kind, Slot slot);
  /// Has `departed` called at `time`, when the last byte has left the sender.
  void depart_at(Time time, Slot slot, Callback departed);
  /// Ends the transit. Call it from an event of the receiving node.
  void arrive_at(Time time, Slot slot);

  /// For events that `post` made.
  void prefetch_transits(Events events) const;

  Context& context;
  const Machine& machine;
  Engine& engine;
  MessagePace pace;
  Pool<Transit> transits;
  RouteFinder route;

 private:
  struct Departing {
    Callback departed;
    Path path;
  };

  void extend(Path& path, const Transit& transit, Time until, Time distance) const;
  void prefetch_departures(Events events) const;
  void on_departure(const Event& event);
  void on_arrival(const Event& event);
  void on_receive_turn(const Event& event);

  Cause waiting_;
  EventKind departure_;
  EventKind arrival_;
  EventKind receive_turn_;
  Pool<Departing> departing_;
  PartitionArray<std::uint32_t> messages_sent_;  // by node
  NetworkCounters counters_;
};

}  // namespace fabrisim
