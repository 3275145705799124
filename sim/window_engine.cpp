#include "sim/window_engine.hpp"

#include <bit>
#include <optional>
#include <queue>
#include <stdexcept>

#include "sim/window_ring.hpp"

namespace fabrisim {
namespace {

class WindowEngine final : public Engine {
 public:
  WindowEngine(EngineShape shape, UnitOrder order)
      : Engine(shape),
        order_(order),
        shift_(63 - std::countl_zero(static_cast<std::uint64_t>(shape.lookahead.count()))),
        latest_entry_(shape.units, no_slot) {}

  Event& post(Time time, UnitId unit, Tie tie) override {
    const std::int64_t window = window_of(time);
    const bool in_ring = static_cast<std::uint64_t>(window - window_ - 1) < WindowRing::size - 1;
    Event& event = in_ring ? ring_.append(window) : outside_ring(time, unit);
    event.time = time;
    event.tie = tie;
    event.unit = unit;
    return event;
  }

  bool advance(std::uint64_t events) override {
    for (std::uint64_t done = 0; done < events;) {
      if (!open_next_window()) return false;
      done += run_window();
    }
    return true;
  }

 private:
  using Heap = std::priority_queue<Event, std::vector<Event>, RunsLater>;
  struct Entry {
    const Event* event;
    Slot earlier;  // the same unit's previous entry
  };

  [[nodiscard]] std::int64_t window_of(Time time) const { return time.count() >> shift_; }

  // The caller has yet to fill the payload, so these events are staged and enter their heap later.
  [[gnu::noinline]] Event& outside_ring(Time time, UnitId unit) {
    if (window_of(within_limit(time)) > window_) return staged_distant_.emplace_back();
    if (unit != unit_ || time < now()) throw std::logic_error("an event was posted inside the lookahead");
    return staged_own_.emplace_back();
  }

  static void settle(std::vector<Event>& staged, Heap& heap) {
    for (const Event& event : staged) heap.push(event);
    staged.clear();
  }

  bool open_next_window() {
    settle(staged_distant_, distant_);
    std::int64_t next = ring_.next_after(window_);
    if (!distant_.empty()) next = std::min(next, window_of(distant_.top().time));
    if (next == WindowRing::never || next > window_of(stop())) return false;
    window_ = next;
    for (; !distant_.empty() && window_of(distant_.top().time) == window_; distant_.pop()) {
      ring_.append(window_) = distant_.top();
    }
    return true;
  }

  std::size_t run_window() {
    const std::size_t events = ring_.count(window_);
    if (entries_.size() <= events) {
      entries_.resize(events + 1);
      active_.resize(events + 1);
      batch_.resize(events + 1);
    }
    Slot entry = 0;
    std::size_t active = 0;
    ring_.for_each(window_, [&](const Event& event) {
      const Slot earlier = std::exchange(latest_entry_[event.unit], entry);
      entries_[entry++] = {&event, earlier};
      active_[active] = event.unit;
      active += earlier == no_slot ? 1 : 0;
    });
    if (order_ == UnitOrder::reversed) std::reverse(active_.data(), active_.data() + active);
    for (std::size_t i = 0; i < active; ++i) run_unit(active_[i]);
    ring_.release(window_);
    return events;
  }

  void run_unit(UnitId unit) {
    unit_ = unit;
    const Entry& latest = entries_[std::exchange(latest_entry_[unit], no_slot)];
    if (latest.earlier == no_slot) {
      run_event(*latest.event);
    } else {
      for (const Event* event : sorted_batch(latest)) {
        while (!own_.empty() && runs_before(own_.top(), *event)) run_own();
        run_event(*event);
      }
    }
    while (!own_.empty()) run_own();
  }

  std::span<const Event*> sorted_batch(const Entry& latest) {
    // Filled backwards to restore the order of posting, which is nearly the order of time.
    const Event** const end = batch_.data() + batch_.size();
    const Event** begin = end;
    *--begin = latest.event;
    for (Slot entry = latest.earlier; entry != no_slot; entry = entries_[entry].earlier) {
      *--begin = entries_[entry].event;
    }
    std::sort(begin, end, [](const Event* a, const Event* b) { return runs_before(*a, *b); });
    return {begin, end};
  }

  void run_own() {
    const Event event = own_.top();
    own_.pop();
    run_event(event);
  }

  void run_event(const Event& event) {
    if (event.time >= stop()) return;
    dispatch(event);
    if (!staged_own_.empty()) settle(staged_own_, own_);
  }

  UnitOrder order_;
  int shift_;  // windows are a power of two long, which spares a division for each event
  std::int64_t window_ = -1;
  UnitId unit_ = 0;
  WindowRing ring_;
  Heap distant_;  // beyond the ring
  Heap own_;      // from the running unit to itself, within this window
  std::vector<Event> staged_distant_;
  std::vector<Event> staged_own_;
  std::vector<Slot> latest_entry_;
  std::vector<Entry> entries_;
  std::vector<UnitId> active_;
  std::vector<const Event*> batch_;
};

}  // namespace

std::unique_ptr<Engine> make_window_engine_in_order(EngineShape shape, UnitOrder order) {
  return std::make_unique<WindowEngine>(shape, order);
}

}  // namespace fabrisim
