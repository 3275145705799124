#pragma once

#include "mpi_replay/workload.hpp"
#include "protocols/collectives/runner.hpp"
#include "protocols/rma/one_sided.hpp"

namespace fabrisim {

struct RankTimes {
  Time compute;
  /// In calls that keep their recorded time.
  Time recorded;
  Time end;
  /// The times of its `mark` operations.
  std::vector<Time> marks;
  /// Times that it has been through its whole program.
  std::int64_t passes = 0;

  [[nodiscard]] Time in_mpi() const { return end - compute - recorded; }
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
    const Machine& machine;
    Engine& engine;
    Cores& cores;
    Messenger& messenger;
    CollectiveRunner& collectives;
    OneSided& one_sided;
  };
  /// Changes to the workload.
  struct Variation {
    double compute_scale = 1;
    bool buffers_on_gpu = false;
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

  [[nodiscard]] std::uint32_t ranks_ended() const { return ranks_ended_; }
  [[nodiscard]] const std::vector<RankTimes>& times() const { return times_; }
  [[nodiscard]] MessageCount p2p() const { return p2p_; }
  /// Once the engine has run dry.
  [[nodiscard]] std::vector<Stuck> stuck();

 private:
  enum class State : std::uint8_t { running, computing, waiting, ended };
  struct Rank {
    Operation operation;
    State state = State::running;
  };

  void resume(RankId rank);
  void end_pass(RankId rank);
  Time time_before(RankId rank, const Operation& operation);
  /// Returns whether the rank has to wait.
  bool execute(RankId rank, const Operation& operation);
  void start_collective(const Operation& operation, Callback done);
  Callback completion_of(RankId rank, RequestId request);
  void on_complete(std::uint64_t rank_and_request);

  Parts parts_;
  Variation variation_;
  AtEnd at_end_;
  Time latest_end_;
  std::unique_ptr<OperationStream> stream_;
  std::vector<Rank> ranks_;
  std::vector<RankTimes> times_;
  HashMap<bool> incomplete_;  // by rank and request
  MessageCount p2p_;
  std::uint32_t ranks_ended_ = 0;
};

}  // namespace fabrisim
