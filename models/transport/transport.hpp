#pragma once

#include <functional>
#include <vector>

#include "models/critical_path.hpp"
#include "models/fabric/counters.hpp"
#include "models/topology/ids.hpp"
#include "sim/engine/callback.hpp"
#include "sim/engine/engine.hpp"

namespace fabrisim {

class SwitchReductions;

/// A protocol's header, which the network hands to the receiver unread. It takes no room on the wire: the sender counts
/// the real header in the message's bytes.
using Envelope = Payload<48>;

/// What a network model has to know of a message's purpose.
enum class MessageRole : std::uint8_t {
  usual,
  /// No real packet: it only tells the receiver's model something, after the latency of the route.
  notice,
  /// The start of a longer message, whose rest follows: nothing waits for it alone.
  fragment,
  /// Its receiver serves such messages in the order in which they end, so a model must keep that order true.
  served_in_turn
};

/// Bytes to be moved from one NIC to another. The network model cuts them into packets, if it has any.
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
  /// If not 0, models with packets hold it to so many twelfths of the NIC's link.
  std::uint8_t pace = 0;
  Envelope envelope;
  /// Whose receiver gets the envelope; from `Transport::add_client`.
  std::uint8_t client = 0;
  /// It belongs to another job than the one under study, or to background traffic.
  bool cross_traffic : 1 = false;
  /// It carries no data, so the critical path counts its time as a handshake.
  bool control : 1 = false;
  /// A NIC starts it by itself, as the answer to another.
  bool by_nic : 1 = false;
  MessageRole role = MessageRole::usual;
};

/// How a message's time in the network divides, for the critical path. What these leave over is queueing in the fabric.
struct Flight {
  /// Waiting for the sending NIC.
  Time nic;
  /// Serialisation on the first link.
  Time wire;
  /// The latency of the route when it is idle.
  Time distance;
  PortId first_link;
  /// Where it queued longest; `no_port` if that is not known.
  PortId worst_link;
  /// As in Message.
  bool control;
  /// What a slower link on the way adds to `wire`.
  Time slower{};
};

/// Carries a critical path on from a message's sending to `until`, and owes each share of that time to its cause.
/// Returns the fabric's.
inline Time extend_by_flight(Path& path, Time until, const Flight& flight) {
  path.add(Cause::nic, flight.nic);
  path.add(flight.control ? Cause::handshakes : Cause::distance, std::min(flight.distance, until - path.end()));
  const Time wire = std::min(flight.wire, until - path.end());
  path.add(flight.control ? Cause::handshakes : Cause::wire, wire);
  path.blame(flight.first_link, flight.nic + wire);
  if (flight.worst_link != no_port) path.blame(flight.worst_link, until - path.end());
  path.add(flight.control ? Cause::handshakes : Cause::wire, std::min(flight.slower, until - path.end()));
  const Time queued = until - path.end();
  path.add(Cause::fabric, queued);
  return queued;
}

/// The network between the NICs, as the nodes see it: it takes a message and, later, hands over its envelope. The
/// packet, hybrid, flow and analytic models implement it. Only Nodes sends on it, and only what leaves a node. Nothing
/// is ever lost.
class Transport : public Pinned {
 public:
  /// Called on the receiving node, when all of a message has arrived, with the number of switches that its first
  /// packet crossed.
  using Receiver = std::function<void(const Envelope&, std::uint32_t switches)>;

  /// Only for the simulator's own speed, and must change nothing. It starts to load into the cache the state that the
  /// receiver will need or, if `departed` is set, that this callback will.
  using Prefetcher = std::function<void(const Envelope&, Callback departed)>;

  /// Before the run, and in the same order in every partition. Returns the number for `Message::client`.
  std::uint8_t add_client(Receiver receiver, Prefetcher prefetcher = {}) {
    clients_.push_back({std::move(receiver), std::move(prefetcher)});
    return static_cast<std::uint8_t>(clients_.size() - 1);
  }

  /// `departed` is called from a later event, when the last byte has left the node. The context's critical path goes
  /// with the message, and leads on to both that call and the receiver's.
  virtual void send(const Message& message, Callback departed) = 0;
  /// Starts to load what the sending of an ordered message will read.
  virtual void prefetch_send(NicId /*from*/, NicId /*to*/, std::uint64_t /*stream*/) const {}
  [[nodiscard]] virtual NetworkCounters counters() const = 0;
  /// Null if the model has no packets, or the switches cannot reduce.
  virtual SwitchReductions* reductions() { return nullptr; }

 protected:
  void deliver(const Message& message, std::uint32_t switches) const {
    clients_[message.client].receive(message.envelope, switches);
  }
  void prefetch_client(const Message& message, Callback departed) const {
    if (const Prefetcher& prefetcher = clients_[message.client].prefetcher) prefetcher(message.envelope, departed);
  }

 private:
  struct Client {
    Receiver receive;
    Prefetcher prefetcher;
  };

  std::vector<Client> clients_;
};

}  // namespace fabrisim
