#pragma once

#include <memory>
#include <optional>

#include "mpi_replay/replay/deadlock.hpp"
#include "mpi_replay/replay/interpreter.hpp"
#include "mpi_replay/replay/traffic_observer.hpp"
#include "protocols/message_counter.hpp"
#include "protocols/mpi/library.hpp"

namespace fabrisim {

/// What a job has going on. Only the sum over all partitions means anything.
struct Activity {
  std::int64_t ranks_left = 0;
  std::int64_t in_flight = 0;
  std::int64_t cores_at_work = 0;

  [[nodiscard]] bool is_stuck() const { return ranks_left > 0 && in_flight == 0 && cores_at_work == 0; }
  void merge(const Activity& other) {
    *this = {ranks_left + other.ranks_left, in_flight + other.in_flight, cores_at_work + other.cores_at_work};
  }
};

/// What a job's ranks came to, in one partition or merged over all.
struct JobOutcome {
  std::uint32_t job_size = 0;
  /// One partition's ranks, in the order of `times` and `loads`. A merged outcome has none, and those are by rank.
  std::vector<RankId> ranks;
  std::vector<RankTimes> times;
  std::vector<RankLoad> loads;
  MessageCount p2p;
  MessageStatistics messages;
  std::vector<Unfinished> unreceived;
  std::vector<CallTime> calls;
  Finish last;
  bool used_switches = false;
  /// By Collective: some call ran by another algorithm than the forced one.
  std::array<bool, collective_names.size()> not_as_forced{};
  /// The library's, sorted.
  std::vector<std::string> approximations;

  void merge(const JobOutcome& partition);
  void fields(auto& pass) {
    pass(job_size, ranks, times, loads, p2p, messages, unreceived, calls, last, used_switches, not_as_forced,
         approximations);
  }
};

/// One job in one partition of a run. It stacks the ranks (Interpreter) on their library (CommunicationLibrary), and
/// that on their hardware (Nodes). This is the one place that chooses the library.
class RunningJob : public Pinned {
 public:
  struct Plan {
    const Library& library;
    const Placement& placement;
    const Workload& workload;
    Interpreter::Variation variation;
    Interpreter::AtEnd at_end;
    /// Of the main job: so many of its first ranks keep their calls' spans.
    std::uint32_t traced_ranks = 0;
    bool skips_repeats = false;
    bool profiles_calls = false;

    [[nodiscard]] bool is_main_job() const { return at_end != Interpreter::AtEnd::repeat; }
  };

  RunningJob(Context& context, Transport& transport, Storage* storage, const Plan& plan);

  [[nodiscard]] Activity activity() const;
  [[nodiscard]] double share_done() const { return interpreter_.share_done(); }
  [[nodiscard]] std::int64_t messages_sent() const;
  std::uint32_t take_longest_queue() { return library_->take_longest_queue(); }
  [[nodiscard]] HandshakeRaces::Count races() const { return nodes_.cores().races(); }
  [[nodiscard]] bool has_worked_between_arrivals() const { return nodes_.cores().has_worked_between_arrivals(); }
  [[nodiscard]] const Finish& last() const { return interpreter_.last(); }
  [[nodiscard]] JobOutcome outcome() const;
  /// Null unless its loops may be skipped.
  [[nodiscard]] Repeats* repeats() const { return repeats_.get(); }
  /// For a run of one partition.
  Deadlock deadlock() { return diagnose_deadlock(workload_, interpreter_.blocked_ranks(), *library_); }

 private:
  const WorkloadInfo& workload_;
  Nodes nodes_;
  MessageCounter counter_;
  std::unique_ptr<Repeats> repeats_;
  std::unique_ptr<CommunicationLibrary> library_;
  std::unique_ptr<CallProfile> profile_;
  Interpreter interpreter_;
  std::unique_ptr<TrafficObserver> traffic_;
};

}  // namespace fabrisim
