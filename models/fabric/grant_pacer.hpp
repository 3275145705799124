#pragma once

#include <deque>

#include "models/machine/machine.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

/// One receiver under RCCC. It gives its senders their credit back in turn, a little slower than its link's rate, and
/// slower still while packets come marked or trimmed from within an oversubscribed fabric. Those with nothing to send
/// come last.
class GrantPacer {
 public:
  struct Grant {
    NicId to;
    Bytes bytes;
  };

  GrantPacer(const Machine& machine, Bandwidth link) : machine_(machine), link_(link) {}

  /// A sender's packet has come, whole or trimmed.
  void on_packet(Time now, const Packet& packet);
  /// Nothing if no sender is owed anything.
  [[nodiscard]] std::optional<Time> next_turn() const {
    return senders_.empty() ? std::nullopt : std::optional(next_turn_);
  }
  /// Call it at that time.
  Grant take_turn(Time now);

 private:
  struct Sender {
    Bytes owed;
    /// Its trimmed packets that have not come again.
    std::int64_t lost = 0;
    std::uint16_t latest = 0;
    bool wants = false;
    bool is_waiting = false;
  };

  void adjust_rate(Time now);

  const Machine& machine_;
  Bandwidth link_;
  HashMap<Sender> senders_;
  /// Those that want credit, and the others. The second may hold some that have since been served.
  std::deque<NicId> waiting_;
  std::deque<NicId> idle_;
  Time next_turn_;

  /// As a share of the link.
  double rate_ = 1;
  double congestion_ = 0;
  double next_increase_ = 0.01;
  Time period_end_;
  /// In the present period.
  struct {
    double packets = 0;
    double marked = 0;
    double trimmed = 0;
  } seen_;
};

}  // namespace fabrisim
