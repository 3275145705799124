#pragma once

#include "mpi_replay/trace/prepared_trace.hpp"

namespace fabrisim {

/// A part of a traced run: `start-up`, a main loop such as `loop-1`, or what follows one, such as `after-loop-1`.
struct Phase {
  std::string name;
  /// As recorded, on a typical rank.
  Time start;
  Time length;
  /// 1 outside the loops.
  std::int64_t iterations = 1;
};

/// In order. There are none without a main loop, or if the workload is no sequence of recorded calls.
std::vector<Phase> phases_of(const Workload& trace);

/// Whether a region has the form of a phase's name, or is a span of recorded time, such as `2s..3s` or `2s..`.
bool is_phase_or_span(const std::string& region);

/// Some of a rank's operations.
struct OperationRange {
  std::int64_t first = 0;
  std::int64_t end = 0;
  /// The most that the rank computes before the first. What came before a loop is not part of it.
  Time lead = time_limit;
};

/// By rank, the operations of such a region.
std::vector<OperationRange> ranges_of(const PreparedTrace& trace, const std::string& region);

}  // namespace fabrisim
