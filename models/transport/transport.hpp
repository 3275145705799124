#pragma once

#include <functional>
#include <vector>

#include "models/critical_path.hpp"
#include "models/fabric/counters.hpp"
#include "models/topology/ids.hpp"
#include "sim/engine/callback.hpp"
#include "sim/engine/engine.hpp"

namespace fabrisim {

/// What the layer above wants to tell the receiver. It takes no room on the wire.
using Envelope = Payload<48>;

struct Message {
  NicId from = 0;
  NicId to = 0;
  Bytes bytes;
  /// Ordered messages of one stream arrive in the order of sending, even where their packets overtake.
  /// A stream has one sending and one receiving node, and no other has its number.
  std::uint64_t stream = 0;
  bool ordered = true;
  /// Whether the routing may adapt, if it can.
  bool adaptive = true;
  Envelope envelope;
  /// Who is told of it, from `add_client`.
  std::uint8_t client = 0;
  /// Not of the main job.
  bool foreign = false;
  /// It carries no data, so its flight counts as a handshake.
  bool control = false;
};

/// What is known of a message's time in the network. The rest is queueing in the fabric.
struct Flight {
  Time nic;
  Time wire;
  Time distance;
  PortId first_link;
  /// Where it queued longest; `no_port` if that is not known.
  PortId worst_link;
  bool control;
  /// What a slower link on the way adds to `wire`.
  Time slower{};
};

inline void extend_by_flight(Path& path, Time until, const Flight& flight) {
  path.add(Cause::nic, flight.nic);
  path.add(flight.control ? Cause::handshakes : Cause::distance, std::min(flight.distance, until - path.end()));
  const Time wire = std::min(flight.wire, until - path.end());
  path.add(flight.control ? Cause::handshakes : Cause::wire, wire);
  path.blame(flight.first_link, flight.nic + wire);
  if (flight.worst_link != no_port) path.blame(flight.worst_link, until - path.end());
  path.add(flight.control ? Cause::handshakes : Cause::wire, std::min(flight.slower, until - path.end()));
  path.extend_to(until, Cause::fabric);
}

/// All that the protocols see of a network model.
class Transport : public Pinned {
 public:
  /// Called on the receiving node, with the switches that the message's first packet crossed.
  using Receiver = std::function<void(const Envelope&, std::uint32_t switches)>;

  /// Starts to bring into the cache what the receiver will need or, given its callback, what the departure will.
  using Warmer = std::function<void(const Envelope&, Callback departed)>;

  std::uint8_t add_client(Receiver receiver, Warmer warmer = {}) {
    clients_.push_back({std::move(receiver), std::move(warmer)});
    return static_cast<std::uint8_t>(clients_.size() - 1);
  }

  /// `departed` is called from a later event, when the last byte has left the node. The context's path goes with the
  /// message, and explains both that call and the receiver's.
  virtual void send(const Message& message, Callback departed) = 0;
  [[nodiscard]] virtual NetworkCounters counters() const = 0;

 protected:
  void deliver(const Message& message, std::uint32_t switches) const {
    clients_[message.client].receive(message.envelope, switches);
  }
  void warm_client(const Message& message, Callback departed) const {
    if (const Warmer& warm = clients_[message.client].warm) warm(message.envelope, departed);
  }

 private:
  struct Client {
    Receiver receive;
    Warmer warm;
  };

  std::vector<Client> clients_;
};

}  // namespace fabrisim
