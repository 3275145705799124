#pragma once

#include "models/node/cores.hpp"
#include "mpi_replay/replay/outcome.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

/// Times a job's calls by function and site, as mpiP does, and finds the wait states among them and their causes, as
/// Scalasca does (Böhme et al., 2010). It also keeps the spans of the first ranks, for a timeline.
///
/// The critical path to a call's end names the latest call on it. If another rank made that after this call began, the
/// time between the two was waiting. The late rank is blamed as far as it computed longer than the waiting one. For the
/// rest it passes the blame to whoever had kept it waiting, so a slow rank is named also far from its neighbours.
/// A call that joins all ranks settles all blame.
class CallProfile {
 public:
  CallProfile(const Engine& engine, const Cores& cores, std::uint32_t traced_ranks)
      : engine_(engine), ranks_(cores.by_rank<Rank>()), spans_(traced_ranks) {}

  /// `computed` is all that the rank has computed so far. `joins_all` says that no rank leaves the call before all
  /// have come. Returns what the critical path should note.
  CallEntry enter(RankId rank, const Operation& operation, Time computed, bool joins_all);
  /// What the path should note as the rank starts to compute for so long. The library's work that waits for the core,
  /// such as an answer to a handshake, runs before the next `enter`, but is held up as that call is.
  [[nodiscard]] CallEntry entry_after(RankId rank, Time duration, Time computed) const;
  /// Does nothing unless the rank is in a call.
  void leave(RankId rank, const CallEntry& latest);

  [[nodiscard]] std::vector<CallTime> times() const;
  /// Empty for a rank that is not traced.
  [[nodiscard]] std::vector<Span> spans_of(RankId rank) const {
    return rank < spans_.size() ? spans_[rank] : std::vector<Span>();
  }

 private:
  struct Rank {
    /// Its kind is `nothing` outside a call.
    Span span;
    CallEntry entry;
    /// All its computing at its latest call, and at its latest wait.
    Time computed;
    Time computed_at_wait;
    /// The calls in which it has since waited for others than its culprit, but less.
    std::vector<std::uint64_t> lesser_waits;
    /// What others have made it wait without becoming its culprit, and its latest row of waits for the culprit.
    Time lesser_time;
    Time culprits_time;
    bool joins_all = false;
  };

  [[nodiscard]] std::uint64_t number_message(RankId rank, const Operation& operation);
  CallTime& tally(const Span& span, WaitKind kind = WaitKind::none, RankId culprit = 0);
  void add_wait(Rank& state, const CallEntry& late);
  static void remember_wait(Rank& state, const CallEntry& late, Time passed_on);

  const Engine& engine_;
  PartitionArray<Rank> ranks_;
  HashMap<CallTime> times_;
  /// By rank and request, until that is waited for.
  HashMap<Span> started_;
  /// By envelope and side, among the traced ranks.
  HashMap<std::uint64_t> messages_;
  std::vector<std::vector<Span>> spans_;  // by rank
};

/// Adds `other` so many times. The result is in the order of the keys.
void add_call_times(std::vector<CallTime>& all, const std::vector<CallTime>& other, std::int64_t times = 1);

}  // namespace fabrisim
