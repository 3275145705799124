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

/// Of nccl-tests or rccl-tests. Old versions do not name their test, so `benchmark` or the file's name has to.
bool is_of_nccl_tests(const std::string& path);
std::vector<Curve> read_nccl_tests(const std::string& path, const std::string& benchmark, const Warn& warn);
/// Those tools give a rank's whole buffer as the size.
void add_nccl_tests_point(Curve& curve, Bytes buffer, double seconds);

/// Whether its first row names the columns of our own table of measurements, which docs/calibration.md describes.
bool is_tidy_table(const std::string& path);
/// The jobs' nodes come from an allocations.csv beside it, if there is one.
std::vector<Curve> read_tidy_table(const std::string& path, const MeasuredSystem& system, const Warn& warn);

/// Nothing for a word that names no distance within a node.
std::optional<CoreDistance> core_distance_named(std::string_view word);

}  // namespace fabrisim
