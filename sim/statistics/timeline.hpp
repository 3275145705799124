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

  BinnedSums() = default;
  /// `bins` is even. They are wide enough from the start to reach as far as `time`.
  explicit BinnedSums(std::size_t series, std::uint32_t bins = usual_bins, Time time = {}) : bins_(bins) {
    reach(time);
    sums_.resize(series * bins);
  }

  void add(std::size_t series, Time time, std::int64_t amount) {
    reach(time);
    sums_[series * bins_ + bin_of(time)] += amount;
  }
  /// Adds to each bin the picoseconds of the span that lie in it, so many `times`; -1 takes a span away again.
  void cover(std::size_t series, Time from, Time to, int times = 1);
  /// Adds an amount evenly over a span, which must not be empty.
  void spread(std::size_t series, Time from, Time to, double amount);
  /// The other must have as many bins.
  void merge(BinnedSums other);
  /// Widens the bins until they reach that far.
  void reach(Time time) {
    while (bin_of(time) >= bins_) widen();
  }
  void widen_to(Time width) {
    while (bin_width() < width) widen();
  }

  /// Where the first series keeps this time, for prefetching.
  [[nodiscard]] const Sum* bin_at(Time time) const { return &sums_[std::min<std::size_t>(bin_of(time), bins_ - 1)]; }
  [[nodiscard]] Time bin_width() const { return Time(std::int64_t{1} << shift_); }
  [[nodiscard]] double sum(std::size_t series, std::size_t bin) const {
    return static_cast<double>(sums_[series * bins_ + bin]);
  }
  /// By series, over all time.
  [[nodiscard]] std::vector<double> totals() const;
  void fields(auto& pass) { pass(sums_, bins_, shift_); }

 private:
  [[nodiscard]] std::size_t bin_of(Time time) const { return static_cast<std::size_t>(time.count() >> shift_); }
  void widen();

  std::vector<Sum> sums_;
  std::uint32_t bins_ = usual_bins;
  int shift_ = 10;
};

/// Picoseconds that are summed over a whole machine's ranks or packets overflow 64 bits.
__extension__ using WideSum = __int128;
using Timeline = BinnedSums<WideSum>;
/// For spans of one thing, which do not overlap.
using NarrowTimeline = BinnedSums<std::int64_t>;

extern template class BinnedSums<WideSum>;
extern template class BinnedSums<std::int64_t>;

}  // namespace fabrisim
