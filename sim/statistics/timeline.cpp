#include "sim/statistics/timeline.hpp"

#include <algorithm>
#include <functional>

namespace fabrisim {
namespace {

template <class Sum>
void add_sums(std::vector<Sum>& into, const std::vector<Sum>& other) {
  into.resize(std::max(into.size(), other.size()));
  std::transform(other.begin(), other.end(), into.begin(), into.begin(), std::plus());
}

}  // namespace

template <class Sum>
void BinnedSums<Sum>::fill_up(std::size_t bin) {
  bins_[bin].resize(series_);
}

template <class Sum>
void BinnedSums<Sum>::widen() {
  ++shift_;
  for (std::size_t bin = 0; bin < bins_.size() / 2; ++bin) {
    add_sums(bins_[2 * bin], bins_[2 * bin + 1]);
    bins_[2 * bin + 1].clear();
    std::swap(bins_[bin], bins_[2 * bin]);
  }
}

template <class Sum>
void BinnedSums<Sum>::spread(std::size_t series, Time from, Time to, double amount) {
  reach(to);
  // Rounding the running total gives the same sums whether the bins are widened before or after.
  const auto until = [&](Time time) {
    return static_cast<Sum>(amount * ((std::clamp(time, from, to) - from).real() / (to - from).real()));
  };
  for (std::size_t bin = bin_of(from); bin <= bin_of(to); ++bin)
    at(series, bin) += until(start_of(bin + 1)) - until(start_of(bin));
}

template <class Sum>
std::vector<double> BinnedSums<Sum>::totals() const {
  std::vector<Sum> all(series_);
  for (const std::vector<Sum>& bin : bins_) add_sums(all, bin);
  return {all.begin(), all.end()};
}

template <class Sum>
BinnedSums<Sum> BinnedSums<Sum>::only(std::size_t series) const {
  BinnedSums one(1, static_cast<std::uint32_t>(bins_.size()));
  one.shift_ = shift_;
  for (std::size_t bin = 0; bin < bins_.size(); ++bin) {
    if (series < bins_[bin].size()) one.bins_[bin] = {bins_[bin][series]};
  }
  return one;
}

template <class Sum>
void BinnedSums<Sum>::merge(BinnedSums other) {
  bins_.resize(other.bins_.size());
  series_ = std::max(series_, other.series_);
  widen_to(other.bin_width());
  other.widen_to(bin_width());
  for (std::size_t bin = 0; bin < bins_.size(); ++bin) add_sums(bins_[bin], other.bins_[bin]);
}

template class BinnedSums<WideSum>;
template class BinnedSums<std::int64_t>;

}  // namespace fabrisim
