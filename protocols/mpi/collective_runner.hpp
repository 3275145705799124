#pragma once

#include <map>
#include <set>

#include "protocols/collectives/node_map.hpp"
#include "protocols/mpi/collective_costs.hpp"
#include "protocols/mpi/collective_loops.hpp"
#include "protocols/mpi/point_to_point.hpp"

namespace fabrisim {

/// Runs MPI's collectives. For each call it gets a Schedule from the profile's rules, and posts the schedule's steps as
/// point-to-point messages and tasks, as MPICH does for its non-blocking collectives. So a rank may have several
/// running at once, and they meet the same protocols and contention as the program's own messages.
///
/// Limits: received data is reduced once all that the rank is waiting for has arrived, and not while it arrives.
class CollectiveRunner : public Pinned {
 public:
  CollectiveRunner(const JobContext& job, PointToPoint& point_to_point)
      : job_(job),
        selection_(job.library.collectives),
        point_to_point_(point_to_point),
        costs_(job),
        started_in_world_(job.cores.by_rank<std::uint32_t>()) {
    job.nodes.add_switch_client();
  }

  /// The communicator must outlive the run. `done` is called as a task of the rank's core.
  void start(const Communicator& communicator, CommunicatorId id, CollectiveCall&& call, Callback done);

  /// The `done` of the collective that a send or a receive belongs to, given its own.
  [[nodiscard]] Callback completion_of(Callback message) const {
    const Running& run = running_[static_cast<Slot>(message.token())];
    return run.is_fork ? completion_of(run.done) : run.done;
  }

  /// The share of the running collectives' messages that have completed, estimated from a few of them.
  [[nodiscard]] double share_done() const;

  /// Whether some call of this kind ran by another algorithm than the forced one.
  [[nodiscard]] bool passed_over_forced(Collective kind) const { return passed_over_forced_.contains(kind); }

 private:
  /// One rank's call, or a Fork of it.
  struct Running {
    const Communicator& communicator;
    CollectiveCall call;
    Callback done;
    RankId rank;
    std::uint32_t context_id;
    std::int32_t tag;
    Schedule schedule{};
    /// Messages, copies and forks that have been posted, and have not completed.
    std::uint32_t outstanding = 0;
    std::uint32_t completed : 29 = 0;
    /// It waits at a jump in its loop.
    bool is_held : 1 = false;
    bool is_fork : 1 = false;
    bool is_staged : 1 = false;
    /// The core's time to unpack and reduce what is being received, and the bytes that it takes from memory. They are
    /// spent when the wait ends.
    Time work{};
    Bytes from_memory{};
    /// Null unless its steps have loops that may be skipped.
    std::unique_ptr<Repeats::Cursor> cursor{};
  };
  /// Where a communicator's members are.
  struct Locality {
    NodeMap nodes;
    std::optional<Offload::Group> switch_tree{};
  };

  Locality& locality_of(const Communicator& communicator, CommunicatorId id);
  void post(Slot slot, const Step& step);
  void fork(Slot slot, std::uint8_t lane);
  void post_to_switches(Slot slot, const Step& step);
  void join_in_switches(Slot slot);
  void after_switches(Slot slot);
  /// Before a step: leaves out any that are to be skipped. Returns false if the rank has to wait for that.
  bool may_go_on(Slot slot);
  void after_jump(Slot slot);
  void advance(Slot slot);
  void on_completion(Slot slot);
  void prefetch_running(Slot slot) const;

  const JobContext& job_;
  const CollectiveSelection& selection_;
  PointToPoint& point_to_point_;
  CollectiveCosts costs_;
  std::set<Collective> passed_over_forced_;
  std::map<CommunicatorId, Locality> localities_;
  CollectiveLoops loops_;
  Pool<Running> running_;  // a schedule refers to its call, so that may not move
  // How many collectives each rank has started on a communicator, which gives their tags.
  PartitionArray<std::uint32_t> started_in_world_;
  HashMap<std::uint32_t> started_elsewhere_;  // by rank and communicator
};

}  // namespace fabrisim
