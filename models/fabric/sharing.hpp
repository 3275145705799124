#pragma once

#include <array>
#include <optional>
#include <vector>

#include "models/context.hpp"

namespace fabrisim {

/// Who else uses the fabric in a run. Nodes are never shared, so classes matter only between switches.
struct Sharing {
  /// Other jobs, or background traffic, run beside the main job.
  bool neighbours = false;
  /// The main job's class and its neighbours', if they differ. Each then has channels of its own.
  std::optional<std::array<TrafficClass, 2>> classes{};
};

/// Decides which of two traffic classes an output serves when both can send: one that is behind its guaranteed
/// share, else the one of higher priority, else each in turn.
class ClassArbiter {
 public:
  struct Turn {
    /// From then on, the class is owed a packet.
    Time due;
    std::uint8_t next_channel = 0;
    bool served_last = false;
  };

  ClassArbiter(std::array<TrafficClass, 2> classes, const Context& context)
      : classes_(std::move(classes)), turns_(context.by_port<std::array<Turn, 2>>()) {}

  [[nodiscard]] std::size_t pick(PortId port, Time now) const {
    const auto claim = [&](std::size_t index) {
      const Turn& turn = turns_[port][index];
      return std::tuple(classes_[index].share > 0 && turn.due <= now, classes_[index].priority, !turn.served_last);
    };
    return claim(1) > claim(0) ? 1 : 0;
  }

  Turn& turn(PortId port, std::size_t index) { return turns_[port][index]; }

  /// Accounts for a packet that class `index` has just started to send.
  void charge(PortId port, std::size_t index, Time now, Time wire_time) {
    Turn& served = turn(port, index);
    served.served_last = true;
    turn(port, 1 - index).served_last = false;
    if (classes_[index].share == 0 || served.due > now) return;
    // A class may make up for having waited behind a few packets, but not for having been idle.
    const Time cost = from_seconds(to_seconds(wire_time) / classes_[index].share);
    served.due = std::max(served.due, now - cost * 4) + cost;
  }

 private:
  std::array<TrafficClass, 2> classes_;
  PartitionArray<std::array<Turn, 2>> turns_;
};

}  // namespace fabrisim
