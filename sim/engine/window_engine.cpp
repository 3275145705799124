#include "sim/engine/window_engine.hpp"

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
    : Engine(shape),
      order_(order),
      sorter_(shape.units, window_shift()),
      buffers_(shape.partitions),
      sealed_(shape.partitions) {
  ring_reach = WindowRing::size - 1;
}

// The caller has yet to fill the payload, so these events are staged and enter their heap later.
Event& WindowEngine::outside_ring(Time time, UnitId unit) {
  if (window_of(within_limit(time)) > open_window)
    return (owns(unit) ? staged_distant_ : buffer_for(unit, time).events).emplace_back();
  if (unit != running_unit() || time < now()) throw std::logic_error("an event was posted inside the lookahead");
  has_own_ = true;
  return staged_own_.emplace_back();
}

ExchangeBuffer& WindowEngine::buffer_for(UnitId unit, Time due) {
  if (due < time_limit) first_window_sent_ = std::min(first_window_sent_, window_of(due));
  has_sent_ = true;
  return buffers_[shape().owners[unit]];
}

std::span<const ExchangeBuffer> WindowEngine::seal_buffers() {
  buffers_.swap(sealed_);
  buffers_are_stale_ = true;
  first_window_sent_ = WindowRing::never;
  has_sent_ = false;
  return sealed_;
}

void WindowEngine::take(const ExchangeBuffer& buffer) {
  read(buffer.records);
  for (const Event& event : buffer.events) post(event.time, event.unit, event.tie).payload = event.payload;
}

void WindowEngine::settle_distant() {
  for (const Event& event : staged_distant_) distant_.emplace(window_of(event.time), distant_events_.add(event));
  staged_distant_.clear();
}

std::int64_t WindowEngine::next_window() {
  settle_distant();
  return std::min(ring.next_after(open_window), distant_.empty() ? WindowRing::never : distant_.top().first);
}

PartitionStatus WindowEngine::status() {
  return {std::min(next_window(), first_window_sent_), 0, holds(), last_release(), checkpoint()};
}

bool WindowEngine::advance(std::uint64_t events) {
  for (std::uint64_t done = 0; done < events;) {
    const std::int64_t window = next_window();
    if (is_past_stop(window) || window >= checkpoint()) return false;
    done += run_window(window);
  }
  return true;
}

void WindowEngine::run_own(const Event* before) {
  for (settle(staged_own_, own_); !own_.empty(); settle(staged_own_, own_)) {
    const Event event = own_.top();
    if (before != nullptr && before->unit == event.unit && !runs_before(event, *before)) return;
    own_.pop();
    if (event.time < stop()) dispatch(event);
  }
  has_own_ = false;
}

void WindowEngine::run_singly(Events events) {
  const std::size_t last = events.size() - 1;
  for (std::size_t i = 0; i < events.size(); ++i) {
    prefetch(*events[std::min(i + 5, last)]);
    prefetch_by_hints(*events[std::min(i + 2, last)]);
    const Event* const event = events[i];
    if (has_own_) run_own(event);
    if (event->time < stop()) dispatch(*event);
  }
  run_own(nullptr);
}

void WindowEngine::catch_up_with_own() {
  std::erase_if(staged_own_, [&](const Event& own) { return sorter_.insert(batches_.chain_of(own.unit), own); });
  has_own_ = false;
  if (staged_own_.empty()) return;
  own_of_batch_.clear();
  own_of_batch_.swap(staged_own_);
  std::ranges::sort(own_of_batch_, {}, &Event::unit);
  for (auto own = own_of_batch_.begin(); own != own_of_batch_.end();) {
    const UnitId unit = own->unit;
    for (; own != own_of_batch_.end() && own->unit == unit; ++own) own_.push(*own);
    for (WindowOrder::Link& chain = batches_.chain_of(unit);; chain = sorter_.after(chain.node())) {
      const Event* const next = sorter_.front(chain);
      run_own(next);
      if (own_.empty()) break;
      dispatch(*next);
    }
  }
}

void WindowEngine::run_batches(std::int64_t window) {
  batches_.open(sorter_.chain(ring, window), kinds());
  for (Events batch = batches_.next(); !batch.empty(); batch = batches_.next()) {
    dispatch(batch);
    if (has_own_) catch_up_with_own();
  }
  batches_.close(singles_);
}

std::size_t WindowEngine::run_window(std::int64_t window) {
  settle_distant();
  open_window = window;
  if (std::exchange(buffers_are_stale_, false)) {
    for (ExchangeBuffer& buffer : buffers_) {
      buffer.events.clear();
      buffer.records.clear();
    }
  }
  for (; !distant_.empty() && distant_.top().first == window; distant_.pop())
    ring.append(window) = distant_events_.take(distant_.top().second);
  const std::size_t events = ring.count(window);
  if (events == 0) return 0;
  singles_.clear();
  if (events <= 16 || order_ == UnitOrder::reversed) {
    ring.for_each(window, [&](const Event& event) { singles_.push_back(&event); });
    sort_events(singles_);
    if (order_ == UnitOrder::reversed) std::ranges::stable_sort(singles_, std::greater(), &Event::unit);
  } else if (events < (shape().units < 4096 ? 128 : 32) || window >= window_of(stop())) {
    for (const WindowOrder::Link start : sorter_.chain(ring, window)) sorter_.append_chain(start, singles_);
  } else {
    run_batches(window);
  }
  run_singly(singles_);
  ring.release(window);
  return events;
}

}  // namespace fabrisim
