#pragma once

#include <functional>

#include "models/network/congestion_control.hpp"
#include "sim/callback.hpp"
#include "sim/hash_map.hpp"

namespace fabrisim {

/// Bytes for a NIC to send.
struct Injection {
  /// What its packets' headers start from.
  Packet header;
  /// Bulk data may adapt packet by packet, and takes turns with its destination's other messages, in place of holding
  /// them up.
  bool bulk = false;
  Bytes bytes;
  /// Called when the last byte has left.
  Callback departed;
};

/// Every NIC's side of its link. A NIC cuts messages into packets as it injects them, and serves its destinations
/// in turn, packet by packet. With several injection queues, a message joins that of the first link it would take
/// in the fabric, so a blocked direction holds up no other.
class Nics : public Pinned {
 public:
  using Receiver = std::function<void(const Packet&)>;

  Nics(const Machine& machine, Engine& engine, Links& links, CongestionControl* control);

  /// Who hears of each packet, once its tail has arrived.
  void deliver_messages_to(Receiver receiver) { message_receiver_ = std::move(receiver); }
  void deliver_datagrams_to(Receiver receiver) { datagram_receiver_ = std::move(receiver); }

  /// Call it from an event of the sending node. `departed` is never called from within.
  void inject(const Injection& injection);

  /// Injections that have not left yet.
  [[nodiscard]] std::uint32_t backlog(NicId nic) const { return nics_[nic].backlog; }
  /// Of the main job.
  [[nodiscard]] std::int64_t packets() const { return packets_; }
  [[nodiscard]] std::int64_t adaptive_packets() const { return adaptive_packets_; }

 private:
  struct Waiting {
    Injection injection;
    Slot next = no_slot;
  };
  struct Flow {
    Chain<Waiting> messages;
    std::uint8_t queue = 0;
    /// Out of its turn, until congestion control lets it go on.
    bool held = false;
    Slot next = no_slot;
  };
  struct Nic {
    /// Of the message whose last packet is on the wire.
    Callback departed;
    UnitId unit = 0;
    std::uint32_t backlog = 0;
  };

  void on_credit(const Event& event);
  void on_wake(const Event& event);
  void on_arrival(const Event& event);
  void on_reopening(NicId from, NicId to);
  [[nodiscard]] std::uint8_t queue_for(const Packet& header);
  Chain<Flow>& turns_of(NicId nic, std::uint32_t queue) { return turns_[std::size_t{nic} * queues_ + queue]; }
  void give_turn(NicId nic, Output& output, Slot flow);
  void serve(NicId id, Output& output);
  /// Returns whether it sent a packet.
  bool serve_queue(NicId id, Output& output, std::uint8_t queue);
  [[nodiscard]] Bytes next_size(const Injection& injection) const {
    return packet_.on_wire(std::min(injection.bytes, packet_.payload));
  }
  bool admit(const Injection& injection);
  /// Returns whether that was its last packet.
  bool send_packet(Nic& nic, Output& output, Injection& injection);

  const Wiring& wiring_;
  PacketSpec packet_;
  const Routing& routing_;
  bool adapts_;
  SteeringSpec::Ordered ordered_;
  std::uint32_t queues_;
  CongestionControl* control_;
  Engine& engine_;
  Links& links_;
  EventKind wake_{};
  Receiver message_receiver_;
  Receiver datagram_receiver_;
  std::vector<Nic> nics_;
  std::vector<Chain<Flow>> turns_;
  Candidates candidates_;
  Pool<Waiting> waiting_;
  Pool<Flow> flows_;
  HashMap<Slot> flow_of_;
  std::int64_t packets_ = 0;
  std::int64_t adaptive_packets_ = 0;
};

}  // namespace fabrisim
