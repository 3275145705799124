#pragma once

#include "mpi_replay/replay/deadlock.hpp"
#include "mpi_replay/replay/interpreter.hpp"

namespace fabrisim {

struct RankLoad {
  QueuePeaks queues;
  /// Time that its core spent on the library's work.
  Time busy;
};

/// What a job has going on. Only the sum over all parts means anything.
struct Activity {
  std::int64_t ranks_left = 0;
  std::int64_t in_flight = 0;
  std::int64_t cores_at_work = 0;

  [[nodiscard]] bool is_stuck() const { return ranks_left > 0 && in_flight == 0 && cores_at_work == 0; }
  void merge(const Activity& other) {
    *this = {ranks_left + other.ranks_left, in_flight + other.in_flight, cores_at_work + other.cores_at_work};
  }
};

/// What a job's ranks came to, in one part or merged.
struct JobOutcome {
  std::uint32_t job_size = 0;
  /// One part's, by their place in `ranks`. A merged outcome has them by rank.
  std::vector<RankId> ranks;
  std::vector<RankTimes> times;
  std::vector<RankLoad> loads;
  MessageCount p2p;
  MessageStatistics messages;
  std::vector<Unfinished> unreceived;
  Finish last;
  bool used_switches = false;
  /// By Collective: some call ran by another algorithm than the forced one.
  std::array<bool, collective_names.size()> not_as_forced{};

  void merge(const JobOutcome& part);
  void fields(auto& pass) {
    pass(job_size, ranks, times, loads, p2p, messages, unreceived, last, used_switches, not_as_forced);
  }
};

/// One job's ranks and MPI library, in one part of a run.
class RunningJob : public Pinned {
 public:
  struct Plan {
    const Library& library;
    const Placement& placement;
    const Workload& workload;
    Interpreter::Variation variation;
    Interpreter::AtEnd at_end;
  };

  RunningJob(Context& context, Transport& transport, const Plan& plan);

  [[nodiscard]] Activity activity() const;
  [[nodiscard]] double share_done() const { return interpreter_.share_done(); }
  [[nodiscard]] JobOutcome outcome() const;
  /// For a run of one part.
  Deadlock deadlock() { return diagnose_deadlock(workload_, interpreter_.stuck(), messenger_, collectives_); }

 private:
  const WorkloadInfo& workload_;
  Cores cores_;
  MessageCounter counter_;
  JobContext parts_;
  Messenger messenger_;
  CollectiveRunner collectives_;
  OneSided one_sided_;
  Interpreter interpreter_;
};

}  // namespace fabrisim
