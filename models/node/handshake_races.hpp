#pragma once

#include "models/topology/ids.hpp"
#include "sim/containers/hash_map.hpp"
#include "sim/units/units.hpp"

namespace fabrisim {

/// Counts the races between a long message's handshake and the program's computing, for a library that makes progress
/// only within calls. If the handshake wins, the transfer overlaps the computing, and else it follows. So a microsecond
/// can decide on milliseconds, which the `hybrid` model has to know of.
class HandshakeRaces {
 public:
  /// Only the sum over all partitions means anything.
  struct Count {
    std::int64_t narrowly_won = 0;
    std::int64_t lost = 0;

    /// A job waits for its slowest rank. So the races matter little once most are lost anyway.
    [[nodiscard]] bool decide_the_run() const { return lost < narrowly_won; }
    void merge(const Count& other) { *this = {narrowly_won + other.narrowly_won, lost + other.lost}; }
  };

  /// A handshake came then, while its rank was in the library. Its message takes `transfer` on a link.
  void on_answer(RankId rank, Time came, Time transfer) {
    Answered& own = answered_[rank];
    if (came >= own.narrow_until) own = {};
    // Trains move a message's end by a few of their own times, and so the start of what follows.
    own = {std::max(own.narrow_until, came + transfer / 16 + microseconds(10)), own.transfers + transfer,
           own.count + 1};
  }
  /// One has to wait for the computing.
  void on_deferral() { ++count_.lost; }
  void on_compute(RankId rank, Time now, Time duration) {
    if (answered_.empty()) return;
    const auto found = answered_.find(rank);
    if (found == answered_.end()) return;
    const Answered& own = found->second;
    // At stake is the shorter of the two, and transfers may have to share their links.
    const bool matters = duration > own.transfers / 32 && duration / 256 < own.transfers;
    if (now < own.narrow_until && matters) count_.narrowly_won += own.count;
    answered_.erase(found);
  }

  [[nodiscard]] Count count() const { return count_; }

 private:
  /// A rank's latest handshakes.
  struct Answered {
    Time narrow_until;
    Time transfers;
    std::int64_t count = 0;
  };

  HashMap<Answered> answered_;  // by rank
  Count count_;
};

}  // namespace fabrisim
