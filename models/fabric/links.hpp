#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <vector>

#include "models/context.hpp"
#include "models/fabric/counters.hpp"
#include "models/fabric/fair_queues.hpp"
#include "models/fabric/sharing.hpp"
#include "models/fabric/trains.hpp"
#include "sim/engine/branchless.hpp"
#include "sim/engine/engine.hpp"

namespace fabrisim {

/// The sending end of a link, at a switch or a NIC.
struct alignas(64) Output {
  Time busy_until;
  /// Bytes that wait for this link, and bytes sent whose credits have not come back.
  Bytes load;
  /// All that it has sent.
  Bytes carried;
  /// The unit and the port at the far end.
  UnitId peer_unit = 0;
  PortId peer = no_port;
  std::uint32_t first_channel = 0;
  /// Numbers the events that it posts, for their ties.
  std::uint32_t sequence = 0;
  /// A bit for each channel on which something waits.
  std::uint32_t waiting = 0;
  LinkClass link_class = host_links;
  /// Where the round-robin among its channels goes on.
  std::uint8_t next_channel = 0;
  bool to_nic = false;
  /// An event is posted for when the link is free again.
  bool wake_pending = false;
  /// The channels that obey the bubble rule, which counts every packet as a full one.
  std::uint32_t bubble_channels = 0;
  /// Its backlog goes upstream with credits, as congestion feedback for adaptive routing.
  bool sends_feedback = false;
  /// Trains wait for it, or were the last that it sent.
  bool carries_trains = false;
  /// What it sends uses up credits.
  bool spends_credits = false;

  /// The channel that round-robin would serve first, of those whose bits are set.
  [[nodiscard]] std::uint32_t first_in_turn(std::uint32_t channels) const {
    return static_cast<std::uint32_t>(std::countr_zero(std::rotr(channels, next_channel)) + next_channel) % 32;
  }
  /// Something waits, and not for the link to be free, so it waits for credits.
  [[nodiscard]] bool is_stalled() const { return all_of(waiting != 0, !wake_pending); }
};

/// One virtual channel of an output.
struct alignas(8) VirtualChannel {
  Bytes queued;
  /// Free bytes in the buffer at the far end.
  std::int32_t credits = 0;
  /// The waiting packets, at a switch. A NIC keeps its messages itself.
  FairQueue queue;

  [[nodiscard]] bool has_credit_for(Bytes bytes) const { return credits >= bytes.count(); }
};

/// Tells a sender that so many bytes have left the buffer at the far end of its link.
struct Credit {
  std::int32_t bytes = 0;
  std::uint8_t channel = 0;
  /// Congestion feedback, if any: the output that the packet left by, and the bytes waiting there.
  PortId exit = no_port;
  std::int32_t backlog = 0;

  [[nodiscard]] bool has_feedback() const { return exit != no_port; }
};

/// The kinds of event that switches, or NICs, get from their links. A `wake` says that an output is free again.
struct LinkEvents {
  EventKind credit{};
  EventKind wake{};
  EventKind arrival{};
  /// In place of an arrival, for a packet of a reduction in the switches.
  EventKind reduction{};
};

/// Every link's state, and the two things that cross a link: packets forwards and credits back.
///
/// Each direction has a bandwidth and a latency, and sends one packet at a time. Flow control is by credits, in bytes
/// for each virtual channel, as Dally and Towles (2004) describe it: a packet starts only if the far buffer has room
/// for all of it. A NIC takes whatever its link delivers, so links to NICs need no credits. With PFC or trimming no
/// link spends credits; a pause takes them all away, and its end brings them back.
///
/// Limits: credits and pauses take no bandwidth, and there are no bit errors.
class Links {
 public:
  Links(Context& context, const Sharing& sharing);

  void deliver_to_switches(LinkEvents events) { events_[0] = events; }
  void deliver_to_nics(LinkEvents events) { events_[1] = events; }
  void deliver_reductions(EventKind kind) { events_[0].reduction = events_[1].reduction = kind; }

  /// Sets up a unit's outputs, unless that has been done; returns whether it had not. Call it before any other use of
  /// them. So a small job on a large machine pays only for the switches that it crosses.
  bool open(UnitId unit) {
    if (is_open_[unit] != 0) [[likely]]
      return false;
    set_up(unit);
    return true;
  }

  Output& output(PortId port) { return outputs_[port]; }
  [[nodiscard]] const Output& output(PortId port) const { return outputs_[port]; }
  VirtualChannel& channel(const Output& output, std::uint32_t index) { return channels_[output.first_channel + index]; }
  [[nodiscard]] const VirtualChannel& channel(const Output& output, std::uint32_t index) const {
    return channels_[output.first_channel + index];
  }

