#pragma once

#include "mpi_replay/replay/open_requests.hpp"
#include "mpi_replay/trace/workload.hpp"
#include "protocols/mpi/collective_runner.hpp"
#include "protocols/mpi/one_sided.hpp"

namespace fabrisim {

/// A stay in one MPI function.
struct Span {
  Time start;
  Time end;
  CallId call = 0;
};

/// The spans kept in a run, shared equally among its traced ranks.
inline constexpr std::size_t span_limit = 4'000'000;

struct RankTimes {
  Time compute;
  /// In calls that keep their recorded time.
  Time recorded;
  Time end;
  /// The times of its `mark` operations.
  std::vector<Time> marks;
  /// Times that it has been through its whole program.
  std::int64_t passes = 0;

  /// If it is traced: up to its share of `span_limit`.
  std::vector<Span> spans;

  [[nodiscard]] Time in_mpi() const { return end - compute - recorded; }
  void fields(auto& pass) { pass(compute, recorded, end, marks, passes, spans); }
};

/// The rank that ended last, or the lowest of several, and the path that led there.
struct Finish {
  RankId rank = ~RankId{0};
  Path path;

  void keep_later(RankId other, const Path& its_path) {
    if (std::pair(its_path.end(), rank) > std::pair(path.end(), other)) *this = {other, its_path};
  }
  void fields(auto& pass) { pass(rank, path); }
};

/// A rank that can go no further.
struct Stuck {
  RankId rank;
  Operation operation;
  /// What the thing that it waits for calls when it completes.
  Callback awaited;
};

/// Plays every rank's operations against the MPI layer.
class Interpreter : public Pinned {
 public:
  struct Parts {
    const Workload& workload;
    const Context& context;
    Cores& cores;
    Messenger& messenger;
    CollectiveRunner& collectives;
    OneSided& one_sided;
  };
  /// Changes to the workload.
  struct Variation {
    double compute_scale = 1;
    bool buffers_on_gpu = false;
    /// Each stretch of computing is longer or shorter by up to this share, at random.
    double jitter = 0;
    std::uint64_t seed = 1;
    std::uint32_t traced_ranks = 0;
  };

  enum class AtEnd : std::uint8_t {
    rest,
    /// The main job of a shared machine.
    stop_the_engine,
    /// A neighbour: each rank starts over by itself.
    repeat,
  };

  /// Schedules every rank's start.
  Interpreter(Parts parts, Variation variation, AtEnd at_end);

  [[nodiscard]] std::int64_t ranks_left() const { return ranks_left_; }
  [[nodiscard]] const Finish& last() const { return last_; }
  /// An estimate, from a sample of ranks.
  [[nodiscard]] double share_done() const;
  [[nodiscard]] const PartitionArray<RankTimes>& times() const { return times_; }
  [[nodiscard]] MessageCount p2p() const { return p2p_; }
  /// Once the engine has run dry.
  [[nodiscard]] std::vector<Stuck> stuck();

 private:
  enum class State : std::uint8_t { running, computing, waiting, ended };
  struct Rank {
    Operation operation;
    State state = State::running;
    OpenRequests::OfRank requests;
  };

  void resume(RankId rank);
  void end_pass(RankId rank);
  /// Returns whether there is any.
  bool compute_before(RankId rank, const Operation& operation);
  void trace(RankId rank, std::optional<CallId> call);
  /// Returns whether the rank has to wait.
  bool execute(RankId rank, const Operation& operation);
  void start_collective(const Operation& operation, Callback done);
  Callback completion_of(RankId rank, RequestId request);
  void on_complete(std::uint64_t rank_and_request);

  Parts parts_;
  Variation variation_;
  AtEnd at_end_;
  std::unique_ptr<OperationStream> stream_;
  PartitionArray<Rank> ranks_;
  PartitionArray<RankTimes> times_;
  OpenRequests incomplete_;
  MessageCount p2p_;
  Finish last_;
  std::int64_t ranks_left_ = 0;
  std::vector<RankId> sample_;
};

}  // namespace fabrisim
