#pragma once

#include "protocols/calls.hpp"
#include "protocols/mpi/channel.hpp"
#include "protocols/mpi/gpu_path.hpp"

namespace fabrisim {

/// MPI's one-sided calls and passive-target locks (the MPI standard's chapter on remote memory access), for every rank
/// of a job. The target's NIC serves a call; or its core does, as an active message, and then has to be making
/// progress. Each call that moves data is answered, so that its origin knows when it is complete. Locks are granted in
/// the order of arrival.
///
/// Limits: a flush covers all of a rank's windows. Data is not striped, and its DMA loads only the origin's node.
class OneSided : public Pinned {
 public:
  explicit OneSided(const JobContext& job);

  /// `done` is called as a task of the origin's core; for a transfer, once its buffer is free.
  void start(const Access& access, Callback done);

 private:
  struct Header {
    Access access;
    Time started;
    /// The call that the answer completes, if one waits for it.
    Slot call;
    bool is_answer;
  };
  struct Call {
    Header header;
    Callback done;
    /// For the end of its transfer.
    Callback transferred{};
  };
  /// How many calls are not complete at their target, and how many still need their buffer.
  struct Open {
    std::int64_t remote = 0;
    std::int64_t local = 0;
  };
  struct Lock {
    std::int64_t holders = 0;
    bool exclusive = false;
    std::vector<Header> waiting;
  };

  [[nodiscard]] static bool brings_data_back(const Access& access) {
    return access.call == RmaCall::get || access.call == RmaCall::atomic;
  }
  void count_open(const Access& access, Open change);
  [[nodiscard]] GpuPath path_of(const Access& access) const;
  [[nodiscard]] bool needs_dma(const Access& access) const;
  void issue(Slot slot);
  void on_buffer_free(Slot slot);
  void on_arrival(const Header& header, std::uint32_t switches);
  /// The target's side of a call in `at_target_`.
  void serve(Slot slot);
  void answer(Header header);
  void grant_waiting(std::uint64_t key);
  void end_flush_if_done(RankId origin);

  const JobContext& job_;
  Channel channel_;
  Pool<Call> calls_;
  Pool<Header> at_target_;
  HashMap<Open> open_;      // by origin and target, and by origin and `all_targets`
  HashMap<Call> flushing_;  // by origin
  HashMap<Lock> locks_;     // by target and window
};

}  // namespace fabrisim
