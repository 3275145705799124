#pragma once

#include <cmath>

#include "sim/error.hpp"
#include "tools/report/stored.hpp"

/// Condenses a stored run's large tables to what the report page can show: at most 128 bins of ranks, nodes or
/// switches.
namespace fabrisim {

/// Indexes `items` by a number from a stored file. Throws InputError if that is out of range.
template <class Items>
const auto& at(const Items& items, double index) {
  const bool is_within = index >= 0 && index < static_cast<double>(items.size());  // false for NaN too
  if (!is_within) throw InputError("the stored result is damaged: it refers to a row that it lacks");
  return items[static_cast<std::size_t>(index)];
}

inline double rounded(double number, double scale) { return std::round(number * scale) / scale; }

/// The data of the traffic charts, at each level of ranks, nodes, switches and groups: hops by sender, and traffic by
/// pair.
Json traffic_views(const Stored& run);
/// For each bin of ranks, their mean time in compute, in MPI and waiting.
Json ranks_view(const Stored& run);

}  // namespace fabrisim
