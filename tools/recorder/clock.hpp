#pragma once

#include "threads.hpp"

namespace fabrisim::recorder {

/// Splits a rank's time into the program's computing, its MPI calls, and the recorder's own work, which is left out.
/// For that it is read as a wrapper is entered, as the real call returns, and as the wrapper is left. What remains
/// between two readings is the time to take one, which is measured. Times are nanoseconds.
class Clock {
 public:
  Clock();

  [[nodiscard]] bool is_cpu_time() const { return by_cpu_time_; }
  [[nodiscard]] std::uint64_t now() const {
    return read_clock(by_cpu_time_ ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC);
  }
  void start();

  /// The first thing that a wrapper does. Returns `now`.
  [[nodiscard]] std::uint64_t enter() const;
  /// The last thing that a wrapper does. The time of a call that is not recorded stays part of the compute time.
  void leave(bool recorded);

  // Use these under the journal's mutex.
  /// The computing that came before a call, and is not yet counted.
  std::uint64_t take_compute(std::uint64_t entered);
  [[nodiscard]] std::uint64_t duration(std::uint64_t entered, std::uint64_t end) const;
  /// What other threads have computed since this was last asked. With the CPU clock it is 0, since `take_compute`
  /// includes it.
  [[nodiscard]] std::uint64_t take_work_beside_polls() const { return by_cpu_time_ ? 0 : threads().take_work(); }

 private:
  [[nodiscard]] std::uint64_t elapsed(std::uint64_t from, std::uint64_t to) const;
  void count_until(std::uint64_t time);

  bool by_cpu_time_;
  std::uint64_t reading_cost_ = 0;
  /// With the wall clock: the time up to which compute has been counted.
  std::atomic<std::uint64_t> counted_ = 0;
};

Clock& rank_clock();

}  // namespace fabrisim::recorder
