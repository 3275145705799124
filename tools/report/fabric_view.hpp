#pragma once

#include "tools/report/stored.hpp"

namespace fabrisim {

/// A stored run's map: strokes and dots, each with the busiest and the most stalled of the links that it stands for,
/// and the links that lead the whole fabric in either, with their places and timelines.
Json fabric_view(const Stored& run);

}  // namespace fabrisim
