#pragma once

#include <cstdint>

#include "sim/statistics/timeline.hpp"

namespace fabrisim {

/// The series of a run's timeline. The first four are in picoseconds, summed over ranks, packets or links. Then come
/// the bytes on each class of link.
enum Series : std::uint8_t { computing_series, library_series, queued_series, stalled_series, first_link_class_series };

}  // namespace fabrisim
