#pragma once

#include <coroutine>
#include <utility>

#include "sim/containers/prefetch.hpp"
#include "sim/units/units.hpp"

namespace fabrisim {

/// A stretch of the collective's whole buffer, which may wrap round its end. Replay needs only `bytes`;
/// the offset lets tests follow the data.
struct Slice {
  Bytes offset;
  Bytes bytes;
};

/// The send or the receive of a Step. Its peer is a position in the communicator.
struct StepMessage {
  static constexpr std::uint32_t nobody = ~std::uint32_t{0};
  /// As a peer: a reduction or multicast in the switches, which each node's leader names in the same step.
  static constexpr std::uint32_t switches = nobody - 1;
  std::uint32_t peer = nobody;
  Slice slice{};

  [[nodiscard]] bool happens() const { return peer != nobody; }
  [[nodiscard]] StepMessage unless_empty() const { return slice.bytes.zero() ? StepMessage{} : *this; }
};

/// One step of a collective algorithm on one rank: at most one receive and one send, posted in that order.
struct Step {
  StepMessage send{};
  StepMessage receive{};
  /// What is received is reduced into the buffer, in place of replacing it.
  bool combines = false;
  /// The next step starts only when everything posted so far has completed. The schedule's end always waits.
  bool waits = true;
  /// The messages are empty, and only say that the data is ready to be read from shared memory.
  bool notifies_only : 1 = false;
  /// They go through the collective's own shared memory, where a rank waits on one flag and polls no mailboxes.
  bool by_flags : 1 = false;
  /// Between hosts they are puts into a buffer that was registered beforehand, and bypass the library's protocols.
  bool by_puts : 1 = false;
  /// From 1 on: in place of messages, the schedule that `take_fork` gives starts beside this one.
  std::uint8_t lane = 0;
  /// The data is so many blocks, which are packed for the message and unpacked from it.
  std::uint32_t blocks = 0;
  /// In place of messages: the rank copies so much from the buffer of its node's leader.
  Bytes shared_read{};
};

/// A rank's steps in a collective, like the schedule of a non-blocking collective in MPICH or LibNBC. But steps are
/// made one at a time as they are reached, so memory follows what is in flight: an algorithm is a coroutine that yields
/// steps, or whole schedules. A schedule knows nothing of time; CollectiveRunner runs it.
class Schedule {
 public:
  struct promise_type;  // NOLINT(readability-identifier-naming): the language fixes this name
  using Handle = std::coroutine_handle<promise_type>;

  Schedule() = default;
  explicit Schedule(Handle handle) : handle_(handle) {}
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;
  Schedule(Schedule&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Schedule& operator=(Schedule&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Schedule() {
    if (handle_) handle_.destroy();
  }

  /// Null at the end. The step is valid until the next call.
  const Step* next();
  /// After a step that has a lane.
  Schedule take_fork();
  /// Starts to load what `next` will read.
  void prefetch() const;

 private:
  Handle handle_;
};

/// A schedule that runs beside the one that yields it, and counts as one of its messages. Messages match only within
/// a lane, which is from 1 to `most_lanes`. A fork does not fork again.
struct Fork {
  static constexpr std::uint8_t most_lanes = 8;
  Step step;
  Schedule schedule;

  Fork(std::uint8_t lane, Schedule steps) : step{.waits = false, .lane = lane}, schedule(std::move(steps)) {}
};

struct Schedule::promise_type {
  /// What is yielded lives in the coroutine until it is resumed.
  const Step* step = nullptr;
  Schedule inner;
  Schedule* fork = nullptr;

  Schedule get_return_object() { return Schedule(Handle::from_promise(*this)); }
  static std::suspend_always initial_suspend() noexcept { return {}; }
  static std::suspend_always final_suspend() noexcept { return {}; }
  static void return_void() {}
  static void unhandled_exception() { throw; }
  std::suspend_always yield_value(const Step& next) {
    step = &next;
    return {};
  }
  std::suspend_always yield_value(Fork& next) {
    step = &next.step;
    fork = &next.schedule;
    return {};
  }
  std::suspend_always yield_value(Schedule schedule) {
    step = nullptr;
    inner = std::move(schedule);
    return {};
  }
};

inline const Step* Schedule::next() {
  while (handle_ && !handle_.done()) {
    promise_type& promise = handle_.promise();
    if (const Step* step = promise.inner.next()) return step;
    promise.inner = {};
    handle_.resume();
    if (!handle_.done() && promise.step != nullptr) return promise.step;
  }
  return nullptr;
}

inline void Schedule::prefetch() const {
  if (!handle_) return;
  prefetch_line(static_cast<const char*>(handle_.address()) + 64);
  handle_.promise().inner.prefetch();
}

inline Schedule Schedule::take_fork() {
  promise_type& promise = handle_.promise();
  return promise.step != nullptr ? std::move(*promise.fork) : promise.inner.take_fork();
}

}  // namespace fabrisim
