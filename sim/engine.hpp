#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "sim/event.hpp"
#include "sim/pool.hpp"

namespace fabrisim {

/// Components that the engine calls back keep their address, so they are neither copied nor moved.
class Pinned {
 public:
  Pinned() = default;
  Pinned(const Pinned&) = delete;
  Pinned(Pinned&&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  Pinned& operator=(Pinned&&) = delete;
  virtual ~Pinned() = default;
};

struct EngineShape {
  std::uint32_t units = 0;
  /// No event from one unit to another takes less.
  Time lookahead;
};

/// Runs each unit's events in the order of (time, tie). How it interleaves different units is its own affair.
class Engine : public Pinned {
 public:
  explicit Engine(EngineShape shape) : shape_(shape) {}

  template <auto Method, class Owner>
  EventKind add_handler(Owner* owner) {
    handlers_.push_back({owner, [](void* self, const Event& event) { (static_cast<Owner*>(self)->*Method)(event); }});
    return static_cast<EventKind>(handlers_.size() - 1);
  }

  /// Schedules an event. The caller fills the payload before it posts another.
  virtual Event& post(Time time, UnitId unit, Tie tie) = 0;

  /// Schedules an event with a record too large for a payload. Its handler must call `take_record`.
  template <class Record>
  void post_record(Time time, UnitId unit, Tie tie, const Record& record) {
    const Slot slot = records_.add({});
    records_[slot].put(record);
    post(time, unit, tie).payload.put(slot);
  }

  template <class Record>
  Record take_record(const Event& event) {
    const auto slot = event.payload.as<Slot>();
    records_.remove(slot);
    return records_[slot].template as<Record>();
  }

  /// Runs about `events` events, and at least one. Returns false once none is left.
  virtual bool advance(std::uint64_t events) = 0;
  void run() { advance(std::numeric_limits<std::uint64_t>::max()); }

  /// Events at or after `time` never run. From a handler, `time` must be at least a lookahead away.
  void stop_at(Time time) { stop_ = std::min(stop_, time); }

  /// The time of the event being handled.
  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] Time lookahead() const { return shape_.lookahead; }

 protected:
  void dispatch(const Event& event) {
    now_ = event.time;
    const Handler& handler = handlers_[event.tie.kind()];
    handler.call(handler.owner, event);
  }
  [[nodiscard]] Time stop() const { return stop_; }

 private:
  struct Handler {
    void* owner;
    void (*call)(void*, const Event&);
  };

  EngineShape shape_;
  Time now_;
  Time stop_{std::numeric_limits<std::int64_t>::max()};
  std::vector<Handler> handlers_;
  Pool<Payload<96>> records_;
};

using EngineFactory = std::function<std::unique_ptr<Engine>(EngineShape)>;

}  // namespace fabrisim
