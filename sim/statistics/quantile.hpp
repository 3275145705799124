#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace fabrisim {

/// Interpolated between the nearest two of the values, of which there must be some.
inline double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  return std::lerp(values[static_cast<std::size_t>(place)], values[static_cast<std::size_t>(std::ceil(place))],
                   place - std::floor(place));
}

}  // namespace fabrisim
