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

/// A rank's stay in one operation of its library.
struct Span {
  Time start{};
  Time end{};
  /// The latest call on the critical path to its end: its own, or that of a rank which it waited for.
  Time after{};
  RankId after_rank = 0;
  /// As in Operation. A wait has these of the operation that it waits for.
  RankId peer = 0;
  Bytes bytes{};
  CommunicatorId communicator = world_communicator;
  CallId call = 0;
  SiteId site = 0;
  OpKind kind = OpKind::nothing;
  /// The same in the span that starts a message and in the one that has received it; else 0.
  std::uint64_t message = 0;
};

/// Why a rank could not go on: a partner had not yet come to its own call.
enum class WaitKind : std::uint8_t { none, late_sender, late_receiver, at_collective, late_target };
inline constexpr auto wait_names =
    std::to_array<std::string_view>({"", "late sender", "late receiver", "wait at a collective", "late target"});

/// Time in the calls of one function from one site, summed over the ranks. With `WaitKind::none` it is all of that
/// time. Otherwise it is the part of it that was such a wait, and that one rank caused.
struct CallTime {
  CallId call = 0;
  SiteId site = 0;
  WaitKind kind = WaitKind::none;
  RankId culprit = 0;
  /// In picoseconds. Over many ranks it may pass what a Time holds.
  __extension__ __int128 time_ps = 0;
  /// Only with `WaitKind::none`: the calls, and the bytes that they sent or gave to a collective.
  std::int64_t calls = 0;
  Bytes bytes{};

  [[nodiscard]] double time_s() const { return static_cast<double>(time_ps) / 1e12; }
  [[nodiscard]] std::uint64_t key() const {
    return std::uint64_t{call} << 48U | std::uint64_t{site} << 32U | static_cast<std::uint64_t>(kind) << 24U | culprit;
  }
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

  /// Empty unless the rank is traced.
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
