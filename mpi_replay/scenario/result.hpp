#pragma once

#include <functional>
#include <optional>

#include "models/fabric/counters.hpp"
#include "mpi_replay/replay/outcome.hpp"
#include "mpi_replay/scenario/scenario.hpp"
#include "protocols/message_trace.hpp"

namespace fabrisim {

struct PlacedScenario;

struct Unreceived {
  MessageCount count;
  /// The first few, in words.
  std::vector<std::string> examples;
};

/// Up to the end of the main job.
struct NeighbourResult {
  /// Times that all its ranks got through their program.
  std::int64_t passes = 0;
  /// The mean time of those; 0 if there was none.
  Time pass_time;
  /// Empty for a job of a JobMix.
  TimeHistogram latency;
  std::string workload{};
  std::uint32_t ranks = 0;
  std::uint32_t nodes = 0;
  bool is_of_mix = false;
};

struct BackgroundResult {
  double accepted = 0;
  TimeHistogram latency;
};

/// What the `hybrid` model spared itself in the jobs' own traffic.
struct Shortcuts {
  /// In packets.
  std::int64_t longest_train = 1;
  /// Of loops, in the program and within collectives, and the simulated time that they stand for.
  std::int64_t skipped_iterations = 0;
  Time skipped_time;
  /// See `Trains::blur`.
  Time blur;
  /// See `TrainCheck::is_tolerable`.
  bool has_trains_in_queues = false;
};

/// What a run came to. It is the main job's, unless a name says otherwise.
struct Result {
  /// Until the last rank ends.
  Time time;
  std::vector<RankTimes> ranks;
  std::vector<RankLoad> loads;
  MessageCount p2p;
  MessageStatistics messages;
  NetworkCounters network;
  Unreceived unreceived;
  std::vector<std::string> approximations;
  std::vector<NeighbourResult> neighbours{};
  std::optional<BackgroundResult> background{};
  std::uint64_t digest = 0;
  /// The critical path.
  Finish last{};
  /// If `Execution::profiles_calls` asked for it.
  std::vector<CallTime> calls{};
  /// Of a detailed run.
  std::optional<Timeline> timeline{};
  /// If `Execution::traced_message` asked for it.
  std::optional<MessageTrace> message_trace{};
  Shortcuts shortcuts{};
  /// Of the wall time in the engine, the share for which only one thread could work.
  double serial_share = 1;
  /// What was run.
  std::shared_ptr<const PlacedScenario> placed{};

  [[nodiscard]] const Scenario& scenario() const;
  /// The hardware that it ran on: on a machine that gives each job a partition, that partition.
  [[nodiscard]] const Machine& machine() const;
  /// Each rank's node and NIC.
  [[nodiscard]] const Placement& placement() const;
  [[nodiscard]] Time mean_over_ranks(const std::function<Time(const RankTimes&)>& time_of) const;
  [[nodiscard]] std::int64_t total_messages() const { return messages.latency.count(); }
  [[nodiscard]] std::int64_t messages_between_nodes() const {
    return total_messages() - (messages.hops.counts().empty() ? 0 : messages.hops.counts()[0]);
  }
};

}  // namespace fabrisim
