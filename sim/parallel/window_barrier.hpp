#pragma once

#include <chrono>

#include "sim/parallel/process_group.hpp"
#include "sim/parallel/thread_pool.hpp"

namespace fabrisim {

/// Synchronises a parallel run. All partitions run the same window, then exchange their events and records and agree on
/// the next window that has any. The partitions are this process's threads or, with `processes`, one in each process. A
/// window with few events is run by one thread, since handing it out would take longer.
class WindowBarrier {
 public:
  WindowBarrier(const std::vector<WindowEngine*>& engines, ThreadPool& thread_pool, ProcessGroup* processes);

  /// Runs about `events` events in all. Returns false once none is left, or at a checkpoint.
  bool advance(std::uint64_t events);
  /// The earliest that any partition has asked for.
  [[nodiscard]] std::int64_t checkpoint() const { return all_.checkpoint; }
  /// Takes notice of what was done to the engines since `advance` returned.
  void refresh();
  /// Of the wall time so far, the share for which only one thread could work.
  [[nodiscard]] double serial_share() const;

 private:
  using Clock = std::chrono::steady_clock;
  struct alignas(64) Partition {
    WindowEngine* engine;
    PartitionStatus status{};
    /// What it sent in the last window; empty if nothing.
    std::span<const ExchangeBuffer> sent{};
  };

  void exchange();
  void deliver_to(std::size_t index);
  void run_partition(std::size_t index);
  void run_together();

  std::vector<Partition> partitions_;
  ThreadPool& thread_pool_;
  ProcessGroup* processes_;
  std::vector<ExchangeBuffer> received_;
  std::vector<const Partition*> senders_;
  PartitionStatus all_;
  Clock::time_point started_ = Clock::now();
  Clock::duration together_{};
  // Threads can be slower than one where cores are busy, so their gain is checked all along.
  Clock::duration trial_time_{};
  Clock::duration first_partition_time_{};
  std::uint64_t trial_events_ = 0;
  std::uint64_t first_partition_events_ = 0;
  Clock::time_point alone_until_;
  Clock::duration pause_{};
};

}  // namespace fabrisim
