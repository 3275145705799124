#pragma once

#include <array>

#include "models/stage.hpp"

namespace fabrisim {

/// Spaces out each NIC's messages, in each direction, by `nic.message_rate`.
class MessagePace {
 public:
  enum Way : std::uint8_t { sending, receiving };

  explicit MessagePace(const Stage& stage)
      : gap_(stage.machine.nic.message_rate.time_for(1)), nics_(stage.by_nic<std::array<Pace, 2>>()) {}

  Time take_turn(NicId nic, Way way, Time earliest) {
    Pace& pace = nics_[nic][way];
    const Time turn = std::max(earliest, pace.next_turn);
    pace = {turn + gap_, pace.messages + 1};
    return turn;
  }

  /// The most messages that one NIC sent, or received.
  [[nodiscard]] std::int64_t busiest() const {
    std::int64_t most = 0;
    nics_.each([&](NicId nic) {
      most = std::max({most, nics_[nic][sending].messages, nics_[nic][receiving].messages});
    });
    return most;
  }

 private:
  struct Pace {
    Time next_turn;
    std::int64_t messages = 0;
  };

  Time gap_;
  PartArray<std::array<Pace, 2>> nics_;
};

}  // namespace fabrisim
