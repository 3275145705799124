#pragma once

#include <functional>

#include "models/context.hpp"
#include "models/fabric/entropies.hpp"
#include "models/fabric/source_control.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

/// An acknowledgement's `message` has a bit for each of 32 packets. This one is that of its own sequence number.
inline constexpr int own_acknowledgement_bit = 16;

/// The sending end of each connection between two NICs, on a fabric whose NICs choose entropies, answer marks or send
/// trimmed packets again. It numbers the packets, and asks the connection's `SourceControl` when each may leave.
///
/// Limits: control packets are never lost, so there are no timeouts. A connection takes no time to set up.
class Senders : public Pinned {
 public:
  struct Nic {
    /// A pair that was refused may ask again.
    std::function<void(NicId from, NicId to)> reopen;
    /// A packet is to be sent again.
    std::function<void(const Packet&)> resend;
  };

  Senders(const Context& context, std::uint64_t seed, Nic nic);

  /// So many bytes on the wire join the pair's backlog.
  void expect(NicId from, NicId to, Bytes bytes) { connection(from, to).backlog += bytes; }
  /// Whether the pair may send a packet now.
  bool admit(NicId from, NicId to);
  /// Gives the packet that has just been transmitted its transport header. `header` is the one that it was made from.
  void stamp(const Packet& header, Packet& sent);
  /// For a control packet that has reached a sender.
  void on_answer(const Packet& packet);

  [[nodiscard]] std::int64_t retransmitted() const { return retransmitted_; }

 private:
  /// What is needed to send it again.
  struct Unacknowledged {
    Packet header;
    Time sent;
    bool is_open = true;
  };
  struct Connection {
    std::unique_ptr<SourceControl> control;
    Entropies entropies;
    Bytes backlog{};
    Bytes in_flight{};
    /// In order, from the sequence number `first` on. Those before `closed` have been answered.
    std::vector<Unacknowledged> packets{};
    std::uint32_t closed = 0;
    std::uint16_t first = 0;
    bool is_refused = false;
    bool has_timer = false;

    Unacknowledged& packet(int sequence) { return packets[static_cast<std::uint16_t>(sequence - first)]; }
    Bytes close(int sequence);
  };

  Connection& connection(NicId from, NicId to);
  /// The flow that an entropy belongs to. A sprayed connection is one flow.
  [[nodiscard]] std::uint32_t flow_of(std::uint32_t entropy) const { return machine_.steering.sprays ? 0 : entropy; }
  void on_timer(const Event& event);
  void forget_if_idle(NicId from, NicId to, const Connection& own);

  const Context& context_;
  const Machine& machine_;
  std::uint64_t seed_;
  /// Added to every entropy, so that another seed gives other collisions.
  std::uint32_t salt_;
  Nic nic_;
  EventKind timer_;
  HashMap<std::unique_ptr<Connection>> connections_;
  std::int64_t retransmitted_ = 0;
};

}  // namespace fabrisim
