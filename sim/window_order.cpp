#include "sim/window_order.hpp"

#include <algorithm>
#include <numeric>

namespace fabrisim {
namespace {

template <class Before>
[[gnu::always_inline]] inline void sort_few(std::span<const Event*> events, Before before) {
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

}  // namespace

template <std::size_t Passes>
const WindowOrder::Keyed* WindowOrder::sort_by_keys(const WindowRing& ring, std::int64_t window) {
  const int time_bits = time_bits_;
  const int coarse = shift_ - time_bits;
  const auto digit_bits = static_cast<std::size_t>(divide_up(unit_bits_ + time_bits, Passes));
  const std::size_t digits = std::size_t{1} << digit_bits;
  starts_.assign(Passes * digits, 0);
  std::uint32_t* const starts = starts_.data();
  Keyed* from = keyed_[0].data();
  Keyed* to = keyed_[1].data();
  Keyed* end = from;
  const std::int64_t first_step = window << time_bits;
  ring.for_each(window, [&](const Event& event) {
    const std::uint64_t key = (std::uint64_t{event.unit} << time_bits) +
                              static_cast<std::uint64_t>((event.time.count() >> coarse) - first_step);
    *end++ = {key, &event};
    for (std::size_t pass = 0; pass < Passes; ++pass)
      ++starts[pass * digits + (key >> (pass * digit_bits) & (digits - 1))];
  });
  const auto count = static_cast<std::size_t>(end - from);
  for (std::size_t pass = 0; pass < Passes; ++pass, std::swap(from, to)) {
    std::uint32_t* const places = starts + pass * digits;
    std::exclusive_scan(places, places + digits, places, 0U);
    for (const Keyed& item : std::span(from, count))
      to[places[item.key >> (pass * digit_bits) & (digits - 1)]++] = item;
  }
  return from;
}

std::span<const Event*> WindowOrder::sort(const WindowRing& ring, std::int64_t window) {
  const std::size_t count = ring.count(window);
  if (sorted_.size() < count) {
    sorted_.resize(count + count / 4);
    for (std::vector<Keyed>& items : keyed_) items.resize(sorted_.size());
  }
  const std::span sorted(sorted_.data(), count);
  if (count <= 16) {
    auto next = sorted.begin();
    ring.for_each(window, [&](const Event& event) { *next++ = &event; });
    sort_few(sorted, [](const Event* a, const Event* b) {
      return a->unit != b->unit ? a->unit < b->unit : runs_before(*a, *b);
    });
    return sorted;
  }

  const std::int64_t passes = divide_up(unit_bits_ + time_bits_, std::min(static_cast<int>(std::bit_width(count)), 12));
  const Keyed* const keyed = passes <= 2   ? sort_by_keys<2>(ring, window)
                             : passes == 3 ? sort_by_keys<3>(ring, window)
                                           : sort_by_keys<4>(ring, window);
  // Where keys are equal is noted without a branch, in the room that the sort has left.
  Keyed* const repeats = keyed_[keyed == keyed_[0].data() ? 1 : 0].data();
  std::size_t repeated = 0;
  sorted[0] = keyed[0].event;
  for (std::size_t i = 1; i < count; ++i) {
    sorted[i] = keyed[i].event;
    repeats[repeated].key = i;
    repeated += keyed[i].key == keyed[i - 1].key ? 1 : 0;
  }
  for (std::size_t at = 0; at < repeated; ++at) {
    const std::size_t first = repeats[at].key - 1;
    while (at + 1 < repeated && repeats[at + 1].key == repeats[at].key + 1) ++at;
    sort_few(sorted.subspan(first, repeats[at].key + 1 - first),
             [](const Event* a, const Event* b) { return runs_before(*a, *b); });
  }
  return sorted;
}

}  // namespace fabrisim
