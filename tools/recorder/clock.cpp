#include "clock.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace fabrisim::recorder {

Clock& rank_clock() {
  static Clock only;
  return only;
}

Clock::Clock() : by_cpu_time_(std::getenv("FABRISIM_CPU_CLOCK") != nullptr) {}

void Clock::start() {
  std::array<std::uint64_t, 501> gaps{};
  for (std::uint64_t& gap : gaps) {
    const std::uint64_t before = now();
    gap = now() - before;
  }
  std::sort(gaps.begin(), gaps.end());
  reading_cost_ = gaps[gaps.size() / 2];
  threads().start(by_cpu_time_);
  count_until(by_cpu_time_ ? 0 : now());
}

std::uint64_t Clock::enter() const {
  const std::uint64_t time = now();
  // A reading of a CPU clock is a system call, whose cost moves with the host's load. So it is measured each time.
  const std::uint64_t cost = by_cpu_time_ ? now() - time : 0;
  Threads::Thread& thread = threads().current();
  thread.entered.store(time - std::min(time, cost), std::memory_order_relaxed);
  thread.in_call.store(true, std::memory_order_release);
  if (by_cpu_time_) threads().pause_pools(cost);
  return time + cost;
}

void Clock::leave(bool recorded) {
  Threads::Thread& thread = threads().current();
  if (recorded && by_cpu_time_) {
    threads().resume_pools();
    thread.counted.store(now(), std::memory_order_relaxed);
  } else if (recorded) {
    count_until(now());
  }
  thread.in_call.store(false, std::memory_order_release);
}

void Clock::count_until(std::uint64_t time) {
  if (time > counted_.load(std::memory_order_relaxed)) counted_.store(time, std::memory_order_relaxed);
}

std::uint64_t Clock::elapsed(std::uint64_t from, std::uint64_t to) const {
  return std::max(to, from + reading_cost_) - from - reading_cost_;
}

std::uint64_t Clock::take_compute(std::uint64_t entered) {
  if (by_cpu_time_) return threads().take_work();
  const std::uint64_t compute = elapsed(counted_, entered);
  count_until(entered);
  return compute;
}

std::uint64_t Clock::duration(std::uint64_t entered, std::uint64_t end) const {
  return elapsed(std::max(entered, counted_.load()), end);
}

}  // namespace fabrisim::recorder
