#pragma once

#include <cmath>

#include "sim/error.hpp"
#include "tools/report/stored.hpp"

/// A stored run's large tables, merged to what a page can show.
namespace fabrisim {

/// A number from the file, as an index.
template <class Items>
const auto& at(const Items& items, double index) {
  const bool is_within = index >= 0 && index < static_cast<double>(items.size());  // false for NaN too
  if (!is_within) throw InputError("the stored result is damaged: it refers to a row that it lacks");
  return items[static_cast<std::size_t>(index)];
}

inline double rounded(double number, double scale) { return std::round(number * scale) / scale; }

/// For ranks, nodes, switches and groups: hops by sender, and traffic by pair.
Json traffic_views(const Stored& run);
/// Where runs of ranks spent their time.
Json ranks_view(const Stored& run);

}  // namespace fabrisim
