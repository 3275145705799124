#pragma once

#include <functional>

#include "models/fabric/endpoint_control.hpp"
#include "models/fabric/receivers.hpp"
#include "models/fabric/trains.hpp"
#include "sim/containers/hash_map.hpp"
#include "sim/engine/branchless.hpp"
#include "sim/engine/callback.hpp"

namespace fabrisim {

/// A message, or a single datagram of synthetic traffic, for a NIC to send.
struct Injection {
  /// What its packets' headers start from.
  Packet header;
  /// Bulk data may adapt packet by packet, and takes turns with its destination's other messages, in place of holding
  /// them up.
  bool bulk = false;
  /// Its sender wants to hear when the last byte has left.
  bool awaited = false;
  /// As in Message.
  std::uint8_t pace = 0;
  TrainLimits train_limits{};
  /// Names it to its sender; `no_slot` for a datagram.
  Slot handle = no_slot;
  Bytes bytes;
};

/// Every NIC's side of its link.
///
/// A NIC cuts messages into packets as it injects them, and serves its destinations round-robin, packet by packet, as
/// credits and congestion control allow. With several injection queues, as Blue Gene/Q has (Chen et al., 2011), a
/// message joins that of the first link it would take in the fabric, so a blocked direction holds up no other.
/// `MessagePace` limits the rate of messages. Where the fabric needs connections, `Senders` and `Receivers` keep them,
/// and their control packets go before all data.
///
/// Limits: its queues are unbounded, it accepts whatever its link delivers, and its latency is fixed.
class Nics : public Pinned {
 public:
  using Receiver = std::function<void(const Packet&)>;

  Nics(const Context& context, Links& links, Trains& trains, EndpointControl* control, std::uint64_t seed);

  /// Sets who is called for each packet, once its tail has arrived.
  void deliver_messages_to(Receiver receiver) { message_receiver_ = std::move(receiver); }
  [[nodiscard]] LinkEvents events() const { return events_; }
  void deliver_datagrams_to(Receiver receiver) { datagram_receiver_ = std::move(receiver); }

  /// Sets who is called with an injection's handle: `last_packet` as that starts, with the time at which it will have
  /// left, and `departure` at that time, if the injection is awaited.
  void report_to(std::function<void(Slot, Time)> last_packet, std::function<void(Slot)> departure) {
    last_packet_ = std::move(last_packet);
    departure_ = std::move(departure);
  }

  /// Before any other call for this NIC.
  void open(NicId nic) { links_.open(nics_[nic].unit); }
  /// For how long a NIC's link has been sending, by now or by the end of its present packet.
  [[nodiscard]] Time worked_until(NicId nic, Time time) const {
    return nics_[nic].worked - std::max(Time(), links_.output(wiring_.port_of_nic(nic)).busy_until - time);
  }
  /// How long a message's packets occupy the NIC's link.
  [[nodiscard]] Time time_to_send(NicId nic, Bytes message) const;

  /// Call it from an event of the sending node. No departure is reported from within.
  void inject(Injection&& injection);
  /// Whether a packet would start at once, given credits.
  [[nodiscard]] bool is_idle(NicId nic) const {
    const Output& output = links_.output(wiring_.port_of_nic(nic));
    return all_of(nics_[nic].backlog == 0, !output.wake_pending, output.busy_until <= engine_.now());
  }

  /// The virtual channel of the first injection queue.
  [[nodiscard]] const VirtualChannel& first_channel(NicId nic) const {
    return links_.channel(links_.output(wiring_.port_of_nic(nic)), 0);
  }
  /// Injections that have not left yet.
  [[nodiscard]] std::uint32_t backlog(NicId nic) const { return nics_[nic].backlog; }
  /// The packets of the main job that were sent.
  [[nodiscard]] std::int64_t packets() const { return packets_; }
  /// The packets and trains of all jobs, which is what the run has cost.
  [[nodiscard]] std::int64_t transmissions() const { return transmissions_; }
  [[nodiscard]] std::int64_t retransmitted() const { return senders_ ? senders_->retransmitted() : 0; }
  [[nodiscard]] std::int64_t adaptive_packets() const { return adaptive_packets_; }

