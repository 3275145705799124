#include "sim/timeline.hpp"

#include <algorithm>
#include <utility>

namespace fabrisim {

void Timeline::widen() {
  ++shift_;
  for (std::size_t start = 0; start < sums_.size(); start += most_bins) {
    for (std::size_t bin = 1; bin < most_bins; ++bin) sums_[start + bin / 2] += std::exchange(sums_[start + bin], 0);
  }
}

void Timeline::cover(std::size_t series, Time from, Time to, int times) {
  reach(to);
  for (std::size_t bin = bin_of(from); from < to; ++bin) {
    const Time end = std::min(to, bin_width() * static_cast<std::int64_t>(bin + 1));
    sums_[series * most_bins + bin] += decltype(sums_)::value_type{(end - from).count()} * times;
    from = end;
  }
}

void Timeline::merge(Timeline other) {
  sums_.resize(std::max(sums_.size(), other.sums_.size()));
  while (shift_ < other.shift_) widen();
  while (other.shift_ < shift_) other.widen();
  for (std::size_t i = 0; i < other.sums_.size(); ++i) sums_[i] += other.sums_[i];
}

}  // namespace fabrisim
