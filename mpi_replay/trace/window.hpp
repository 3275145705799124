#pragma once

#include <map>

#include "mpi_replay/trace/rank_log.hpp"

namespace fabrisim {

/// Translates one rank's calls on one MPI window into operations. Transfers, flushes and locks become one-sided
/// operations; creation and fences become collectives; and post, start, complete and wait become empty messages between
/// the origins and the targets. Targets and groups are world ranks.
class Window {
 public:
  /// All members must give the same `number`, and no other window of theirs may have it.
  Window(RankLog& log, CommunicatorId communicator, std::uint32_t number)
      : log_(&log), communicator_(communicator), number_(number % (1U << 24U)) {}

  [[nodiscard]] RankId target(std::int64_t position) const { return log_->peer_rank(communicator_, position); }

  /// The collective that a window's members run: an allgather if the call `creates` it, and otherwise a barrier.
  static Operation collective_for(const RankLog& log, CommunicatorId communicator, bool creates);
  /// MPI_Win_create and its relatives: the members exchange addresses and keys.
  void create();
  /// MPI_Win_fence, and also MPI_Win_free.
  void fence();
  /// A transfer such as a put returns at once. Any other call waits until it is complete.
  void call(RmaCall call, RankId target, Bytes bytes = {});
  void lock(RankId target, bool exclusive);
  /// Moves the lock from the start of the epoch to this point, as MPI allows. It is for an epoch within which another
  /// thread made calls: in replay those could wait for a rank that wants the lock, and deadlock.
  void take_lock_late(RankId target);
  void unlock(RankId target);

  /// With `start`, `complete` and `wait`: active-target synchronisation, as the MPI_Win_ calls of these names.
  void post(std::vector<RankId> origins);
  void start(std::vector<RankId> targets);
  /// For the same reason as `take_lock_late`: the earlier `start` no longer waits for the targets' posts, and
  /// `await_posts` does so instead.
  void start_without_waiting();
  void await_posts();
  void complete();
  void wait();

 private:
  enum class EpochMessage : std::uint8_t { posted, completed };
  [[nodiscard]] Operation epoch_message(OpKind kind, RankId peer, EpochMessage about) const;
  void notify(OpKind kind, const std::vector<RankId>& peers, EpochMessage about);
  [[nodiscard]] Operation access(RmaCall call, RankId target, Bytes bytes = {}) const;

  RankLog* log_;
  CommunicatorId communicator_;
  std::uint32_t number_;
  std::vector<RankId> origins_;
  std::vector<RankId> targets_;
  /// The first of the receives that `start` added, one for each target's post.
  LogIndex first_post_ = 0;
  std::vector<RequestId> awaited_posts_;
  std::map<RankId, std::pair<LogIndex, RmaCall>> locks_;
};

}  // namespace fabrisim
