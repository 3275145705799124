#pragma once

#include <chrono>

#include "sim/parallel/process_group.hpp"
#include "sim/parallel/thread_pool.hpp"

namespace fabrisim {

/// Takes the parts of a run through the same windows, and carries their mail between two windows. The parts are this
/// process's threads or, with `peers`, one in each process.
class WindowBarrier {
 public:
  WindowBarrier(const std::vector<WindowEngine*>& engines, ThreadPool& thread_pool, ProcessGroup* peers);

  /// Runs about `events` events in all. Returns false once none is left.
  bool advance(std::uint64_t events);
  /// Of the wall time so far, the share for which only one thread could work.
  [[nodiscard]] double serial_share() const;

 private:
  using Clock = std::chrono::steady_clock;
  struct alignas(64) Part {
    WindowEngine* engine;
    PartitionStatus standing{};
    /// What it sent in the last window; empty if nothing.
    std::span<const Mailbag> mail{};
  };

  void exchange();
  void run_part(std::size_t index);
  void run_together();

  std::vector<Part> parts_;
  ThreadPool& thread_pool_;
  ProcessGroup* peers_;
  std::vector<Mailbag> from_peers_;
  std::vector<const Part*> senders_;
  PartitionStatus all_;
  Clock::time_point started_ = Clock::now();
  Clock::duration together_{};
  // Threads can be slower than one where cores are busy, so their gain is checked all along.
  Clock::duration trial_time_{};
  Clock::duration first_part_time_{};
  std::uint64_t trial_events_ = 0;
  std::uint64_t first_part_events_ = 0;
  Clock::time_point alone_until_;
  Clock::duration pause_{};
};

}  // namespace fabrisim
