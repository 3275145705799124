#pragma once

#include "models/fabric/fabric.hpp"
#include "models/fabric/message_pace.hpp"
#include "models/transport/bypass.hpp"
#include "models/transport/transport.hpp"

namespace fabrisim {

/// The `packet` model: messages cross the `Fabric` packet by packet, so contention, back pressure, adaptive routing and
/// congestion control all act on them. It is the most faithful model, and its cost grows with packets times hops.
/// The `hybrid` model is the same transport, with `Trains` enabled in its fabric.
///
/// Packets carry no data. A message's envelope goes ahead to the receiver's partition as a record, and stays unseen
/// until all its packets are in. Envelopes come in the order of sending, which is how a stream's order is restored
/// without sequence numbers for every peer. What a switch trims, the NICs send again by themselves.
class PacketTransport final : public Transport {
 public:
  PacketTransport(Context& context, std::uint64_t seed, const Sharing& sharing = {},
                  std::int64_t longest_train = Trains::any_length);

  void send(const Message& wanted, Callback departed) override;
  void prefetch_send(NicId from, NicId to, std::uint64_t stream) const override;
  [[nodiscard]] NetworkCounters counters() const override;
  SwitchReductions* reductions() override { return fabric_.reductions(); }
  Fabric& fabric() { return fabric_; }

 private:
  /// How a message's time at the sending NIC went, for the critical path.
  struct Departure {
    Path path;
    /// Spent waiting while the NIC worked on other messages. Until the message has left, this is less the NIC's work
    /// before it.
    Time nic;
    Time wire;
    /// When its tail has left.
    Time end;
    void fields(auto& pass) { pass(path, nic, wire, end); }
  };
  /// A message under way. Where both ends are in one partition they share it: the sender writes nothing that the
  /// receiver still reads.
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
    bool leaves_partition = false;
    TrainLimits train_limits{};
    Message message{};
    Callback departed{};
    Departure departure{};
  };
  static_assert(sizeof(Transit) == 256, "a large job has millions under way");
  /// What the receiver's partition is sent when a message starts.
  struct EnvelopeRecord {
    Message message;
    std::uint32_t number;
  };
  /// What it is sent when the last packet starts.
  struct DepartureRecord {
    std::uint64_t key;
    Departure departure;
    TrainLimits train_limits;
    void fields(auto& pass) { pass(key, departure, train_limits); }
  };

  void prefetch_wakes(Events events) const;
  void prefetch_arrivals(Events events) const;
  void prefetch_turns(Events events) const;
  /// In the receiver's partition: counts the packets to come, and puts the message in its stream's order.
  void expect(Slot slot);
  void inject(Slot slot);
  void on_send_turn(const Event& event) { inject(event.payload.as<Slot>()); }
  void on_last_packet(Slot slot, Time end);
  void on_departure(Slot slot);
  [[nodiscard]] Time time_on_slowest_link(const Message& message, const Packet& last) const;
  void on_packet(const Packet& packet);
  void on_receive_turn(const Event& event);
  /// Delivers a message that has arrived, and those behind it, unless an earlier one of its stream is still under way.
  void complete(Slot slot);

  Context& context_;
  PacketSpec packet_;
  Fabric fabric_;
  /// No message between two switches is faster.
  Bandwidth fastest_in_fabric_;
  bool has_one_rate_ = false;
  EventKind send_turn_;
  EventKind receive_turn_;
  RecordKind envelope_record_;
  RecordKind departure_record_;
  PartitionArray<std::uint32_t> messages_sent_;  // by node
  MessagePace pace_;
  Bypass bypass_;
  Pool<Transit> transits_;
  HashMap<Slot> from_other_partitions_;  // by sending NIC and message number
  HashMap<Slot> last_of_stream_;
  mutable std::vector<Slot> prefetched_;
};

}  // namespace fabrisim
