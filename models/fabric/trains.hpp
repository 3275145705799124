#pragma once

#include <array>
#include <bit>
#include <limits>
#include <optional>

#include "models/context.hpp"
#include "models/routing/idle_route.hpp"
#include "models/routing/packet.hpp"
#include "sim/containers/hash_map.hpp"
#include "sim/statistics/timeline.hpp"

namespace fabrisim {

/// The longest trains that one message allows, as powers of two.
struct TrainLimits {
  /// Where flows meet, and where nothing queues: its own latency then stays true.
  std::uint8_t when_busy = 0;
  std::uint8_t when_calm = 0;
  /// Where that would cost too much: the run's time then still does.
  std::uint8_t when_costly = 0;
};

/// What the traffic allows. Only the sum over all partitions means anything.
struct TrainDemand {
  /// The messages that have not arrived, by each of their limits, and their packets.
  using Messages = std::array<std::int32_t, 40>;
  Messages when_busy{};
  Messages when_calm{};
  Messages when_costly{};
  std::int64_t packets = 0;
  // Since the last checkpoint.
  bool has_started = false;
  /// Something has waited in a switch for more than a train, or congestion control has held a source back.
  bool has_queued = false;
  bool is_stopped = false;
  /// At any time so far.
  bool has_paced = false;

  void merge(const TrainDemand& other);
};

/// Sums over the messages that have arrived in trains while flows met.
struct TrainUse {
  std::int64_t messages = 0;
  std::int64_t packets = 0;
  /// Of the trains at each arrival.
  WideSum lengths = 0;
  WideSum flight_ps = 0;
  /// The part of that which the fabric held them back.
  WideSum queued_ps = 0;

  /// Adds the other so many times.
  void merge(const TrainUse& other, std::int64_t times = 1);
};

/// What a TrainUse is measured against.
struct TrainScale {
  /// Of a full packet on a NIC's link.
  Time packet_time;
  /// See `Trains::room_of`.
  std::int64_t room = 1;
  /// The most that have been under way at a checkpoint.
  double most_messages = 0;
  /// Of a congestion control. Without them, a message must already have far more trains than its route holds.
  bool has_windows = false;
};

/// The `hybrid` model sends a long message in trains: runs of packets that are routed and forwarded as one, with a head
/// and a tail time. This class chooses their length. The NICs and switches are those of the packet model.
///
/// On an idle path a train takes the time that its packets would. In buffers, loads and windows it counts as one
/// packet, or a few. So where flows meet, queues, back pressure, adaptive routing and congestion control do what they
/// would with packets, but in slow motion. That vanishes in the whole only if a message has several times more trains
/// than its route can hold. Where nothing queues, trains grow much longer.
///
/// A short train counts as all its packets, so nothing is slowed, and a message needs only a few. They are used where
/// many packets are under way, and congestion control keeps buffers from filling. TrainCheck judges them afterwards.
///
/// A large job may spend most of its time outside the network. An error of a few trains in each message then vanishes
/// in the run's time, so a message counts as longer by its share of that time. It is used only where trains are too
/// many.
///
/// Flows take turns by train, which is fair only among trains of one length. So the whole fabric has one length, which
/// is set anew at checkpoints, and shrinks as soon as a shorter message starts. A tiny message, such as a handshake, is
/// not counted, and slips between the packets of a train.
///
/// Limits: a packet that slips through waits for what is queued, but feels no back pressure. So trains stop if
/// tiny messages take much of a link, or if they keep meeting queues, as a loop of small collectives beside an incast
/// does.
class Trains {
 public:
  /// Shorter trains would gain too little to give up the exact result.
  static constexpr std::int64_t shortest = 4;
  static constexpr std::int64_t any_length = std::numeric_limits<std::int64_t>::max();

  /// No train has more than `longest` packets, or than one if the machine would not stream at its links' rate.
  /// `window` is that of the congestion control, if there is any.
  Trains(const Context& context, std::int64_t longest, std::optional<Bytes> window);

  [[nodiscard]] bool are_enabled() const { return enabled_; }
  /// The most packets that a train can ever have.
  [[nodiscard]] std::int64_t limit() const { return enabled_ ? limit_ : 1; }
  /// The most packets that a train has now.
  [[nodiscard]] std::int64_t length() const { return length_; }

  /// The time of the longest train that has kept the run's time true, but not each message's latency; 0 if none has.
  [[nodiscard]] Time blur() const { return blur_; }

