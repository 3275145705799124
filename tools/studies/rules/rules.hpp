#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tools/api/validation.hpp"

namespace fabrisim {

/// By operation, spelt as in "Allreduce", and by size.
using Curves = std::map<std::string, std::map<Bytes, Time>, std::less<>>;
using Timings = std::map<Circumstance, Curves>;

/// The twelve rules of mpiBench's analyser. A barrier has no size, and meets the other side's smallest.
Verdict check_timings(const Timings& timings);

/// Each operation whose time in `second` is more than `tolerance` above or below that in `first`, which is `left`.
Verdict compare_timings(const Timings& first, const Timings& second, double tolerance);

/// Repeated measurements are averaged.
Timings read_mpibench(const std::string& path, const std::function<void(const std::string&)>& warn);

}  // namespace fabrisim
