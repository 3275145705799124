#pragma once

#include "models/node/nodes.hpp"
#include "mpi_replay/replay/call_profile.hpp"
#include "mpi_replay/replay/open_requests.hpp"
#include "mpi_replay/replay/outcome.hpp"
#include "mpi_replay/trace/workload.hpp"
#include "protocols/communication_library.hpp"
#include "protocols/repeats/repeats.hpp"

namespace fabrisim {

/// A rank that can go no further.
struct BlockedRank {
  RankId rank;
  Operation operation;
  /// The `done` that it gave the library for the call that it waits for.
  Callback awaited;
};

/// Replays the operations of a job's ranks. Each rank computes on its core, makes its next call to the
/// CommunicationLibrary, and goes on at once or when the call is done. It knows nothing of protocols, so a time in the
/// library is always simulated, and never taken from the trace. Concurrent work, such as kernels on several streams,
/// leaves the core free; a rank's compute is then the time in which any of it runs.
///
/// Limits: computing takes its recorded time, scaled, whatever the machine. A rank is one sequence of operations, in
/// which the readers have merged its threads. No data is moved, so the program cannot take another branch than it did.
class Interpreter : public Pinned {
 public:
  /// Changes that a scenario makes to the workload.
  struct Variation {
    double compute_scale = 1;
    bool buffers_on_gpu = false;
    /// Each stretch of computing is longer or shorter by up to this share, at random.
    double jitter = 0;
    std::uint64_t seed = 1;
    /// As in Scenario.
    std::span<const double> rank_compute_scales{};
  };

  /// What follows when the ranks have been through their operations.
  enum class AtEnd : std::uint8_t {
    /// Nothing: the job is alone, so the engine runs out of events.
    rest,
    /// The run ends, since this is the main job of a shared machine.
    stop_the_engine,
    /// Each rank starts over by itself, since the job only provides load.
    repeat,
  };

  /// Schedules every rank's start. `repeats` is null unless loops may be skipped, and `profile` unless calls are timed.
  Interpreter(const Context& context, const Workload& workload, Nodes& nodes, CommunicationLibrary& library,
              Variation variation, AtEnd at_end, Repeats* repeats = nullptr, CallProfile* profile = nullptr);

  [[nodiscard]] std::int64_t ranks_left() const { return ranks_left_; }
  [[nodiscard]] const Finish& last() const { return last_; }
  /// For the progress meter: an estimate from 0 to 1, from a sample of ranks.
  [[nodiscard]] double share_done() const;
  [[nodiscard]] const PartitionArray<RankTimes>& times() const { return times_; }
  /// The program's own sends, without those of collectives.
  [[nodiscard]] MessageCount p2p() const { return p2p_; }
  /// The ranks that have not ended. Ask once the engine has run out of events.
  [[nodiscard]] std::vector<BlockedRank> blocked_ranks();

 private:
  enum class State : std::uint8_t { running, computing, waiting, ended };
  struct Rank {
    Operation operation;
    State state = State::running;
    OpenRequests::OfRank requests;
  };

  /// A rank's way through the program's loops.
  struct Looping {
    Repeats::Cursor cursor;
    /// After each jump, the requests from `first` on are lowered, to follow those before it.
    struct Renumbering {
      RequestId first;
      RequestId by;
    };
    std::vector<Renumbering> renumberings;
  };

  /// How far a rank's concurrent work reaches. Its pieces start in the order of time, so this tells what each adds to
  /// their union.
  struct Busy {
    Time computing_until;
    /// With the time that is kept as recorded.
    Time until;
    /// How much of the computing the observers have been told of.
    Time announced_until;
  };

  /// Before an operation: leaves out any that are to be skipped. Returns false if the rank has to wait for that.
  bool may_go_on(RankId rank);
  /// To the scenario's buffers, and to the rank's jumps.
  void adapt(RankId rank, Operation& operation) const;
  /// Goes through operations until the rank has to compute or to wait. It runs as a task of the core.
  void resume(RankId rank);
  /// A program that was written, and not recorded, ends only once its requests are complete.
  bool waits_at_end(RankId rank);
  void end_pass(RankId rank);
  /// The time that the program takes before the operation's call, on its core.
  [[nodiscard]] Time compute_time(RankId rank, const Operation& operation) const;
  /// Starts that computing, and returns whether there is any.
  bool compute_before(RankId rank, const Operation& operation);
  /// Returns whether the rank has to wait.
  bool execute(RankId rank, const Operation& operation);
  void start_concurrent(RankId rank, const Operation& operation);
  void on_concurrent_end(std::uint64_t rank_and_request);
  void announce_computing(RankId rank, Busy& busy);
  void wait_for_any(RankId rank, Operation operation);
  /// Names the call for the critical path and the profile.
  void enter_call(RankId rank, const Operation& operation);
  void call_library(RankId rank, const Operation& operation);
  Callback completion_of(RankId rank, RequestId request);
  void on_complete(std::uint64_t rank_and_request);
  void prefetch_completion(std::uint64_t rank_and_request) const;

  const Context& context_;
  const WorkloadInfo& workload_;
  const Observers& observers_;
  Nodes& nodes_;
  Cores& cores_;
  const GpuStreams& gpu_streams_;
  CommunicationLibrary& library_;
  Variation variation_;
  AtEnd at_end_;
  std::unique_ptr<OperationStream> stream_;
  PartitionArray<Rank> ranks_;
  PartitionArray<RankTimes> times_;
  Repeats* repeats_;
  CallProfile* profile_;
  std::optional<PartitionArray<Looping>> looping_;
  OpenRequests incomplete_;
  /// Only for ranks that have concurrent work.
  HashMap<Busy> busy_;
  MessageCount p2p_;
  Finish last_;
  std::int64_t ranks_left_ = 0;
  std::vector<RankId> sample_;
};

}  // namespace fabrisim