  /// The most packets that a train counts as, in buffers, loads and windows. A short train has no more.
  static std::int64_t room_of(const Machine& machine);

  static bool is_tiny(std::int64_t packets) { return packets < 4; }
  /// For a NIC: the packets of a message's next train. Its first is short, so that a checkpoint can come between.
  std::int64_t next_length(TrainLimits limits, bool is_first) {
    if (!enabled_ || std::max(limits.when_calm, limits.when_costly) == 0) return 1;
    engine_.checkpoint_after(engine_.now() + interval_);
    const std::int64_t own = std::min(std::int64_t{1} << limits.when_calm, is_first ? first_length : length_);
    return std::min(length_, std::max(own, std::min(std::int64_t{1} << limits.when_costly, costly_length_)));
  }

  /// Whether a tiny message may take the `Bypass`: trains are too many, and its path would hardly feel any queue.
  [[nodiscard]] bool lets_bypass(const Path& path) const {
    return std::min(length_, costly_length_) > room_ && time_between_messages(path) > bypass_gap_;
  }

  /// For a message that is not tiny. `path` leads up to it, and `flows` share its NIC.
  TrainLimits limits_for(NicId from, NicId to, std::int64_t packets, const Path& path, std::uint32_t flows);
  /// For a message that has to end in its true order. Windows decide that in an incast, and trains would even them out.
  [[nodiscard]] TrainLimits keeping_order(TrainLimits limits) const {
    return window_ ? TrainLimits{.when_calm = limits.when_calm} : limits;
  }
  void on_injection(TrainLimits limits, std::int64_t packets);
  /// Of its `flight`, the fabric held the message back for `queued`.
  void on_arrival(NicId to, TrainLimits limits, std::int64_t packets, Time flight, Time queued);
  void prefetch_arrival(NicId to) const { prefetch_bucket(hidden_at_, to); }
  /// For a tiny message that is no part of a longer one, at its receiver. `wait` is what it lost in the fabric.
  void on_tiny_arrival(const Packet& packet, Time wait);
  /// A packet or a train leaves a switch after so long.
  void on_wait(Time wait) { demand_.has_queued = demand_.has_queued || wait > short_wait_; }

  /// Paced flows that together fit a link still wait there for each other's trains, but no queue builds up.
  void note_pacing() { demand_.has_paced = true; }

  /// From the next checkpoint on, the run has only packets.
  void stop() {
    demand_.is_stopped = true;
    engine_.checkpoint_after(engine_.now());
  }
  /// Congestion control holds a source back.
  void on_refusal() { demand_.has_queued = true; }

  [[nodiscard]] const TrainUse& use() const { return use_; }
  [[nodiscard]] TrainScale scale() const { return {packet_time_, room_, most_messages_, window_.has_value()}; }

  [[nodiscard]] const TrainDemand& demand() const { return demand_; }
  /// At a checkpoint, with the demand of all partitions. What is simulated `since` some time may stand for much more,
  /// so earlier time cannot outweigh its errors.
  void adjust(const TrainDemand& all, Time since);

 private:
  static constexpr std::int64_t first_length = 16;

  /// The time that the path has spent outside the network, for each of its messages.
  [[nodiscard]] Time time_between_messages(const Path& path) const;
  void count(TrainLimits limits, std::int64_t packets, int change);
  void set_length(std::int64_t length);

  Engine& engine_;
  bool enabled_;
  Time packet_time_;
  /// Of a message between two NICs of one switch.
  Time least_latency_;
  Time bypass_gap_;
  std::int64_t room_;
  /// In trains.
  double buffer_;
  std::optional<double> window_;
  /// Adaptive routing takes a message round a slow link, but what has queued for that drains so many times slower.
  double slow_drain_ = 1;
  std::int64_t limit_ = 1;
  std::int64_t length_ = 1;
  /// What the length was raised to, if trains were too many.
  std::int64_t costly_length_ = 1;
  double most_messages_ = 0;
  Time blur_;
  Time since_;
  /// Nothing has queued since the latest message started.
  bool is_calm_ = false;
  bool has_ever_queued_ = false;
  bool has_paced_ = false;
  /// From one checkpoint to the next.
  Time interval_;
  Time short_wait_;
  /// By NIC: when the run will be long enough to hide the errors of the tiny messages that it has received.
  HashMap<Time> hidden_at_;
  TrainDemand demand_;
  TrainUse use_;
  RouteFinder routes_;
};

}  // namespace fabrisim