 private:
  friend class FabricBatches;

  struct alignas(64) Waiting {
    Injection injection;
    Slot next = no_slot;
  };
  /// What a destination's flows hold. The first go first once it may send again.
  enum class Lane : std::uint8_t { resent, ordered, bulk, reduction };
  /// The waiting messages of one destination and lane. Flows are what takes turns.
  struct Flow {
    Chain<Waiting> messages;
    std::uint8_t queue = 0;
    /// Out of its turn, until congestion control lets it go on.
    bool held = false;
    Slot next = no_slot;
  };
  struct Nic {
    Time worked;
    /// The awaited message whose last packet is on the wire.
    Slot departing = no_slot;
    UnitId unit = 0;
    std::uint32_t backlog = 0;
  };

  static std::uint64_t flow_key(NicId from, NicId to, Lane lane) {
    return pack(from, 4 * to + static_cast<std::uint32_t>(lane));
  }
  static std::uint64_t flow_key(const Injection& injection) {
    const Packet& header = injection.header;
    const Lane own = injection.bulk ? Lane::bulk : Lane::ordered;
    return flow_key(header.source, header.destination,
                    !header.has_transport ? own
                    : header.is_data()    ? Lane::resent
                                          : Lane::reduction);
  }
  /// Has it wait for its flow's turn.
  void enqueue(NicId id, Output& output, const Injection& injection, std::uint8_t queue);
  void resend(const Packet& packet);
  void send_control(const Packet& packet);
  void serve_control(NicId id, Output& output);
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
  /// On the wire, of its next packet or train.
  Bytes next_size(const Injection& injection) {
    // One that is resent or reduced is a single packet or train.
    if (injection.header.has_transport) return size_of(injection.header);
    if (injection.bytes <= packet_.payload) return packet_.on_wire(injection.bytes);
    const std::int64_t length = trains_.next_length(injection.train_limits, injection.header.opens_message);
    return injection.bytes >= packet_.payload * length ? packet_.full() * length : packet_.all_on_wire(injection.bytes);
  }
  /// Whether a paced message is ahead of its time. A timer then reopens its flow.
  bool is_early(const Injection& injection);
  void on_due(const Event& event) { on_reopening(event.tie.port(), event.tie.sequence()); }
  bool admit(const Injection& injection, Bytes size);
  /// Returns whether that was its last packet.
  bool send_packet(Nic& nic, Output& output, Injection& injection, Bytes size, std::uint8_t queue);
  /// Takes what was just sent off the injection. Returns whether nothing is left.
  bool count_sent(Nic& nic, const Output& output, Injection& injection, Packet& sent, Time end);
  /// Sends all of a tiny message between the packets of the trains that are leaving.
  void slip(NicId id, Output& output, Injection& injection, std::uint8_t queue);
  void on_slipped(const Event& event) { departure_(event.payload.as<Slot>()); }

  const Wiring& wiring_;
  PacketSpec packet_;
  const Routing& routing_;
  bool adapts_;
  SteeringSpec::Ordered ordered_;
  std::uint32_t queues_;
  EndpointControl* control_;
  Engine& engine_;
  const Observers& observers_;
  Links& links_;
  Trains& trains_;
  LinkEvents events_;
  EventKind slipped_;
  EventKind due_;
  Receiver message_receiver_;
  Receiver datagram_receiver_;
  std::function<void(Slot, Time)> last_packet_;
  std::function<void(Slot)> departure_;
  PartitionArray<Nic> nics_;
  PartitionArray<Chain<Flow>> turns_;
  std::optional<Senders> senders_;
  std::optional<Receivers> receivers_;
  PartitionArray<Chain<Waiting>> control_packets_;
  Candidates candidates_;
  Pool<Waiting> waiting_;
  Pool<Flow> flows_;
  HashMap<Slot> flow_of_;
  /// By flow, when a paced message may send again.
  HashMap<Time> due_at_;
  std::int64_t transmissions_ = 0;
  std::int64_t packets_ = 0;
  std::int64_t adaptive_packets_ = 0;
};

}  // namespace fabrisim
