#pragma once

#include <algorithm>
#include <vector>

#include "models/network/sharing.hpp"
#include "sim/engine.hpp"

namespace fabrisim {

/// The sending end of a link.
struct Output {
  Time busy_until;
  /// Bytes that wait for this link, and bytes sent whose credits have not come back.
  Bytes load;
  Bytes carried;
  UnitId peer_unit = 0;
  PortId peer = no_port;
  std::uint32_t first_channel = 0;
  std::uint32_t sequence = 0;
  /// A bit for each channel on which something waits.
  std::uint32_t waiting = 0;
  LinkClass link_class = host_links;
  std::uint8_t next_channel = 0;
  bool to_nic = false;
  bool wake_pending = false;
  /// The channels that obey the bubble rule, which counts every packet as a full one.
  std::uint32_t bubble_channels = 0;
};

/// One virtual channel of an output.
struct Channel {
  Bytes queued;
  /// Free bytes in the buffer at the far end.
  std::int32_t credits = 0;
  /// Names the queue; its meaning is the owner's.
  Slot queue = no_slot;

  [[nodiscard]] bool has_credit_for(Bytes bytes) const { return credits >= bytes.count(); }
};

struct Credit {
  std::int32_t bytes = 0;
  std::uint8_t channel = 0;
  /// News for adaptive routing: the output that the packet left by, and the bytes waiting there.
  PortId exit = no_port;
  std::int32_t backlog = 0;
};

/// The events that switches, or NICs, get from their links.
struct LinkEvents {
  EventKind credit{};
  EventKind wake{};
  EventKind arrival{};
};

/// Every link's state, and the two things that cross a link: packets forwards and credits back.
/// A NIC takes whatever its link delivers, so links to NICs need no credits.
class Links {
 public:
  Links(const Machine& machine, Engine& engine, const Sharing& sharing);

  void deliver_to_switches(LinkEvents events) { events_[0] = events; }
  void deliver_to_nics(LinkEvents events) { events_[1] = events; }

  Output& output(PortId port) { return outputs_[port]; }
  [[nodiscard]] const Output& output(PortId port) const { return outputs_[port]; }
  Channel& channel(const Output& output, std::uint32_t index) { return channels_[output.first_channel + index]; }
  [[nodiscard]] const Channel& channel(const Output& output, std::uint32_t index) const {
    return channels_[output.first_channel + index];
  }

  [[nodiscard]] PortId port_of(const Output& output) const { return static_cast<PortId>(&output - outputs_.data()); }
  /// For each traffic class, on links between switches.
  [[nodiscard]] std::uint32_t channels_in_class() const { return channels_in_class_; }
  /// The load of an output beyond what a link that streams freely has outstanding.
  [[nodiscard]] Bytes backlog(const Output& output) const {
    return std::max(Bytes(), output.load - timings_[output.link_class].in_flight);
  }
  [[nodiscard]] Bytes most_in_flight() const;

  /// Whether the far buffer lets a packet go now.
  [[nodiscard]] bool has_room(const Output& output, std::uint32_t index, Bytes size) const {
    if (!is_bubble(output, index)) return channel(output, index).has_credit_for(size);
    const std::uint32_t ring = ring_channel(index);
    return channel(output, ring).has_credit_for(full_packet_ * (ring == index ? 1 : 2));
  }

  /// Starts a packet on an idle output, on `packet.channel`. Its tail cannot leave before `tail_here`, which matters
  /// after a slower link. Returns when the tail leaves.
  Time transmit(Output& output, Packet packet, Time tail_here) {
    const Timing& timing = timings_[output.link_class];
    const Time now = engine_.now();
    output.busy_until = now + timing.wire_time(size_of(packet));
    output.carried += size_of(packet);
    const Time tail = std::max(output.busy_until, tail_here);
    packet.tail_lag = static_cast<std::uint32_t>((tail - now).count());
    if (packet.foreign) foreign_[port_of(output)] += size_of(packet);
    if (output.to_nic) {
      output.load -= size_of(packet);
    } else if (is_bubble(output, packet.channel)) {
      packet.channel = ring_channel(packet.channel);
      channel(output, packet.channel).credits -= static_cast<std::int32_t>(full_packet_.count());
    } else {
      channel(output, packet.channel).credits -= static_cast<std::int32_t>(packet.wire_bytes);
    }
    const Time arrival = output.to_nic ? tail + timing.latency + through_nics_ : now + timing.latency + through_switch_;
    post_to_peer(output, arrival, &LinkEvents::arrival).payload.put(packet);
    return tail;
  }

  /// Tells the sender on `input` that a packet's tail will have left our buffer at `when`.
  void return_credit(PortId input, Credit credit, Time when) {
    Output& back = outputs_[input];
    post_to_peer(back, when + timings_[back.link_class].latency, &LinkEvents::credit).payload.put(credit);
  }

  Output& accept_credit(const Event& event) {
    const auto credit = event.payload.as<Credit>();
    Output& output = outputs_[event.tie.port()];
    channel(output, credit.channel).credits +=
        is_bubble(output, credit.channel) ? static_cast<std::int32_t>(full_packet_.count()) : credit.bytes;
    output.load -= Bytes(credit.bytes);
    return output;
  }

  /// Asks for an event of this kind when the output is free again, unless one is on its way.
  void wake_when_free(Output& output, UnitId unit, EventKind kind) {
    if (output.wake_pending) return;
    output.wake_pending = true;
    engine_.post(output.busy_until, unit, Tie(kind, port_of(output), 0));
  }

  /// Whether nothing waits anywhere and every credit is back.
  [[nodiscard]] bool at_rest() const;
  /// The main job's wire bytes by PortId, and its neighbours'; those are empty if it has none.
  [[nodiscard]] std::vector<Bytes> carried() const;
  [[nodiscard]] const std::vector<Bytes>& carried_for_neighbours() const { return foreign_; }

 private:
  struct Timing {
    double picoseconds_per_byte;
    Time latency;
    Bytes in_flight;

    // Rounded up, so that even an empty packet takes time and no link exceeds its bandwidth.
    [[nodiscard]] Time wire_time(Bytes bytes) const {
      return Time(static_cast<std::int64_t>(bytes.real() * picoseconds_per_byte - 1e-3) + 1);
    }
  };

  static bool is_bubble(const Output& output, std::uint32_t index) {
    return (output.bubble_channels >> index & 1U) != 0;
  }
  /// The channel whose buffer a bubble channel uses: the first of its class.
  [[nodiscard]] std::uint8_t ring_channel(std::uint32_t index) const {
    return static_cast<std::uint8_t>(index < channels_in_class_ ? 0 : channels_in_class_);
  }

  Event& post_to_peer(Output& output, Time time, EventKind LinkEvents::*kind) {
    return engine_.post(time, output.peer_unit,
                        Tie(events_[output.to_nic ? 1 : 0].*kind, output.peer, ++output.sequence));
  }

  Engine& engine_;
  Bytes buffer_;
  Bytes full_packet_;
  std::uint32_t channels_in_class_;
  Time through_switch_;
  /// Both NICs' latency is a pipeline that limits no rate, so all of it is added on arrival. That saves an event.
  Time through_nics_;
  std::array<LinkEvents, 2> events_;
  std::vector<Timing> timings_;
  std::vector<Output> outputs_;
  std::vector<Channel> channels_;
  std::vector<Bytes> foreign_;
};

}  // namespace fabrisim
