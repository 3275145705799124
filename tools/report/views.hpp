#pragma once

#include "tools/report/stored.hpp"

/// A stored run's large tables, merged to what a page can show.
namespace fabrisim {

/// For ranks, nodes, switches and groups: hops by sender, and traffic by pair.
Value traffic_views(const Stored& run);
/// Strokes and dots, each with the busiest of the links that it stands for.
Value fabric_view(const Stored& run);
/// Where runs of ranks spent their time.
Value ranks_view(const Stored& run);

}  // namespace fabrisim
