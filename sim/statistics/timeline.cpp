#include "sim/statistics/timeline.hpp"

#include <algorithm>
#include <utility>

namespace fabrisim {

template <class Sum>
void BinnedSums<Sum>::widen() {
  ++shift_;
  for (std::size_t start = 0; start < sums_.size(); start += bins_) {
    for (std::size_t bin = 1; bin < bins_; ++bin) sums_[start + bin / 2] += std::exchange(sums_[start + bin], 0);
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
void BinnedSums<Sum>::merge(BinnedSums other) {
  sums_.resize(std::max(sums_.size(), other.sums_.size()));
  widen_to(other.bin_width());
  other.widen_to(bin_width());
  for (std::size_t i = 0; i < other.sums_.size(); ++i) sums_[i] += other.sums_[i];
}

template class BinnedSums<WideSum>;
template class BinnedSums<std::int64_t>;

}  // namespace fabrisim
