#pragma once

#include <optional>

#include "protocols/collectives/rule.hpp"
#include "sim/settings/settings.hpp"

namespace fabrisim {

/// Whether the call has what the algorithm `needs`.
bool can_serve(const NamedAlgorithm& algorithm, const CollectiveCall& call);

/// Which algorithm runs a collective, and what the algorithms are tuned by. The first rule that holds, and whose
/// algorithm can serve the call, wins; one that `mpi.collectives` forces comes before the table. Unless it was forced,
/// the winner may then hand the call over to another algorithm.
class CollectiveSelection {
 public:
  /// The switches can serve so many communicators, with buffers up to the `largest`.
  static CollectiveSelection read(Settings& settings, std::uint32_t offloaded, Bytes largest);

  /// The call must outlive the schedule, and its `selection` must be this.
  [[nodiscard]] Schedule schedule(const CollectiveCall& call) const;

  /// For a call within one group.
  [[nodiscard]] AlgorithmChoice choice_for(const CollectiveCall& call) const;

  /// Puts rules where those of a tuning file go.
  void add_tuning_rules(Collective kind, const std::vector<std::string>& texts);
  /// Puts a rule before all others.
  void force(Collective kind, const std::string& text);
  /// Drops the tables' rules for Open MPI's `han`.
  void set_han_aside();
  void set_tunes_within_levels(bool within) { tunes_within_levels_ = within; }

  /// Whether an algorithm is forced for this collective, and cannot serve this call.
  [[nodiscard]] bool passes_over_forced(const CollectiveCall& call) const;

  /// Whether any rule names the switches, or `han`.
  [[nodiscard]] bool ever_offloads() const;
  [[nodiscard]] bool uses_han() const;
  /// The tables' rules that go by node come before those of a tuning file.
  [[nodiscard]] bool tunes_within_levels() const { return tunes_within_levels_; }
  /// Of k-nomial trees; the segment where a rule gives none; and the most rings that run side by side.
  [[nodiscard]] std::uint32_t radix() const { return radix_; }
  [[nodiscard]] Bytes segment() const { return segment_; }
  [[nodiscard]] std::uint32_t rings() const { return rings_; }
  [[nodiscard]] bool may_offload(CommunicatorId id, Bytes bytes) const {
    return id < offloaded_ && bytes <= largest_offloaded_ && wire_share_ == 1;
  }

  /// To reduce so much received data into the buffer.
  [[nodiscard]] Time reduction_time(Bytes bytes, bool user_operator) const;
  /// Reductions may send compressed or narrower data, which takes time at each end.
  [[nodiscard]] Bytes on_wire(Bytes bytes) const;
  [[nodiscard]] Time compression_time(Bytes bytes) const;

 private:
  [[nodiscard]] bool has_rule_for(Algorithm* algorithm) const;
  void read_components(Settings& settings);

  std::array<std::vector<Rule>, collective_names.size()> rules_;
  std::array<std::vector<Handover>, collective_names.size()> handovers_;
  std::array<bool, collective_names.size()> forced_{};
  bool tunes_within_levels_ = false;
  std::uint32_t radix_ = 4;
  Bytes segment_ = kibibytes(64);
  std::uint32_t rings_ = 4;
  std::uint32_t offloaded_ = 0;
  Bytes largest_offloaded_;
  std::optional<Bandwidth> reduce_bandwidth_;
  std::optional<Bandwidth> user_reduce_bandwidth_;
  double wire_share_ = 1;
  std::optional<Bandwidth> compression_bandwidth_;
};

}  // namespace fabrisim
