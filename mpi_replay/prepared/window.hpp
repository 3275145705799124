#pragma once

#include "mpi_replay/prepared/rank_log.hpp"

namespace fabrisim {

/// One rank's calls on one window, as operations. Targets and groups are world ranks.
class Window {
 public:
  /// All members must give the same `number`, and no other window of theirs may have it.
  Window(RankLog& log, CommunicatorId communicator, std::uint32_t number)
      : log_(&log), communicator_(communicator), number_(number % (1U << 24U)) {}

  [[nodiscard]] RankId target(std::int64_t position) const { return log_->peer_rank(communicator_, position); }

  /// The members exchange addresses and keys.
  void create();
  /// Also how a window is freed.
  void fence();
  /// A transfer returns at once, and any other call waits.
  void call(RmaCall call, RankId target, Bytes bytes = {});
  void unlock(RankId target);

  void post(std::vector<RankId> origins);
  void start(std::vector<RankId> targets);
  void complete();
  void wait();

 private:
  enum class Notice : std::uint8_t { posted, completed };
  void notify(OpKind kind, const std::vector<RankId>& peers, Notice notice);
  void run_collective(Collective kind, Bytes bytes);

  RankLog* log_;
  CommunicatorId communicator_;
  std::uint32_t number_;
  std::vector<RankId> origins_;
  std::vector<RankId> targets_;
};

}  // namespace fabrisim
