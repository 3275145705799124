#pragma once

#include "mpi_replay/replay/running_job.hpp"
#include "mpi_replay/scenario/execution.hpp"
#include "mpi_replay/scenario/system.hpp"
#include "sim/engine/window_engine.hpp"

namespace fabrisim {

struct Neighbour {
  const Workload* workload;
  Placement placement;
  double compute_scale = 1;
  bool buffers_on_gpu = false;
};

/// What else runs on the machine, for as long as the main job lasts.
struct Surroundings {
  std::vector<Neighbour> neighbours;
  /// Uniform random traffic among these nodes, as a share of their links.
  std::vector<NodeId> background_nodes;
  double background_load = 0;
  /// The main job's traffic class and the others', if they differ.
  std::optional<std::array<TrafficClass, 2>> classes;

  [[nodiscard]] bool any() const { return !neighbours.empty() || background_load > 0; }
};

enum class Buffers : std::uint8_t { unstated, host, gpu };

/// All that decides a run's result.
struct Scenario {
  const Machine& machine;
  const Library& library;
  const Workload& workload;
  const Placement& placement;
  std::uint64_t seed = 1;
  double compute_scale = 1;
  bool allow_incomplete = false;
  Surroundings surroundings{};
  Buffers buffers = Buffers::unstated;
  /// Each stretch of computing is longer or shorter by up to this share, at random.
  double jitter = 0;
};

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
  TimeHistogram latency;
};

struct BackgroundResult {
  double accepted = 0;
  TimeHistogram latency;
};

/// What every report reads. It is the main job's, unless a name says otherwise.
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
  /// Of a detailed run.
  std::optional<Timeline> timeline{};
  /// Of the wall time in the engine, the share for which only one thread could work.
  double serial_share = 1;

  [[nodiscard]] std::int64_t total_messages() const { return messages.latency.count(); }
  [[nodiscard]] std::int64_t messages_between_nodes() const {
    return total_messages() - (messages.hops.counts().empty() ? 0 : messages.hops.counts()[0]);
  }
};

/// Throws Deadlock if the program cannot finish, and InputError if the workload cannot be replayed faithfully.
Result simulate(const Scenario& scenario, const Execution& execution = {});

}  // namespace fabrisim
