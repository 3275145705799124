#pragma once

#include <map>

#include "mpi_replay/trace/rank_log.hpp"

namespace fabrisim {

/// One rank's calls on one window, as operations. Targets and groups are world ranks.
class Window {
 public:
  /// All members must give the same `number`, and no other window of theirs may have it.
  Window(RankLog& log, CommunicatorId communicator, std::uint32_t number)
      : log_(&log), communicator_(communicator), number_(number % (1U << 24U)) {}

  [[nodiscard]] RankId target(std::int64_t position) const { return log_->peer_rank(communicator_, position); }

  /// The collective in which a window is made, or else fenced or freed.
  static Operation meeting(const RankLog& log, CommunicatorId communicator, bool creates);
  /// The members exchange addresses and keys.
  void create();
  /// Also how a window is freed.
  void fence();
  /// A transfer returns at once, and any other call waits.
  void call(RmaCall call, RankId target, Bytes bytes = {});
  void lock(RankId target, bool exclusive);
  /// Another thread's calls came within the epoch, and might wait for a rank that wants the lock. So the lock is taken
  /// only now, as MPI allows.
  void take_lock_late(RankId target);
  void unlock(RankId target);

  void post(std::vector<RankId> origins);
  void start(std::vector<RankId> targets);
  /// Likewise, the epoch's start waits for no post. `await_posts` does.
  void start_without_waiting();
  void await_posts();
  void complete();
  void wait();

 private:
  enum class Notice : std::uint8_t { posted, completed };
  [[nodiscard]] Operation notice(OpKind kind, RankId peer, Notice about) const;
  void notify(OpKind kind, const std::vector<RankId>& peers, Notice about);
  [[nodiscard]] Operation access(RmaCall call, RankId target, Bytes bytes = {}) const;

  RankLog* log_;
  CommunicatorId communicator_;
  std::uint32_t number_;
  std::vector<RankId> origins_;
  std::vector<RankId> targets_;
  /// Where the receives of the targets' posts begin.
  Mark first_post_ = 0;
  std::vector<RequestId> awaited_posts_;
  std::map<RankId, std::pair<Mark, RmaCall>> locks_;
};

}  // namespace fabrisim
