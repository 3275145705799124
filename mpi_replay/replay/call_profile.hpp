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
class CallProfile {
 public:
  CallProfile(const Engine& engine, const Cores& cores, std::uint32_t traced_ranks)
      : engine_(engine), ranks_(cores.by_rank<Rank>()), spans_(traced_ranks) {}

  /// `computed` is all that the rank has computed so far. Returns what the critical path should note.
  CallEntry enter(RankId rank, const Operation& operation, Time computed);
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
  };

  [[nodiscard]] std::uint64_t number_message(RankId rank, const Operation& operation);
  CallTime& tally(const Span& span, WaitKind kind = WaitKind::none, RankId culprit = 0);
  void add_wait(Rank& state, const CallEntry& late);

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
