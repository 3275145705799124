#pragma once

#include <map>
#include <memory>
#include <set>

#include "models/transport/offload.hpp"
#include "protocols/collectives/node_map.hpp"
#include "protocols/mpi/messenger.hpp"

namespace fabrisim {

/// Runs collectives' schedules through the point-to-point protocols. A rank may have several running at once.
class CollectiveRunner : public Pinned {
 public:
  CollectiveRunner(const JobContext& job, Messenger& messenger)
      : job_(job),
        selection_(job.library.collectives),
        messenger_(messenger),
        offload_(job.context),
        started_in_world_(job.cores.by_rank<std::uint32_t>()) {}

  /// The communicator must outlive the run. `done` is called as a task of the rank's core.
  void start(const Communicator& communicator, CommunicatorId id, CollectiveCall call, Callback done);

  /// The `done` of the collective that a transfer belongs to, given the transfer's own.
  [[nodiscard]] Callback completion_of(Callback transfer) const {
    const Running& run = running_[static_cast<Slot>(transfer.token())];
    return run.is_fork ? completion_of(run.done) : run.done;
  }

  /// Of the transfers of the collectives that are running, by a few of them.
  [[nodiscard]] double share_done() const;

  /// Those that some call ran by another algorithm than the forced one.
  [[nodiscard]] const std::set<Collective>& not_as_forced() const { return not_as_forced_; }
  [[nodiscard]] const Offload& offload() const { return offload_; }

 private:
  struct Running {
    const Communicator& communicator;
    CollectiveCall call;
    Callback done;
    RankId rank;
    std::uint32_t context_id;
    std::int32_t tag;
    Schedule schedule{};
    std::uint32_t outstanding = 0;
    std::uint32_t completed : 31 = 0;
    bool is_fork : 1 = false;
    /// For what has been received since the last wait.
    Time work{};
  };
  struct Geography {
    NodeMap nodes;
    std::optional<Offload::Group> in_switches{};
  };

  Geography& geography_of(const Communicator& communicator, CommunicatorId id);
  [[nodiscard]] Time reduction_time(const Running& run, const Transfer& received) const;
  void post(Slot slot, const Step& step);
  void fork(Slot slot, std::uint8_t lane);
  void post_to_switches(Slot slot, const Step& step);
  void join_in_switches(Slot slot);
  void after_switches(Slot slot);
  void advance(Slot slot);
  void on_transfer(Slot slot);

  const JobContext& job_;
  const CollectiveSelection& selection_;
  Messenger& messenger_;
  Offload offload_;
  std::set<Collective> not_as_forced_;
  std::map<CommunicatorId, Geography> geographies_;
  Pool<Running> running_;  // a schedule refers to its call, so that may not move
  PartitionArray<std::uint32_t> started_in_world_;
  HashMap<std::uint32_t> started_elsewhere_;  // by rank and communicator
};

}  // namespace fabrisim
