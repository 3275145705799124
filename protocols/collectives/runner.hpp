#pragma once

#include <memory>

#include "protocols/collectives/call.hpp"
#include "protocols/p2p/messenger.hpp"

namespace fabrisim {

/// Runs collectives' schedules through the point-to-point protocols. A rank may have several running at once.
class CollectiveRunner : public Pinned {
 public:
  CollectiveRunner(const CollectiveSelection& selection, Messenger& messenger, Cores& cores)
      : selection_(selection), messenger_(messenger), cores_(cores) {}

  /// The communicator must outlive the run. `done` is called as a task of the rank's core.
  void start(const Communicator& communicator, CommunicatorId id, CollectiveCall call, Callback done);

  /// The `done` of the collective that a transfer belongs to, given the transfer's own.
  [[nodiscard]] Callback completion_of(Callback transfer) const {
    return running_[static_cast<Slot>(transfer.token())]->done;
  }

 private:
  struct Running {
    const Communicator& communicator;
    CollectiveCall call;
    Callback done;
    RankId rank;
    std::uint32_t context;
    std::int32_t tag;
    Schedule schedule{};
    std::uint32_t outstanding = 0;
  };

  void advance(Slot slot);
  void on_transfer(Slot slot);

  const CollectiveSelection& selection_;
  Messenger& messenger_;
  Cores& cores_;
  Pool<std::unique_ptr<Running>> running_;  // a schedule refers to its call, so that may not move
  HashMap<std::uint32_t> started_;          // by rank and communicator
};

}  // namespace fabrisim
