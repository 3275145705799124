#include "sim/window_engine.hpp"

#include <stdexcept>

namespace fabrisim {
namespace {

template <class Heap>
void settle(std::vector<Event>& staged, Heap& heap) {
  for (const Event& event : staged) heap.push(event);
  staged.clear();
}

}  // namespace

WindowEngine::WindowEngine(EngineShape shape, UnitOrder order)
    : Engine(shape), order_(order), sorter_(shape.units, window_shift()), bags_(shape.parts), sealed_(shape.parts) {
  ring_reach = WindowRing::size - 1;
}

// The caller has yet to fill the payload, so these events are staged and enter their heap later.
Event& WindowEngine::outside_ring(Time time, UnitId unit) {
  if (window_of(within_limit(time)) > open_window)
    return (owns(unit) ? staged_distant_ : bag_for(unit, time).events).emplace_back();
  if (unit != unit_ || time < now()) throw std::logic_error("an event was posted inside the lookahead");
  has_own_ = true;
  return staged_own_.emplace_back();
}

Mailbag& WindowEngine::bag_for(UnitId unit, Time due) {
  if (due < time_limit) first_mailed_ = std::min(first_mailed_, window_of(due));
  has_mailed_ = true;
  return bags_[shape().owners[unit]];
}

std::span<const Mailbag> WindowEngine::seal_bags() {
  bags_.swap(sealed_);
  bags_are_stale_ = true;
  first_mailed_ = WindowRing::never;
  has_mailed_ = false;
  return sealed_;
}

void WindowEngine::take(const Mailbag& bag) {
  read(bag.letters);
  for (const Event& event : bag.events) post(event.time, event.unit, event.tie).payload = event.payload;
}

std::int64_t WindowEngine::next_window() {
  settle(staged_distant_, distant_);
  return std::min(ring.next_after(open_window), distant_.empty() ? WindowRing::never : window_of(distant_.top().time));
}

Standing WindowEngine::standing() { return {std::min(next_window(), first_mailed_), 0, holds(), last_release()}; }

bool WindowEngine::advance(std::uint64_t events) {
  for (std::uint64_t done = 0; done < events;) {
    const std::int64_t window = next_window();
    if (is_past_stop(window)) return false;
    done += run_window(window);
  }
  return true;
}

void WindowEngine::run_own(const Event* before) {
  for (settle(staged_own_, own_); !own_.empty(); settle(staged_own_, own_)) {
    const Event event = own_.top();
    if (before != nullptr && before->unit == unit_ && !runs_before(event, *before)) return;
    own_.pop();
    if (event.time < stop()) dispatch(event);
  }
  has_own_ = false;
}

void WindowEngine::run_events(Events events) {
  const std::size_t last = events.size() - 1;
  for (std::size_t i = 0; i <= last; ++i) {
    prefetch(*events[std::min(i + 5, last)]);
    follow_hints(*events[std::min(i + 2, last)]);
    const Event* const event = events[i];
    if (has_own_) run_own(event);
    unit_ = event->unit;
    if (event->time < stop()) dispatch(*event);
  }
}

std::size_t WindowEngine::run_window(std::int64_t window) {
  settle(staged_distant_, distant_);
  open_window = window;
  if (std::exchange(bags_are_stale_, false)) {
    for (Mailbag& bag : bags_) {
      bag.events.clear();
      bag.letters.clear();
    }
  }
  for (; !distant_.empty() && window_of(distant_.top().time) == window; distant_.pop())
    ring.append(window) = distant_.top();
  const std::size_t events = ring.count(window);
  if (events == 0) return 0;
  const std::span<const Event*> sorted = sorter_.sort(ring, window);
  if (order_ == UnitOrder::reversed)
    std::stable_sort(sorted.begin(), sorted.end(), [](const Event* a, const Event* b) { return a->unit > b->unit; });
  // Warming costs more than it saves while the state fits the cache.
  if (events < (shape().units < 4096 ? 8192 : 32)) {
    run_events(sorted);
  } else {
    for (Events rest = sorted; !rest.empty();) {
      const Events group = rest.first(std::min(most_warmed, rest.size()));
      rest = rest.subspan(group.size());
      warm(group);
      for (const Event* const next : rest.first(std::min(most_warmed, rest.size()))) prefetch(*next);
      run_events(group);
    }
  }
  run_own(nullptr);
  ring.release(window);
  return events;
}

}  // namespace fabrisim