  /// Where a port's channels start, without a look at its output. They are numbered from 1.
  [[nodiscard]] std::uint32_t first_channel(PortId port) const {
    return 1 + std::min(port, first_nic_port_) * channels_at_switch_ +
           (port - std::min(port, first_nic_port_)) * channels_at_nic_;
  }
  [[nodiscard]] PortId port_of(const Output& output) const { return outputs_.index_of(output); }
  /// The virtual channels that each traffic class has on a link between switches.
  [[nodiscard]] std::uint32_t channels_in_class() const { return channels_in_class_; }
  /// The first of the channels that control packets have on a switch's links, after those of the traffic classes.
  [[nodiscard]] std::uint32_t first_control_channel() const { return first_control_channel_; }
  [[nodiscard]] bool has_credits() const { return has_credits_; }
  /// The bytes that a link has outstanding while it streams freely, and an output's load beyond that.
  [[nodiscard]] Bytes in_flight(const Output& output) const { return timings_[output.link_class].in_flight; }
  [[nodiscard]] Bytes backlog(const Output& output) const { return std::max(Bytes(), output.load - in_flight(output)); }

  /// What a packet or a train of this size takes of a buffer. Credits, loads and windows count that.
  [[nodiscard]] Bytes room_for(Bytes size) const { return std::min(size, most_room_); }
  [[nodiscard]] Bytes room_for(const Packet& packet) const { return room_for(size_of(packet)); }
  [[nodiscard]] bool is_train(Bytes size) const { return size > full_packet_; }
  [[nodiscard]] std::int64_t packets_in(Bytes size) const {
    return is_train(size) ? divide_up(size.count(), full_packet_.count()) : 1;
  }

  /// Whether the far buffer lets a packet go now.
  [[nodiscard]] bool has_room(const Output& output, std::uint32_t index, Bytes size) const {
    if (!is_bubble(output, index)) return channel(output, index).has_credit_for(credit_to_start(size));
    const std::uint32_t ring = ring_channel(index);
    return channel(output, ring).has_credit_for(full_packet_ * (ring == index ? 1 : 2));
  }

  /// Starts a copy of a packet on an idle output, and returns the copy. Its tail cannot leave before `tail_here`, which
  /// matters after a slower link.
  [[gnu::always_inline]] Packet& transmit(Output& output, const Packet& packet, Bytes size, std::uint8_t index,
                                          Time tail_here) {
    const Time now = engine_.now();
    output.busy_until = now + wire_time(output, size);
    output.carries_trains = is_train(size) || all_of(output.carries_trains, output.waiting != 0);
    return put_on_wire(output, packet, size, index, {now, std::max(output.busy_until, tail_here)}, output.busy_until);
  }

  /// When a packet's head and tail leave.
  struct Passage {
    Time head;
    Time tail;
  };
  /// For a packet that will not wait for trains. It leaves after so many of their packets, and its time on the wire
  /// holds up the trains that follow.
  /// `trains` are stopped if such packets come to take much of the link.
  Passage make_gap(Trains& trains, Output& output, Bytes size, double packets_ahead, Time tail_here);
  Packet& slip(Output& output, const Packet& packet, Bytes size, std::uint8_t index, Passage gap);

  /// When to return the credit of what leaves a buffer from now until `gone`. A train returns all of it with its middle
  /// packet. A long one stands for a few packets in slow motion, so its credit's round trip is slowed as well.
  [[nodiscard]] Time credit_time(PortId input, Bytes size, Time gone) const {
    if (!is_train(size)) [[likely]]
      return gone;
    const Timing& timing = timings_[outputs_[input].link_class];
    const Bytes room = room_for(size);
    const Time middle = engine_.now() + (gone - engine_.now()) * credit_to_start(size).count() / room.count();
    return middle + (timing.latency + timing.latency_to[0]) * (size - room).count() / room.count();
  }

  /// Tells the sender on `input` that a packet's tail will have left our buffer at `when`.
  [[gnu::always_inline]] Credit& return_credit(PortId input, Bytes bytes, std::uint8_t index, Time when) {
    Output& back = outputs_[input];
    return post_to_peer(back, when + timings_[back.link_class].latency, &LinkEvents::credit)
        .payload.emplace(Credit{static_cast<std::int32_t>(bytes.count()), index});
  }

  /// Stops the sender on `input` from using a channel, or lets it go on.
  void pause(PortId input, std::uint32_t index, bool paused) {
    return_credit(input, paused ? Bytes() - buffer_ : buffer_, static_cast<std::uint8_t>(index), engine_.now());
  }

  /// Adds the event's credit to the output that it is for, and returns that.
  Output& accept_credit(const Event& event) {
    const auto& credit = event.payload.view<Credit>();
    Output& output = outputs_[event.tie.port()];
    channel(output, credit.channel).credits +=
        is_bubble(output, credit.channel) ? static_cast<std::int32_t>(full_packet_.count()) : credit.bytes;
    output.load -= Bytes(credit.bytes);
    return output;
  }

  /// Asks for an event of this kind when the output is free again, unless one is on its way.
  [[gnu::always_inline]] void wake_when_free(Output& output, UnitId unit, EventKind kind) {
    if (output.wake_pending) return;
    output.wake_pending = true;
    engine_.post(output.busy_until, unit, Tie(kind, port_of(output), 0));
  }

