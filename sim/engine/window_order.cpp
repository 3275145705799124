#include "sim/engine/window_order.hpp"

#include <algorithm>
#include <numeric>

namespace fabrisim {
namespace {

/// Past so many events, running the unit alone is quicker than a walk down its chain.
constexpr int most_passed = 10;

std::size_t link_kind(const Event& event) { return WindowOrder::Link::first_kind + event.tie.kind(); }

}  // namespace

void sort_events(std::span<const Event*> events) {
  const auto before = [](const Event* a, const Event* b) {
    return a->unit != b->unit ? a->unit < b->unit : runs_before(*a, *b);
  };
  if (events.size() > 24) {
    std::sort(events.begin(), events.end(), before);
    return;
  }
  for (std::size_t next = 1; next < events.size(); ++next) {
    const Event* const event = events[next];
    std::size_t at = next;
    for (; at > 0 && before(event, events[at - 1]); --at) events[at] = events[at - 1];
    events[at] = event;
  }
}

// Until it is chained, a node's link describes its own event, with the unit in place of a node.
void WindowOrder::sort_by_step(const WindowRing& ring, std::int64_t window) {
  const int step_bits = std::min({static_cast<int>(std::bit_width(ring.count(window) / 4 + 8)), 12, shift_});
  const int coarse = shift_ - step_bits;
  const std::int64_t before_first = (window << step_bits) - 1;
  const auto step_of = [=](const Event& event) {
    return static_cast<std::size_t>((event.time.count() >> coarse) - before_first);
  };
  places_.assign((std::size_t{1} << step_bits) + 1, 0);
  std::uint32_t* const places = places_.data();
  Node* const nodes = nodes_.data();
  ring.for_each(window, [=](const Event& event) { ++places[step_of(event)]; });
  std::exclusive_scan(places_.begin(), places_.end(), places, 0U);
  ring.for_each(window, [=](const Event& event) {
    const std::size_t step = step_of(event);
    nodes[places[step]++] = {&event, {event.unit, link_kind(event), step}};
  });
}

template <class Note>
void WindowOrder::link_nodes(Note note) {
  Node* const nodes = nodes_.data();
  Link* const firsts = firsts_.data();
  for (std::uint32_t node = used_; node-- > 0;) {
    const Link own = nodes[node].next;
    const Link next = firsts[own.node()];
    nodes[node].next = next;
    firsts[own.node()] = own.before(next, node);
    note(own, next.is_end());
  }
}

std::span<const WindowOrder::Link> WindowOrder::chain(const WindowRing& ring, std::int64_t window) {
  const std::size_t count = ring.count(window);
  used_ = static_cast<std::uint32_t>(count);
  inserted_.clear();
  if (nodes_.size() < count + inserted_.capacity()) {
    inserted_.reserve(std::min<std::size_t>(count / 4 + 64, 16384));
    nodes_.resize(count + count / 4 + inserted_.capacity());
    starts_.resize(std::min(nodes_.size(), firsts_.size()) + 1);
  }
  sort_by_step(ring, window);
  // Where most units are active, a look at all of them is as quick, and their order keeps to neighbouring memory.
  if (4 * count > firsts_.size()) {
    link_nodes([](Link /*own*/, bool /*is_last*/) {});
    Link* end = starts_.data();
    for (Link& first : firsts_) {
      *end = std::exchange(first, {});
      end += end->is_end() ? 0 : 1;
    }
    return {starts_.data(), end};
  }
  Link* end = starts_.data();
  link_nodes([&](Link own, bool is_last) {
    *end = own;
    end += is_last ? 1 : 0;
  });
  const std::span starts(starts_.data(), end);
  for (Link& start : starts) start = std::exchange(firsts_[start.node()], {});
  return starts;
}

std::size_t WindowOrder::sort_step(std::uint32_t node) {
  same_step_.assign(1, event_at(node));
  for (Link link{node, Link::unsorted}; link.kind() == Link::unsorted;) {
    link = after(link.node());
    prefetch(*same_step_.emplace_back(event_at(link.node())));
  }
  sort_events(same_step_);
  nodes_[node].event = same_step_.front();
  for (const Event* const event : std::span(same_step_).subspan(1)) {
    nodes_[node].next = {after(node).node(), link_kind(*event)};
    node = after(node).node();
    nodes_[node].event = event;
  }
  return link_kind(*same_step_.front());
}

bool WindowOrder::insert(Link& chain, const Event& event) {
  if (inserted_.size() == inserted_.capacity()) return false;
  Link* link = &chain;
  for (int passed = 0; front(*link) != nullptr && runs_before(*event_at(link->node()), event); ++passed) {
    if (passed == most_passed) return false;
    link = &nodes_[link->node()].next;
  }
  nodes_[used_] = {&inserted_.emplace_back(event), *link};
  *link = {used_++, link_kind(event)};
  return true;
}

void WindowOrder::append_chain(Link link, std::vector<const Event*>& events) {
  for (; front(link) != nullptr; link = after(link.node())) events.push_back(event_at(link.node()));
}

}  // namespace fabrisim
