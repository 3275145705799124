#pragma once

#include <optional>
#include <queue>
#include <stdexcept>

#include "sim/engine/engine.hpp"

namespace fabrisim {

/// The textbook sequential engine: one binary heap, and one event at a time in global order. It is the reference that
/// tests compare `WindowEngine` with, and it runs the flow model, which needs one clock. It throws if a model posts an
/// event inside the lookahead, or two with the same tie. It cannot run in partitions.
class HeapEngine final : public Engine {
 public:
  using Engine::Engine;

  /// For a model with a clock of its own. It is told the next event's time, if any, and may post earlier events.
  /// It returns true if it stopped short of that time, and is then asked again.
  void before_time_passes(std::function<bool(std::optional<Time>)> catch_up) { catch_up_ = std::move(catch_up); }

  bool advance(std::uint64_t events) override {
    for (; events > 0; --events) {
      admit_staged();
      for (bool is_behind = catch_up_ != nullptr; is_behind && (heap_.empty() || heap_.top().time > now());) {
        is_behind = catch_up_(heap_.empty() ? std::nullopt : std::optional(heap_.top().time));
        admit_staged();
      }
      if (heap_.empty() || heap_.top().time >= stop() || window_of(heap_.top().time) >= checkpoint()) return false;
      const Event event = heap_.top();
      heap_.pop();
      if (!heap_.empty() && !Later{}(heap_.top(), event)) throw std::logic_error("two events have the same tie");
      running_ = true;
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

  Event& outside_ring(Time time, UnitId unit) override {
    const bool too_soon = running_ && within_limit(time) < now() + (unit == running_unit() ? Time() : lookahead());
    if (too_soon) throw std::logic_error("an event was posted inside the lookahead");
    return staged_.emplace_back();
  }

  ExchangeBuffer& buffer_for(UnitId /*unit*/, Time /*due*/) override {
    throw std::logic_error("the heap engine runs one partition");
  }

  void admit_staged() {
    for (const Event& event : staged_) heap_.push(event);
    staged_.clear();
  }

  std::function<bool(std::optional<Time>)> catch_up_;
  std::priority_queue<Event, std::vector<Event>, Later> heap_;
  std::vector<Event> staged_;
  bool running_ = false;
};

}  // namespace fabrisim
