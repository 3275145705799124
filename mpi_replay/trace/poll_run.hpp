#pragma once

#include <algorithm>
#include <cstdint>

namespace fabrisim {

/// Run-length encoding of polls that found nothing, such as MPI_Test in a loop. A program may make millions, so polls
/// at about even intervals are kept as only their number and the compute time between them. The recorder uses this
/// class too, and builds without the rest of fabrisim, so times are plain nanoseconds.
class PollRun {
 public:
  /// Polls that lie closer than this count as one.
  static constexpr std::int64_t resolution_ns = 1000;

  /// Adds a poll that comes `gap_ns` after the last. Returns false, and adds nothing, if that interval is far from the
  /// run's mean: the caller then starts another run.
  bool extend(std::int64_t gap_ns) {
    const std::int64_t interval = uncounted_ns_ + gap_ns;
    if (interval < resolution_ns) {
      uncounted_ns_ = interval;
      return true;
    }
    const std::int64_t mean = intervals_ == 0 ? uncounted_ns_ : counted_ns_ / intervals_;
    const bool is_first = intervals_ == 0 && uncounted_ns_ == 0;
    if (!is_first && std::max(interval, mean) > 4 * std::min(interval, mean) + noise_ns) return false;
    if (intervals_ == most_polls) return false;
    ++intervals_;
    counted_ns_ += interval;
    uncounted_ns_ = 0;
    return true;
  }

  [[nodiscard]] std::uint32_t polls() const {
    return static_cast<std::uint32_t>(std::max<std::int64_t>(intervals_, 1));
  }
  [[nodiscard]] std::int64_t length_ns() const { return counted_ns_ + uncounted_ns_; }

 private:
  /// How much longer an interval may be on top of that, so that an interrupt does not end a run.
  static constexpr std::int64_t noise_ns = 20'000;
  static constexpr std::int64_t most_polls = 1 << 30;

  std::int64_t intervals_ = 0;
  std::int64_t counted_ns_ = 0;
  std::int64_t uncounted_ns_ = 0;
};

}  // namespace fabrisim
