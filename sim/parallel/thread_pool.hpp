#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

#include "sim/pinned.hpp"

namespace fabrisim {

/// The cores that this process may use.
std::uint32_t usable_cores();

/// A fork-join pool for short jobs that come again and again, such as a window of each partition. Each thread has a job
/// number of its own, which keeps that job's data in its cache. The caller does job 0, and then any job that its thread
/// has not started yet.
class ThreadPool : public Pinned {
 public:
  explicit ThreadPool(std::size_t jobs);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool(ThreadPool&&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ThreadPool& operator=(ThreadPool&&) = delete;
  ~ThreadPool() override;

  /// Returns once every job has ended, and then throws what the first of them threw.
  void run(const std::function<void(std::size_t)>& job);

 private:
  struct alignas(64) JobState {
    /// The last round in which some thread took this job.
    std::atomic<std::uint32_t> claimed = 0;
    std::exception_ptr fault;
  };

  void work(std::size_t job);
  void try_job(std::size_t job, std::uint32_t round);

  std::vector<JobState> states_;
  const std::function<void(std::size_t)>* job_ = nullptr;
  alignas(64) std::atomic<std::uint32_t> round_ = 0;
  std::atomic<bool> stopping_ = false;
  alignas(64) std::atomic<std::uint32_t> unfinished_ = 0;
  std::vector<std::thread> threads_;
};

}  // namespace fabrisim
