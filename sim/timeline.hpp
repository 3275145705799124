#pragma once

#include <vector>

#include "sim/units.hpp"

namespace fabrisim {

/// Several series of sums over time. Bins double in width as time goes on, so their number is bounded. It holds
/// integers only, so the order of additions does not matter.
class Timeline {
 public:
  static constexpr std::size_t most_bins = 256;

  Timeline() = default;
  explicit Timeline(std::size_t series) : sums_(series * most_bins) {}

  void add(std::size_t series, Time time, std::int64_t amount) {
    reach(time);
    sums_[series * most_bins + bin_of(time)] += amount;
  }
  /// Adds to each bin the picoseconds of the span that lie in it.
  void cover(std::size_t series, Time from, Time to, int times = 1);
  void merge(Timeline other);
  /// Widens the bins until they reach that far.
  void reach(Time time) {
    while (bin_of(time) >= most_bins) widen();
  }

  [[nodiscard]] Time bin_width() const { return Time(std::int64_t{1} << shift_); }
  [[nodiscard]] double sum(std::size_t series, std::size_t bin) const {
    return static_cast<double>(sums_[series * most_bins + bin]);
  }
  void fields(auto& pass) { pass(sums_, shift_); }

 private:
  __extension__ using Sum = __int128;

  [[nodiscard]] std::size_t bin_of(Time time) const { return static_cast<std::size_t>(time.count() >> shift_); }
  void widen();

  std::vector<Sum> sums_;
  int shift_ = 10;
};

}  // namespace fabrisim
