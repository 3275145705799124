#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "models/critical_path.hpp"
#include "mpi_replay/trace/operation.hpp"
#include "protocols/message_statistics.hpp"

/// What becomes of a job's ranks in a replay.
namespace fabrisim {

/// A rank's stay in one MPI function.
struct Span {
  Time start;
  Time end;
  CallId call = 0;
};

/// The most spans that a run keeps, shared equally among its traced ranks.
inline constexpr std::size_t span_limit = 4'000'000;

/// Where one rank's time went.
struct RankTimes {
  Time compute;
  /// In calls that keep their recorded time.
  Time recorded;
  Time end;
  /// The times of its `mark` operations.
  std::vector<Time> marks;
  /// Times that it has been through its whole program.
  std::int64_t passes = 0;

  /// Empty unless a SpanObserver traced the rank.
  std::vector<Span> spans;

  [[nodiscard]] Time in_mpi() const { return end - compute - recorded; }
  void fields(auto& pass) { pass(compute, recorded, end, marks, passes, spans); }
};

/// The rank that ended last, or the lowest of several, and the critical path that led there.
struct Finish {
  RankId rank = ~RankId{0};
  Path path;

  void keep_later(RankId other, const Path& its_path) {
    if (std::pair(its_path.end(), rank) > std::pair(path.end(), other)) *this = {other, its_path};
  }
  void fields(auto& pass) { pass(rank, path); }
};

/// How hard the library worked for one rank.
struct RankLoad {
  QueuePeaks queues;
  /// Time that its core spent on the library's work.
  Time busy;
};

/// The simulated program can go no further.
class Deadlock : public std::runtime_error {
 public:
  Deadlock(const std::string& report, Bytes largest_waiting)
      : std::runtime_error(report), largest_waiting_(largest_waiting) {}

  /// The largest send that waits only because it is over the eager limit; 0 if there is none.
  [[nodiscard]] Bytes largest_waiting() const { return largest_waiting_; }

 private:
  Bytes largest_waiting_;
};

}  // namespace fabrisim