  /// Call it after serving an output. What still waits needs a wake event if the link is busy; otherwise it lacks
  /// credits, whose return will be an event.
  [[gnu::always_inline]] void await_turn(Output& output, UnitId unit, EventKind wake) {
    if (output.waiting == 0) return;
    if (output.busy_until > engine_.now()) {
      wake_when_free(output, unit, wake);
    } else {
      observers_.notify<&PacketObserver::on_stall>(port_of(output));
    }
  }

  /// Whether nothing waits anywhere and every credit is back.
  [[nodiscard]] bool at_rest() const;
  void count_into(NetworkCounters& counters) const;
  [[nodiscard]] Time wire_time(const Output& output, Bytes bytes) const {
    return timings_[output.link_class].wire_time(bytes);
  }

 private:
  friend class FabricBatches;

  /// The packets that slip between an output's trains.
  struct Gaps {
    /// From when the next may leave.
    Time next;
    /// Their time on the wire lately, and since when.
    Time used;
    Time since;
  };
  struct Timing {
    double picoseconds_per_byte;
    Time latency;
    Bytes in_flight;
    /// The link's latency plus that of a switch at its end or, second, of both NICs. Their latency is a pipeline that
    /// limits no rate, so all of it is added on arrival.
    std::array<Time, 2> latency_to;

    // Rounded up, so that even an empty packet takes time and no link exceeds its bandwidth.
    [[nodiscard]] Time wire_time(Bytes bytes) const {
      return Time(static_cast<std::int64_t>(bytes.real() * picoseconds_per_byte - 1e-3) + 1);
    }
  };

  /// A train's packets would take their credits one by one, so it starts when there is room up to its middle.
  [[nodiscard]] Bytes credit_to_start(Bytes size) const {
    return is_train(size) ? (room_for(size) + full_packet_) / 2 : size;
  }
  void set_up(UnitId unit);
  /// Visits the ports of the units that are open.
  void each_port(const std::function<void(PortId)>& visit) const;
  static bool is_bubble(const Output& output, std::uint32_t index) {
    return (output.bubble_channels >> index & 1U) != 0;
  }
  /// The channel whose buffer a bubble channel uses: the first of its class.
  [[nodiscard]] std::uint8_t ring_channel(std::uint32_t index) const {
    return static_cast<std::uint8_t>(index / channels_in_class_ * channels_in_class_);
  }

  [[gnu::always_inline]] Packet& put_on_wire(Output& output, const Packet& packet, Bytes size, std::uint8_t index,
                                             Passage passage, Time busy_until) {
    output.carried += size;
    if (packet.cross_traffic) cross_traffic_bytes_[port_of(output)] += size;
    if (!output.spends_credits) {
      output.load -= room_for(size);
    } else if (is_bubble(output, index)) {
      index = ring_channel(index);
      channel(output, index).credits -= static_cast<std::int32_t>(full_packet_.count());
    } else {
      channel(output, index).credits -= static_cast<std::int32_t>(room_for(size).count());
    }
    const Time latency = timings_[output.link_class].latency_to[output.to_nic ? 1 : 0];
    const auto hops = static_cast<std::uint16_t>(packet.hops + (output.to_nic ? 0 : 1));
    const Time stored = stores_ && !output.to_nic ? passage.tail - passage.head : Time();
    const Time arrival = (output.to_nic ? passage.tail : passage.head + stored) + latency;
    float distance = packet.distance;
    EventKind LinkEvents::*kind = &LinkEvents::arrival;
    if (!packet.has_transport) [[likely]] {
      distance += static_cast<float>((latency + stored).count());
    } else if (packet.transport().kind == TransportHeader::Kind::reduction) {
      kind = &LinkEvents::reduction;
    }
    Packet& sent = post_to_peer(output, arrival, kind).payload.emplace(packet);
    sent.wire_bytes = static_cast<std::uint32_t>(size.count());
    sent.tail_lag = static_cast<std::uint32_t>((passage.tail - passage.head - stored).count());
    sent.distance = distance;
    sent.hops = hops;
    sent.channel = index & 0x1fU;
    observers_.notify<&PacketObserver::on_transmit>(port_of(output), sent, busy_until);
    return sent;
  }

  [[gnu::always_inline]] Event& post_to_peer(Output& output, Time time, EventKind LinkEvents::*kind) {
    return engine_.post(time, output.peer_unit,
                        Tie(events_[output.to_nic ? 1 : 0].*kind, output.peer, ++output.sequence));
  }

  const Machine& machine_;
  Engine& engine_;
  const Observers& observers_;
  Bytes buffer_;
  Bytes full_packet_;
  Bytes most_room_;
  std::uint32_t channels_in_class_;
  PortId first_nic_port_;
  std::uint32_t first_control_channel_;
  bool has_credits_;
  bool stores_;
  std::uint32_t channels_at_switch_;
  std::uint32_t channels_at_nic_;
  std::array<LinkEvents, 2> events_;
  std::vector<Timing> timings_;
  std::vector<std::uint8_t> is_open_;  // by unit
  PartitionArray<Output> outputs_;
  PartitionArray<VirtualChannel> channels_;
  PartitionArray<Bytes> cross_traffic_bytes_;
  HashMap<Gaps> gaps_;  // by port
};

}  // namespace fabrisim
