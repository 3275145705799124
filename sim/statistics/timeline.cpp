#include "sim/statistics/timeline.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace fabrisim {

template <class Sum>
void BinnedSums<Sum>::widen() {
  ++shift_;
  for (auto series = sums_.begin(); series != sums_.end(); series += bins_) {
    for (std::ptrdiff_t bin = 0; bin < bins_ / 2; ++bin) series[bin] = series[2 * bin] + series[2 * bin + 1];
    std::fill(series + bins_ / 2, series + bins_, 0);
  }
}

template <class Sum>
void BinnedSums<Sum>::cover(std::size_t series, Time from, Time to, int times) {
  reach(to);
  for (std::size_t bin = bin_of(from); from < to; ++bin) {
    const Time end = std::min(to, bin_width() * static_cast<std::int64_t>(bin + 1));
    sums_[series * bins_ + bin] += Sum{(end - from).count()} * times;
    from = end;
  }
}

template <class Sum>
void BinnedSums<Sum>::spread(std::size_t series, Time from, Time to, double amount) {
  reach(to);
  // Rounding the running total gives the same sums whether the bins are widened before or after.
  const auto until = [&](Time time) {
    return static_cast<Sum>(amount * ((std::clamp(time, from, to) - from).real() / (to - from).real()));
  };
  for (std::size_t bin = bin_of(from); bin <= bin_of(to); ++bin) {
    const Time start = bin_width() * static_cast<std::int64_t>(bin);
    sums_[series * bins_ + bin] += until(start + bin_width()) - until(start);
  }
}

template <class Sum>
std::vector<double> BinnedSums<Sum>::totals() const {
  std::vector<double> all;
  for (auto start = sums_.begin(); start != sums_.end(); start += bins_)
    all.push_back(static_cast<double>(std::accumulate(start, start + bins_, Sum{0})));
  return all;
}

template <class Sum>
void BinnedSums<Sum>::merge(BinnedSums other) {
  sums_.resize(std::max(sums_.size(), other.sums_.size()));
  widen_to(other.bin_width());
  other.widen_to(bin_width());
  for (std::size_t i = 0; i < other.sums_.size(); ++i) sums_[i] += other.sums_[i];
}

template class BinnedSums<WideSum>;
template class BinnedSums<std::int64_t>;

}  // namespace fabrisim
