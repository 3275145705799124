#pragma once

#include "models/fabric/fabric.hpp"
#include "models/fabric/message_pace.hpp"
#include "models/transport/transport.hpp"

namespace fabrisim {

/// Messages over the packet fabric. An envelope goes ahead to the receiver's part, and stays unseen until the
/// message's packets are in. Envelopes come in the order of sending, which is how a stream's order is known
/// without keeping sequence numbers for every peer.
class PacketTransport final : public Transport {
 public:
  PacketTransport(Context& context, std::uint64_t seed, const Sharing& sharing = {});

  void send(const Message& wanted, Callback departed) override;
  [[nodiscard]] NetworkCounters counters() const override;
  Fabric& fabric() { return fabric_; }

 private:
  /// How a message's time at its NIC went.
  struct Departure {
    Path path;
    /// On other messages. Until the message has left, this is less the NIC's work before it.
    Time nic;
    Time wire;
    /// When its tail has left.
    Time end;
    void fields(auto& pass) { pass(path, nic, wire, end); }
  };
  /// Where both ends are in one part, they share it: the sender writes nothing that the receiver still reads.
  struct alignas(64) Transit {
    // Every packet touches these.
    std::int64_t packets_left = 0;
    std::uint32_t longest_wait = 0;
    /// The stream's next message.
    Slot follower = no_slot;
    std::uint32_t number = 0;
    std::uint16_t switches = 0;
    bool complete = false;
    bool follows_another = false;
    bool leaves_part = false;
    Message message{};
    Callback departed{};
    Departure departure{};
  };
  struct Announcement {
    Message message;
    std::uint32_t number;
  };
  struct Farewell {
    std::uint64_t key;
    Departure departure;
    void fields(auto& pass) { pass(key, departure); }
  };

  void warm_wakes(Events events) const;
  void warm_arrivals(Events events) const;
  void expect(Slot slot);
  void inject(Slot slot);
  void on_send_turn(const Event& event) { inject(event.payload.as<Slot>()); }
  void on_last_packet(Slot slot, Time end);
  void on_departure(Slot slot);
  [[nodiscard]] Time time_on_slowest_link(const Message& message, const Packet& last) const;
  void on_packet(const Packet& packet);
  void on_receive_turn(const Event& event);
  void complete(Slot slot);

  Context& context_;
  PacketSpec packet_;
  Fabric fabric_;
  /// No message between two switches is faster.
  Bandwidth fastest_in_fabric_;
  bool has_one_rate_ = false;
  EventKind send_turn_;
  EventKind receive_turn_;
  LetterKind announcement_;
  LetterKind farewell_;
  PartitionArray<std::uint32_t> messages_sent_;  // by node
  MessagePace pace_;
  Pool<Transit> transits_;
  HashMap<Slot> from_other_parts_;  // by sending NIC and message number
  HashMap<Slot> last_of_stream_;
  mutable std::vector<Slot> warming_;
};

}  // namespace fabrisim
