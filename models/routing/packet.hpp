#pragma once

#include "models/ids.hpp"
#include "sim/units.hpp"

namespace fabrisim {

/// A packet's header, which travels inside events. Its fields are narrow to keep an event at 48 bytes.
struct Packet {
  NicId source = 0;
  NicId destination = 0;
  /// The sending node's number for the message, or a datagram's label.
  std::uint32_t message = 0;
  std::uint32_t wire_bytes = 0;
  /// Picoseconds by which the tail follows the head.
  std::uint32_t tail_lag = 0;
  /// The routing algorithm's own state; 0 at injection.
  std::uint32_t route = 0;
  /// Switches reached so far.
  std::uint16_t hops = 0;
  /// The virtual channel that it arrives on.
  std::uint8_t channel = 0;
  bool adaptive : 1 = false;
  /// An adaptive packet that keeps to the path of its flow.
  bool per_flow : 1 = false;
  /// Alternates along a message.
  bool odd : 1 = false;
  /// Not of the main job.
  bool foreign : 1 = false;
  bool opens_message : 1 = false;
  bool datagram : 1 = false;
};

inline Bytes size_of(const Packet& packet) { return Bytes(packet.wire_bytes); }

}  // namespace fabrisim
