#pragma once

#include <string>
#include <vector>

#include "models/topology/ids.hpp"

namespace fabrisim {

/// Logs span years, which a Time does not, so these are plain seconds.
struct LoggedJob {
  /// When it started or, if the log does not say, was submitted.
  std::int64_t due_s = 0;
  std::int64_t length_s = 0;
  /// In nodes, or in what `JobLog::capacity` counts.
  std::int64_t size = 0;
  /// As a Slurm host list; empty if the log has none.
  std::string hosts{};
};

/// The jobs that a centre ran, in the order in which they were due.
struct JobLog {
  std::string path;
  std::vector<LoggedJob> jobs;
  /// Of the logged machine; 0 if that is not known.
  std::int64_t capacity = 0;
  bool counts_processors = false;
};

/// The Standard Workload Format, or the output of `sacct -P` with its header. Jobs that never ran are left out.
JobLog read_job_log(const std::string& path);

/// A queue that never empties, for a machine of so many nodes. Sizes are powers of two up to a quarter of it, each with
/// the same share of the node-hours, and lengths are exponential.
JobLog usual_job_log(std::uint32_t nodes, std::uint64_t seed);

}  // namespace fabrisim
