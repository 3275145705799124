#include "sim/parallel/thread_pool.hpp"

#include <sched.h>

#include <chrono>
#include <utility>

namespace fabrisim {
namespace {

/// Waking a thread takes longer than many a window, so it spins for a while before it sleeps.
std::uint32_t await_change(const std::atomic<std::uint32_t>& value, std::uint32_t old) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point patience = Clock::now() + std::chrono::microseconds(500);
  while (value.load(std::memory_order_acquire) == old) {
    if (Clock::now() > patience) value.wait(old);
  }
  return value.load();
}

}  // namespace

std::uint32_t usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<std::uint32_t>(CPU_COUNT(&allowed)) : 1;
}

ThreadPool::ThreadPool(std::size_t jobs) : states_(jobs) {
  for (std::size_t job = 1; job < jobs; ++job) threads_.emplace_back([this, job] { work(job); });
}

ThreadPool::~ThreadPool() {
  stopping_ = true;
  ++round_;
  round_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::work(std::size_t job) {
  for (std::uint32_t round = await_change(round_, 0); !stopping_; round = await_change(round_, round))
    try_job(job, round);
}

void ThreadPool::try_job(std::size_t job, std::uint32_t round) {
  if (std::uint32_t before = round - 1; !states_[job].claimed.compare_exchange_strong(before, round)) return;
  try {
    (*job_)(job);
  } catch (...) {
    states_[job].fault = std::current_exception();
  }
  if (--unfinished_ == 0) unfinished_.notify_one();
}

void ThreadPool::run(const std::function<void(std::size_t)>& job) {
  job_ = &job;
  unfinished_ = static_cast<std::uint32_t>(states_.size());
  const std::uint32_t round = ++round_;
  round_.notify_all();
  for (std::size_t index = 0; index < states_.size(); ++index) try_job(index, round);
  for (std::uint32_t left = unfinished_; left != 0;) left = await_change(unfinished_, left);
  for (JobState& state : states_) {
    if (state.fault) std::rethrow_exception(std::exchange(state.fault, nullptr));
  }
}

}  // namespace fabrisim
