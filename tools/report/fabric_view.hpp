#pragma once

#include "tools/report/stored.hpp"

namespace fabrisim {

/// The data of the report page's map of the fabric. Links that would be drawn in the same place are merged into one
/// mark, which shows the busiest and the most stalled of them. The busiest and most stalled links of the whole fabric
/// are also listed singly, with their timelines.
Json fabric_view(const Stored& run);

}  // namespace fabrisim
