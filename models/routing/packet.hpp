#pragma once

#include "models/topology/ids.hpp"
#include "sim/units/units.hpp"

#include <bit>

namespace fabrisim {

/// What the NICs' transport adds to a packet, where they keep connections. docs/ethernet.md has the protocols.
struct TransportHeader {
  enum class Kind : std::uint8_t {
    data,
    /// To be reduced in the switches, or their result.
    reduction,
    // These have channels of their own, and go first.
    /// What is left of data that found a queue full.
    trimmed,
    acknowledgement,
    /// Asks for a trimmed packet again.
    negative_acknowledgement,
    /// A congestion notification: RoCE's CNP, or InfiniBand's BECN.
    notification,
    /// Lets a sender send more, under RCCC.
    grant,
  };

  std::uint16_t sequence = 0;
  /// Switches hash it to choose among equal paths.
  std::uint8_t entropy = 0;
  Kind kind : 3 = Kind::data;
  /// It has met congestion (ECN), or answers a packet that has.
  bool marked : 1 = false;
  /// Data that should be acknowledged at once, or an acknowledgement that was not held back.
  bool urgent : 1 = false;
  /// Its sender has more to send than it has been granted.
  bool wants_grant : 1 = false;
  bool resent : 1 = false;
  bool trimmed_at_last_hop : 1 = false;

  [[nodiscard]] bool is_control() const { return kind >= Kind::trimmed; }
};

/// The header of a packet, or of a train of them, which travels inside events. Its fields are narrow to keep events
/// small.
struct Packet {
  NicId source = 0;
  NicId destination = 0;
  /// The transport's name for the message, or a datagram's label.
  std::uint32_t message = 0;
  std::uint32_t wire_bytes = 0;
  /// Picoseconds by which the tail follows the head.
  std::uint32_t tail_lag = 0;
  /// The routing algorithm's own state; 0 at injection.
  std::uint32_t route = 0;
  /// Picoseconds of latency so far, and its longest wait with that link, for the critical path. Events have no room to
  /// spare, so a packet that `has_transport` holds that header in place of the distance.
  float distance = 0;
  std::uint32_t longest_wait = 0;
  /// Switches reached so far.
  std::uint16_t hops = 0;
  /// The virtual channel that it arrives on.
  std::uint8_t channel : 5 = 0;
  bool has_transport : 1 = false;
  /// Its message has only a few packets, so it does not wait for trains.
  bool tiny : 1 = false;
  /// It slipped past a train into a buffer that had no room, so it must not wait in any queue.
  bool overdrawn : 1 = false;
  bool adaptive : 1 = false;
  /// An adaptive packet that keeps to the path of its flow.
  bool per_flow : 1 = false;
  /// Alternates along a message, so that a routing can split its packets between two equal ways.
  bool odd : 1 = false;
  /// It belongs to a neighbouring job or to background traffic, not to the main job.
  bool cross_traffic : 1 = false;
  /// It is the first, or the last, that its message sent.
  bool opens_message : 1 = false;
  bool closes_message : 1 = false;
  /// It is synthetic traffic, and belongs to no message.
  bool datagram : 1 = false;
  /// Its receiver is in another partition of the run.
  bool leaves_partition : 1 = false;

  [[nodiscard]] TransportHeader transport() const {
    return has_transport ? std::bit_cast<TransportHeader>(distance) : TransportHeader();
  }
  void set_transport(TransportHeader header) {
    has_transport = true;
    distance = std::bit_cast<float>(header);
  }
  [[nodiscard]] bool is_data() const { return transport().kind == TransportHeader::Kind::data; }
  /// Only then does `message` name one of the transport's.
  [[nodiscard]] bool carries_message() const { return !datagram && is_data(); }
};

/// Packs a wait and its link into `longest_wait`: the link is in the low 24 bits, below a rough logarithm of the wait,
/// so that the longer of two waits is the larger number.
inline std::uint32_t wait_at(PortId link, Time wait) {
  return (std::bit_cast<std::uint32_t>(static_cast<float>(wait.count())) - std::bit_cast<std::uint32_t>(0.5F)) >>
             21U << 24U |
         link;
}
inline PortId link_of_wait(std::uint32_t wait) { return wait & 0xff'ffffU; }

/// The parity of all bits. Unlike the last bit alone, it is evenly spread among numbers of any stride.
inline bool is_odd(std::uint32_t number) { return __builtin_parity(number) != 0; }

inline Bytes size_of(const Packet& packet) { return Bytes(packet.wire_bytes); }

}  // namespace fabrisim
