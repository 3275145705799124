#pragma once

#include "models/fabric/trains.hpp"
#include "models/node/handshake_races.hpp"
#include "mpi_replay/replay/outcome.hpp"

namespace fabrisim {

/// What a finished run tells about its trains.
struct TrainEvidence {
  /// In the iterations that were simulated.
  TrainUse use;
  HandshakeRaces::Count races{};
  /// See WorkBetweenArrivals.
  bool hangs_on_order = false;
  Finish last{};

  void merge(const TrainEvidence& other);
  void fields(auto& pass) { pass(use, races, hangs_on_order, last); }
};

/// Tells from a finished run whether its trains were short enough.
///
/// Adaptive routing and congestion windows act once for each train, so flows that meet share the fabric less evenly
/// than their packets would. A phase lasts until its slowest flow ends. So the error grows with the trains' length, and
/// with the share of the critical path that waited in the fabric.
class TrainCheck {
 public:
  /// `skipped` is that of the iterations which were left out.
  TrainCheck(const TrainEvidence& run, const TrainUse& skipped, const TrainScale& scale);

  /// Whether the run's time should be within 5% of the packet model's.
  [[nodiscard]] bool passes() const;
  /// Whether a run that does not pass may stand: packets would be slow, and its error is seldom over 5%.
  [[nodiscard]] bool is_tolerable() const;
  /// For a run that does not pass: the longest trains with which it should, or 1.
  [[nodiscard]] std::int64_t shorter_length() const;

 private:
  /// As a share of the run's time, had trains been so long.
  [[nodiscard]] double error_bound(double length) const;

  double mean_length_ = 1;
  double room_;
  /// Of the critical path.
  double fabric_share_ = 0;
  /// One packet's time for each round of messages, as a share of the run's.
  double packet_share_ = 0;
  bool has_windows_;
  bool has_races_;
  bool hangs_on_order_;
  bool is_costly_;
  bool is_saturated_ = false;
};

}  // namespace fabrisim
