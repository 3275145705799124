#pragma once

#include <queue>
#include <stdexcept>

#include "sim/window_engine.hpp"

namespace fabrisim {

/// The reference engine: one heap, one event at a time. It also holds models to the lookahead, and to ties that
/// tell events apart.
class HeapEngine final : public Engine {
 public:
  using Engine::Engine;

  Event& post(Time time, UnitId unit, Tie tie) override {
    const bool too_soon = running_ && time < now() + (unit == unit_ ? Time() : lookahead());
    if (too_soon) throw std::logic_error("an event was posted inside the lookahead");
    return staged_.emplace_back(Event{within_limit(time), tie, unit, {}});
  }

  bool advance(std::uint64_t events) override {
    for (; events > 0; --events) {
      for (const Event& event : staged_) heap_.push(event);
      staged_.clear();
      if (heap_.empty() || heap_.top().time >= stop()) return false;
      const Event event = heap_.top();
      heap_.pop();
      if (!heap_.empty() && !Later{}(heap_.top(), event)) throw std::logic_error("two events have the same tie");
      running_ = true;
      unit_ = event.unit;
      dispatch(event);
      running_ = false;
    }
    return true;
  }

 private:
  struct Later {
    bool operator()(const Event& a, const Event& b) const {
      return a.time == b.time && a.tie == b.tie ? a.unit > b.unit : runs_before(b, a);
    }
  };

  std::priority_queue<Event, std::vector<Event>, Later> heap_;
  std::vector<Event> staged_;
  UnitId unit_ = 0;
  bool running_ = false;
};

inline std::unique_ptr<Engine> make_heap_engine(EngineShape shape) { return std::make_unique<HeapEngine>(shape); }

inline std::unique_ptr<Engine> make_reversed_engine(EngineShape shape) {
  return make_window_engine_in_order(shape, UnitOrder::reversed);
}

}  // namespace fabrisim
