#pragma once

#include <optional>

#include "mpi_replay/trace/mpi_function.hpp"
#include "mpi_replay/trace/poll_run.hpp"
#include "mpi_replay/trace/trace_builder.hpp"

namespace fabrisim {

/// The index of an operation in its rank's log. A reader keeps it to revise the operation when a later record explains
/// it, as a wait's status tells the sender of an earlier wildcard receive.
using LogIndex = std::int64_t;

/// What a trace reader writes one rank's operations to. Peers and roots are given as in MPI, as ranks within the
/// communicator. Bad input throws an InputError without a file name or line, which the reader adds.
class RankLog {
 public:
  /// `buffer_size` operations are held in memory. A reader that has many logs open at once should make it small.
  RankLog(TraceBuilder& builder, RankId rank, std::size_t buffer_size = 4096)
      : builder_(builder), rank_(rank), buffer_size_(buffer_size) {}

  [[nodiscard]] RankId rank() const { return rank_; }

  /// Adds to the compute time that goes before the next operation.
  void compute(Time time) { compute_ = within_limit(compute_ + time); }
  void forget_compute() { compute_ = {}; }
  /// Notes how long a call took when it was recorded.
  void note_duration(FunctionKind kind, Time duration);
  /// Starts the next MPI call: counts it, and attributes the operations that follow to it.
  void begin_call(CallId call, SiteId site = 0);
  /// The current call is a poll that found nothing, `gap` after the last call.
  void fail_poll(Time gap);
  /// The current call stands for `polls` failed polls, spread through the `gap` since the last call.
  void fail_polls(Time gap, std::uint32_t polls);
  [[nodiscard]] bool follows_failed_poll() const { return follows_failed_poll_; }
  RequestId new_request();

  // These make an operation, and `add` appends it.
  [[nodiscard]] Operation send(CommunicatorId id, std::int64_t to, std::int64_t tag, Bytes bytes, SendMode mode) const;
  /// A negative source or tag is a wildcard.
  [[nodiscard]] Operation receive(CommunicatorId id, std::int64_t from, std::int64_t tag) const;
  /// On an inter-communicator, a negative root means that the root is somewhere in the rank's own group.
  [[nodiscard]] Operation collective(Collective kind, CommunicatorId id, Bytes bytes, std::int64_t root = 0) const;
  /// The world rank of a peer.
  [[nodiscard]] RankId peer_rank(CommunicatorId id, std::int64_t peer) const {
    return builder_.communicator(id).member(peer_position(id, peer));
  }
  /// The allreduce by which MPICH finds a free context id for a new communicator.
  [[nodiscard]] Operation context_agreement(CommunicatorId parent) const;
  /// Gives a collective a block for each peer; an alltoallv has two lists.
  void list_sizes(Operation& operation, std::span<const Bytes> sizes, std::span<const Bytes> receive_sizes = {});
  /// Leaves a collective's sizes to be put together from every member's `bytes` and `received`.
  static void pool_sizes(Operation& operation, Bytes received = {});

  [[nodiscard]] LogIndex next_index() const { return flushed_ + std::ssize(buffer_); }
  LogIndex add(Operation operation, RequestId request = blocking);
  LogIndex wait(RequestId request) { return add({.kind = OpKind::wait}, request); }
  /// Appends the current call as a delay of its recorded duration.
  LogIndex keep_recorded(Time duration, Ambiguity ambiguity = Ambiguity::none);
  /// For a call that cannot be replayed: lists it as incomplete, and keeps its recorded time.
  void lose(std::string_view reason, Time duration);
  /// Runs a receive and a send at the same time, as MPI_Sendrecv does.
  void exchange(const std::optional<Operation>& send, const std::optional<Operation>& receive);
  /// The allgather by which the members of a split learn each other's colours.
  [[nodiscard]] Operation colour_exchange(CommunicatorId parent) const;
  /// The traffic by which MPICH makes a communicator: the colours of a split, then a free context.
  void agree_on_communicator(CommunicatorId parent, bool is_split);

  /// Overwrites an earlier operation, but keeps its compute time and the call that it is attributed to.
  void replace(LogIndex log_index, Operation operation, RequestId request);
  void drop(LogIndex log_index) { replace(log_index, {}, blocking); }

  /// Call it after the rank's last record.
  void close();

 private:
  [[nodiscard]] std::uint32_t peer_position(CommunicatorId id, std::int64_t peer) const;
  void flush();

  TraceBuilder& builder_;
  RankId rank_;
  std::size_t buffer_size_;
  std::vector<Operation> buffer_;
  std::vector<Time> times_;
  std::int64_t flushed_ = 0;
  Time compute_;
  Time all_compute_;
  std::optional<Time> in_mpi_;
  Time in_earlier_calls_;
  CallId call_ = 0;
  SiteId site_ = 0;
  bool call_has_operation_ = false;
  RequestId requests_ = 0;
  /// The failed polls that the last operation stands for, while more may still join them.
  std::optional<PollRun> poll_run_;
  bool poll_failed_ = false;
  bool follows_failed_poll_ = false;
};

/// `count` elements of `element` bytes each. Throws InputError if that is negative or past `size_limit`.
Bytes message_size(std::int64_t count, Bytes element);

}  // namespace fabrisim
