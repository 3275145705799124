#pragma once

#include <sched.h>

#include <atomic>
#include <cstdint>
#include <ctime>
#include <list>
#include <mutex>

namespace fabrisim::recorder {

/// Whether this thread is in the library, or is one of the library's own. What it does there is not the program's.
inline thread_local bool in_library = false;

/// In nanoseconds.
std::uint64_t read_clock(clockid_t clock);

/// The program's threads, and the CPU time that each has used since it was last counted. Each is taken to have a core,
/// so together they take as long as the busiest. A thread starts where its creator was; a join catches up with it,
/// and a barrier with the last to arrive.
class Threads {
 public:
  struct Thread {
    /// A runtime made it whose threads spin while idle, so only its time between MPI calls counts.
    bool in_pool = false;
    /// 0 until it runs.
    pid_t id = 0;
    clockid_t clock = 0;
    /// Readings of its clock: up to where it is counted, and when the current MPI call began.
    std::atomic<std::uint64_t> counted = 0;
    std::atomic<std::uint64_t> entered = 0;
    std::atomic<bool> in_call = false;
    /// Work of other threads that this one had to wait for, at its creation, a join or a barrier.
    std::uint64_t ahead = 0;
    /// The pthread barrier that it is waiting at, if any.
    const void* barrier = nullptr;
    std::uint64_t runnable_before = 0;
  };
  /// How many threads ran or waited to, on average, and where they may run.
  struct Demand {
    double threads = 0;
    cpu_set_t cores{};
  };

  Thread& current();
  /// Starts counting CPU time.
  void start(bool by_cpu_time);
  /// Stops counting the time of threads that are `in_pool`, for an MPI call. One reading of a CPU clock takes
  /// `reading_cost`.
  void pause_pools(std::uint64_t reading_cost);
  void resume_pools();
  /// Returns the most CPU time that any thread has used since the last call, and starts anew for all. With the wall
  /// clock, only threads outside MPI and outside pools are considered.
  std::uint64_t take_work();
  /// Whether a thread outside MPI ever did a notable share of the work.
  [[nodiscard]] bool had_workers() const { return had_workers_; }
  Demand demand();

  // For our pthread_create, pthread_join and pthread_barrier_wait.
  Thread& add_child(bool in_pool);
  void attach(Thread& thread);
  void remove(Thread& thread);
  void catch_up();
  void arrive_at(const void* barrier);
  void pass_barrier();

 private:
  static std::uint64_t work_until(const Thread& thread, std::uint64_t reading);
  static void add_demand(const Thread& thread, Demand& total);

  std::mutex mutex_;
  std::list<Thread> all_;
  std::atomic<bool> has_pools_ = false;
  bool by_cpu_time_ = false;
  bool had_workers_ = false;
  std::uint64_t started_ = 0;
  std::uint64_t busiest_ended_ = 0;
  /// The demand of threads that have ended, with `threads` as nanoseconds of runnable time.
  Demand of_ended_;
};

Threads& threads();

}  // namespace fabrisim::recorder
