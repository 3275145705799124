#pragma once

#include "tools/api/run.hpp"

namespace fabrisim {

inline constexpr std::size_t most_points = 100'000;

/// A library's variable, as against a machine key.
bool is_variable(const std::string& key);

/// Where the ranks vary: for each setting of the other axes, the finished points from the smallest job on.
std::vector<std::vector<std::size_t>> scaling_curves(const Sweep& sweep);

/// The workload with the options of the first point at which they fit each other; empty if there is none.
std::string first_valid_workload(const std::string& text, const std::vector<SweepAxis>& axes);

inline bool lacks_memory(const SweepPoint& point) { return point.training && !point.training->fits; }

/// How many points failed or deadlocked, as a sentence; nothing if none did.
std::optional<std::string> unfinished_points(const Sweep& sweep);

}  // namespace fabrisim
