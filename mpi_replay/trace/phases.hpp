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

/// An instant in a rank's program, which may lie within the computing before a call.
struct Edge {
  /// The first operation that is called after it.
  std::int64_t index = 0;
  /// How much of that operation's computing comes after it.
  Time lead{};

  [[nodiscard]] bool is_before(const Edge& other) const {
    return index == other.index ? lead > other.lead : index < other.index;
  }
};

/// A part of a rank's program.
struct OperationRange {
  Edge first;
  Edge end;
};

/// By rank, the operations of such a region.
std::vector<OperationRange> ranges_of(const PreparedTrace& trace, const std::string& region);

}  // namespace fabrisim
