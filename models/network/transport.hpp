#pragma once

#include <functional>
#include <vector>

#include "models/ids.hpp"
#include "sim/callback.hpp"
#include "sim/engine.hpp"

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
};

/// The main job's.
struct NetworkCounters {
  std::int64_t packets = 0;
  std::int64_t adaptive_packets = 0;
  std::int64_t switch_crossings = 0;
  /// Wire bytes by PortId.
  std::vector<Bytes> link_bytes;
  /// The same of all its neighbours; empty if it has none.
  std::vector<Bytes> neighbours_link_bytes;
  /// The most messages that one NIC sent, or received, in any job.
  std::int64_t busiest_nic_messages = 0;
};

/// All that the protocols see of a network model.
class Transport : public Pinned {
 public:
  /// Called on the receiving node, with the switches that the message's first packet crossed.
  using Receiver = std::function<void(const Envelope&, std::uint32_t switches)>;

  std::uint8_t add_client(Receiver receiver) {
    receivers_.push_back(std::move(receiver));
    return static_cast<std::uint8_t>(receivers_.size() - 1);
  }
  /// `departed` is called from a later event, when the last byte has left the node.
  virtual void send(const Message& message, Callback departed) = 0;
  [[nodiscard]] virtual NetworkCounters counters() const = 0;

 protected:
  void deliver(const Message& message, std::uint32_t switches) const {
    receivers_[message.client](message.envelope, switches);
  }

 private:
  std::vector<Receiver> receivers_;
};

}  // namespace fabrisim
