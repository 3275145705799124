#pragma once

#include <array>
#include <bit>
#include <optional>

#include "models/context.hpp"
#include "models/routing/idle_route.hpp"

namespace fabrisim {

/// What the traffic allows. Only the sum over all partitions means anything.
struct TrainDemand {
  /// The messages that have not arrived, by the power of two of the longest trains that they allow: where flows meet,
  /// and where nothing queues.
  std::array<std::int32_t, 40> when_busy{};
  std::array<std::int32_t, 40> when_calm{};
  // Since the last checkpoint.
  bool has_started = false;
  /// Something has waited in a switch for more than a train, or congestion control has held a source back.
  bool has_queued = false;
  bool is_stopped = false;

  void merge(const TrainDemand& other);
};

/// The `hybrid` model sends a long message in trains: runs of packets that are routed and forwarded as one, with a head
/// and a tail time. This class chooses their length. The NICs and switches are those of the packet model.
///
/// On an idle path a train takes the time that its packets would. In buffers, loads and windows it counts as one
/// packet, or a few. So where flows meet, queues, back pressure, adaptive routing and congestion control do what they
/// would with packets, but in slow motion. That vanishes in the whole only if a message has several times more trains
/// than its route can hold. Where nothing queues, trains grow much longer.
///
/// Flows take turns by train, which is fair only among trains of one length. So the whole fabric has one length, which
/// is set anew at checkpoints, and shrinks as soon as a shorter message starts. A tiny message, such as a handshake, is
/// not counted, and slips between the packets of a train.
///
/// Limits: a packet that slips through waits for what is queued, but feels no back pressure. So a steady stream of
/// tiny messages among trains stops them.
class Trains {
 public:
  /// `window` is that of the congestion control, if there is any.
  /// Unless they are `wanted`, or if the machine would not stream at its links' rate, every train is one packet.
  Trains(const Context& context, bool wanted, std::optional<Bytes> window);

  [[nodiscard]] bool are_enabled() const { return enabled_; }
  /// The most packets that a train has now.
  [[nodiscard]] std::int64_t length() const { return length_; }

  /// The most packets that a train counts as, in buffers, loads and windows.
  static std::int64_t room_of(const Machine& machine);
  /// By how much queues are in slow motion now.
  [[nodiscard]] std::int64_t stretch() const { return std::max<std::int64_t>(1, length_ / room_); }

  /// The power of two below a message's packets.
  static std::uint8_t size_class(std::int64_t packets) {
    return static_cast<std::uint8_t>(std::bit_width(static_cast<std::uint64_t>(packets)) - 1);
  }
  static bool is_tiny(std::uint8_t size_class) { return size_class < 2; }
  /// For a NIC: the packets of a message's next train. Its first is short, so that a checkpoint can come between.
  std::int64_t next_length(std::uint8_t size_class, bool is_first) {
    if (!enabled_ || size_class < least_class) return 1;
    engine_.checkpoint_after(engine_.now() + interval_);
    return std::min({length_, longest_for(size_class), is_first ? first_length : length_});
  }

  void on_injection(NicId from, NicId to, std::int64_t packets);
  void on_arrival(NicId from, NicId to, std::int64_t packets) { count(from, to, packets, -1); }
  /// A packet or a train leaves a switch after so long.
  void on_wait(Time wait) { demand_.has_queued = demand_.has_queued || wait > short_wait_; }

  /// From the next checkpoint on, the run has only packets.
  void stop() {
    demand_.is_stopped = true;
    engine_.checkpoint_after(engine_.now());
  }
  /// Congestion control holds a source back.
  void on_refusal() { demand_.has_queued = true; }

  [[nodiscard]] const TrainDemand& demand() const { return demand_; }
  /// At a checkpoint, with the demand of all partitions.
  void adjust(const TrainDemand& all);

 private:
  /// A message has at least 64 trains, since whatever comes to meet one must wait for its end. So one of fewer than 128
  /// packets has none.
  static constexpr std::uint8_t least_class = 7;
  static std::int64_t longest_for(std::uint8_t size_class) {
    return std::int64_t{1} << (std::clamp<int>(size_class, least_class - 1, 62) - (least_class - 1));
  }
  static constexpr std::int64_t first_length = 16;

  void count(NicId from, NicId to, std::int64_t packets, int change);
  void set_length(std::int64_t length);

  Engine& engine_;
  bool enabled_;
  /// Of a full packet on a NIC's link.
  Time packet_time_;
  std::int64_t room_;
  /// In trains.
  double buffer_;
  std::optional<double> window_;
  std::int64_t limit_ = 1;
  std::int64_t length_ = 1;
  /// Nothing has queued since the latest message started.
  bool is_calm_ = false;
  bool has_ever_queued_ = false;
  /// From one checkpoint to the next.
  Time interval_;
  Time short_wait_;
  TrainDemand demand_;
  RouteFinder routes_;
};

}  // namespace fabrisim
