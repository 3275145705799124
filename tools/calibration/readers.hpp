#pragma once

#include "tools/calibration/measurements.hpp"

namespace fabrisim {

inline constexpr std::int64_t most_measured_ranks = 1 << 22;

/// From any tool's name for a benchmark.
std::optional<Curve> curve_named(std::string_view name);

/// The output of OSU's benchmarks, or of IMB.
std::vector<Curve> read_tables(const std::string& path, const Warn& warn);

/// Without a `benchmark`, the end of the file's name says which it is.
std::vector<Curve> read_csv(const std::string& path, const std::string& benchmark);

}  // namespace fabrisim
