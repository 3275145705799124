#pragma once

#include <cstdint>
#include <vector>

#include "sim/units/units.hpp"

namespace fabrisim {

/// Times in bins under 1% wide. It holds integers only, so the order of additions does not matter.
class TimeHistogram {
 public:
  void add(Time time);

  /// Adds the other so many times; -1 takes it away again.
  void merge(const TimeHistogram& other, std::int64_t times = 1);
  void fields(auto& pass) { pass(bins_, count_, total_); }
  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] Time mean() const;
  /// The largest time that fell in the bin of this percentile: a real sample, at most 0.8% too high.
  [[nodiscard]] Time percentile(double percent) const;
  [[nodiscard]] Time max() const { return percentile(100); }
  /// Visits each bin that is not empty, in order, with its largest time and its count.
  template <class Visit>
  void each(Visit visit) const {
    for (const Bin& bin : bins_) {
      if (bin.count > 0) visit(bin.largest, bin.count);
    }
  }

 private:
  struct Bin {
    std::int64_t count = 0;
    Time largest;
  };
  __extension__ using Sum = __int128;

  std::vector<Bin> bins_;
  std::int64_t count_ = 0;
  Sum total_ = 0;
};

/// Counts by a small whole number, such as hops.
class Tally {
 public:
  void add(std::size_t value, std::int64_t times = 1) {
    if (value >= counts_.size()) counts_.resize(value + 1);
    counts_[value] += times;
  }
  void merge(const Tally& other, std::int64_t times = 1) {
    for (std::size_t value = 0; value < other.counts_.size(); ++value) add(value, other.counts_[value] * times);
  }
  void fields(auto& pass) { pass(counts_); }
  [[nodiscard]] const std::vector<std::int64_t>& counts() const { return counts_; }

 private:
  std::vector<std::int64_t> counts_;
};

}  // namespace fabrisim
