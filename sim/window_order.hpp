#pragma once

#include "sim/window_ring.hpp"

namespace fabrisim {

/// Puts a window's events in the order of unit, time and tie. Comparisons would mostly be mispredicted branches, so a
/// radix sort by unit and coarse time does nearly all of it.
class WindowOrder {
 public:
  /// Windows are 2 to the power of `shift` picoseconds long.
  WindowOrder(std::uint32_t units, int shift)
      : unit_bits_(static_cast<int>(std::bit_width(units))), time_bits_(std::min(shift, 7)), shift_(shift) {}

  std::span<const Event*> sort(const WindowRing& ring, std::int64_t window);

 private:
  struct Keyed {
    std::uint64_t key;
    const Event* event;
  };

  template <std::size_t Passes>
  const Keyed* sort_by_keys(const WindowRing& ring, std::int64_t window);

  int unit_bits_;
  int time_bits_;
  int shift_;
  std::vector<const Event*> sorted_;
  std::array<std::vector<Keyed>, 2> keyed_;
  std::vector<std::uint32_t> starts_;
};

}  // namespace fabrisim
