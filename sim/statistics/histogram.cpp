#include "sim/statistics/histogram.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace fabrisim {

void TimeHistogram::add(Time time) {
  constexpr int fine_bits = 7;
  const auto value = static_cast<std::uint64_t>(time.count());
  const auto shift = static_cast<std::size_t>(std::max(0, 63 - fine_bits - std::countl_zero(value)));
  const std::size_t index = (shift << fine_bits) + (value >> shift);
  if (index >= bins_.size()) bins_.resize(index + 1);
  Bin& bin = bins_[index];
  ++bin.count;
  bin.largest = std::max(bin.largest, time);
  ++count_;
  total_ += time.count();
}

void TimeHistogram::merge(const TimeHistogram& other, std::int64_t times) {
  bins_.resize(std::max(bins_.size(), other.bins_.size()));
  for (std::size_t i = 0; i < other.bins_.size(); ++i)
    bins_[i] = {bins_[i].count + other.bins_[i].count * times, std::max(bins_[i].largest, other.bins_[i].largest)};
  count_ += other.count_ * times;
  total_ += other.total_ * times;
}

Time TimeHistogram::mean() const { return count_ == 0 ? Time() : Time(static_cast<std::int64_t>(total_ / count_)); }

Time TimeHistogram::percentile(double percent) const {
  auto wanted = std::max<std::int64_t>(1, std::llround(std::ceil(static_cast<double>(count_) * percent / 100)));
  for (const Bin& bin : bins_) {
    wanted -= bin.count;
    if (wanted <= 0) return bin.largest;
  }
  return {};
}

}  // namespace fabrisim
