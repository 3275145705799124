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

/// Whether its first row names the columns of our own table of measurements, which docs/calibration.md describes.
bool is_tidy_table(const std::string& path);
/// The jobs' nodes come from an allocations.csv beside it, if there is one.
std::vector<Curve> read_tidy_table(const std::string& path, const std::string& machine, const Warn& warn);

/// Nothing for a word that names no distance within a node.
std::optional<CoreDistance> core_distance_named(std::string_view word);

}  // namespace fabrisim
