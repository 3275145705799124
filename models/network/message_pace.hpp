#pragma once

#include <array>

#include "models/machine.hpp"

namespace fabrisim {

/// Spaces out each NIC's messages, in each direction, by `nic.message_rate`.
class MessagePace {
 public:
  enum Way : std::uint8_t { sending, receiving };

  explicit MessagePace(const Machine& machine)
      : gap_(machine.nic.message_rate.time_for(1)), nics_(machine.wiring().nics()) {}

  Time take_turn(NicId nic, Way way, Time earliest) {
    Pace& pace = nics_[nic][way];
    const Time turn = std::max(earliest, pace.next_turn);
    pace = {turn + gap_, pace.messages + 1};
    return turn;
  }

  /// The most messages that one NIC sent, or received.
  [[nodiscard]] std::int64_t busiest() const {
    std::int64_t most = 0;
    for (const auto& [out, in] : nics_) most = std::max({most, out.messages, in.messages});
    return most;
  }

 private:
  struct Pace {
    Time next_turn;
    std::int64_t messages = 0;
  };

  Time gap_;
  std::vector<std::array<Pace, 2>> nics_;
};

}  // namespace fabrisim
