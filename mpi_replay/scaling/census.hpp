#pragma once

#include "mpi_replay/scaling/traffic_kinds.hpp"

namespace fabrisim::scaling {

/// How many there were of each size.
class Sizes {
 public:
  void add(double bytes) { ++counts_[bytes]; }
  [[nodiscard]] const std::map<double, double>& counts() const { return counts_; }
  [[nodiscard]] double count() const;
  /// Of those between two quantiles.
  [[nodiscard]] double mean(double from = 0, double to = 1) const;

 private:
  std::map<double, double> counts_;
};

/// All that a recording has of one kind.
struct KindTotals {
  Sizes sizes;
  std::map<RankId, std::int64_t> by_rank;
  /// Of messages: how far they go among the positions, in all.
  double distance = 0;
  /// Of messages on the grid: those that a rank sent on only after one had come to it the same way, and those that it
  /// could have.
  double forwarded = 0;
  double forwardable = 0;
  /// Of collectives with a size for each pair: those that were 0.
  double empty_blocks = 0;
  /// Of collectives: some have a root other than their first rank.
  bool has_other_roots = false;
};

/// Computing that came before the calls of one caller.
struct WorkKind {
  enum Unit : std::uint8_t { seconds, flops };
  std::uint32_t role = 0;
  Unit unit = seconds;
  CallerId caller = 0;

  auto operator<=>(const WorkKind&) const = default;
  [[nodiscard]] double in_seconds(double amount) const { return unit == flops ? amount / usual_flops.per_s : amount; }
};

/// An operation's computing in each unit. File calls count as time.
std::array<double, 2> work_of(const Operation& operation);

/// The totals of one recording.
struct Census {
  Census(const RecordedJob& its_job, const Classifier* reference);

  /// For each way that the kind can go, or for a collective on each rank that calls it. Nothing if there is none.
  [[nodiscard]] std::optional<double> calls_of(const TrafficKind& kind) const;

  const RecordedJob* job;
  Classifier classifier;
  std::map<TrafficKind, KindTotals> traffic;
  /// By position in the role.
  std::map<WorkKind, std::vector<double>> work;
  /// For each stretch between collectives in which the first role's ranks all wait for each other: the seconds that
  /// its first rank computes, the most of those in the middle, and those of its last.
  std::vector<std::array<double, 3>> slowest;
  /// A model file has no steps for these.
  bool has_one_sided_calls = false;
  bool has_messages_to_self = false;

 private:
  void add_rank(RankId rank);
};

}  // namespace fabrisim::scaling
