#pragma once

#include "protocols/mpi/access.hpp"
#include "protocols/mpi/channel.hpp"

namespace fabrisim {

/// One-sided calls of every rank. A target's NIC serves them, or as active messages its core, which then has to be
/// making progress. Each is answered, so that its origin knows when it is complete. A flush covers all windows.
class OneSided : public Pinned {
 public:
  explicit OneSided(const JobContext& job);

  /// `done` is called as a task of the origin's core; for a transfer, once its buffer is free.
  void start(const Access& access, Callback done);
  [[nodiscard]] std::int64_t messages_in_flight() const { return channel_.messages_in_flight(); }

 private:
  struct Header {
    Access access;
    Time started;
    Slot call;
    bool is_answer;
  };
  struct Call {
    Header header;
    Callback done;
  };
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
  void count(const Access& access, Open change);
  void issue(Slot slot);
  void on_buffer_free(Slot slot);
  void on_arrival(const Header& header, std::uint32_t switches);
  void serve_later(Slot slot) { serve(at_target_.take(slot)); }
  void serve(const Header& header);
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
