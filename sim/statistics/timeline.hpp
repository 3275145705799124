#pragma once

#include <vector>

#include "sim/units/units.hpp"

namespace fabrisim {

/// Several series of sums over time. Bins double in width as time goes on, so their number is bounded. It holds
/// integers only, so the order of additions does not matter.
template <class Sum>
class BinnedSums {
 public:
  static constexpr std::uint32_t usual_bins = 256;

  /// It has no bins until another is merged into it.
  BinnedSums() = default;
  /// `bins` is even.
  explicit BinnedSums(std::size_t series, std::uint32_t bins = usual_bins) : bins_(bins), series_(series) {}

  /// Returns its number.
  std::size_t add_series() { return series_++; }
  void add(std::size_t series, Time time, std::int64_t amount) {
    reach(time);
    at(series, bin_of(time)) += amount;
  }
  /// Adds to each bin the picoseconds of the span that lie in it, so many `times`; -1 takes a span away again.
  void cover(std::size_t series, Time from, Time to, int times = 1) {
    reach(to);
    std::size_t bin = bin_of(from);
    for (; bin < bin_of(to); from = start_of(++bin)) at(series, bin) += Sum{(start_of(bin + 1) - from).count()} * times;
    at(series, bin) += Sum{(to - from).count()} * times;
  }
  /// Adds an amount evenly over a span, which must not be empty.
  void spread(std::size_t series, Time from, Time to, double amount);
  /// The other must have as many bins.
  void merge(BinnedSums other);
  /// Widens the bins until they reach that far.
  void reach(Time time) {
    while (bin_of(time) >= bins_.size()) widen();
  }
  void widen_to(Time width) {
    while (bin_width() < width) widen();
  }

  [[nodiscard]] Time bin_width() const { return Time(std::int64_t{1} << shift_); }
  [[nodiscard]] double sum(std::size_t series, std::size_t bin) const {
    return series < bins_[bin].size() ? static_cast<double>(bins_[bin][series]) : 0;
  }
  /// By series, over all time.
  [[nodiscard]] std::vector<double> totals() const;
  /// That series alone, with these bins.
  [[nodiscard]] BinnedSums only(std::size_t series) const;
  void fields(auto& pass) { pass(bins_, series_, shift_); }

 private:
  [[nodiscard]] std::size_t bin_of(Time time) const { return static_cast<std::size_t>(time.count() >> shift_); }
  [[nodiscard]] Time start_of(std::size_t bin) const { return Time(static_cast<std::int64_t>(bin) << shift_); }
  Sum& at(std::size_t series, std::size_t bin) {
    if (series >= bins_[bin].size()) [[unlikely]]
      fill_up(bin);
    return bins_[bin][series];
  }
  void fill_up(std::size_t bin);
  void widen();

  /// Each has its sums by series, and may lack zeros at the end. So what a run adds to at one time lies close together.
  std::vector<std::vector<Sum>> bins_;
  std::size_t series_ = 0;
  int shift_ = 10;
};

/// Picoseconds that are summed over a whole machine's ranks or packets overflow 64 bits.
__extension__ using WideSum = __int128;
using Timeline = BinnedSums<WideSum>;
/// For series that each hold the spans of one thing, which do not overlap.
using NarrowTimeline = BinnedSums<std::int64_t>;

extern template class BinnedSums<WideSum>;
extern template class BinnedSums<std::int64_t>;

}  // namespace fabrisim
