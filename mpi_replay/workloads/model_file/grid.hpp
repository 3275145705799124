#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace fabrisim::model_file {

inline constexpr std::size_t most_axes = 6;

/// The steps along each axis to a neighbour.
using Direction = std::array<int, most_axes>;

inline Direction opposite(Direction direction) {
  for (int& step : direction) step = -step;
  return direction;
}

/// Positions on a Cartesian grid, with the last axis fastest, as MPI_Cart_create numbers them.
struct Grid {
  std::vector<std::uint32_t> lengths;
  std::array<bool, most_axes> wraps{};

  [[nodiscard]] std::uint32_t coordinate(std::uint32_t position, std::size_t axis) const {
    for (std::size_t faster = lengths.size(); --faster > axis;) position /= lengths[faster];
    return position % lengths[axis];
  }

  /// Nothing beyond an edge, or along an axis of length 1.
  [[nodiscard]] std::optional<std::uint32_t> neighbour(std::uint32_t position, const Direction& direction) const {
    std::int64_t found = position;
    std::int64_t stride = 1;
    for (std::size_t axis = lengths.size(); axis-- > 0; stride *= lengths[axis]) {
      if (direction[axis] == 0) continue;
      const std::int64_t length = lengths[axis];
      const std::int64_t at = position / stride % length;
      const std::int64_t next = ((at + direction[axis]) % length + length) % length;
      if (next == at || (next != at + direction[axis] && !wraps[axis])) return std::nullopt;
      found += (next - at) * stride;
    }
    return static_cast<std::uint32_t>(found);
  }
};

}  // namespace fabrisim::model_file
