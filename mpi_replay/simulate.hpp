#pragma once

#include "mpi_replay/interpreter.hpp"
#include "mpi_replay/system.hpp"
#include "sim/window_engine.hpp"

namespace fabrisim {

/// All that decides a run's result.
struct Scenario {
  const Machine& machine;
  const Library& library;
  const Workload& workload;
  const Placement& placement;
  std::uint64_t seed = 1;
  double compute_scale = 1;
  bool allow_incomplete = false;
};

/// How a run is carried out; none of this changes its result.
struct Execution {
  EngineFactory engine = make_window_engine;
  /// Called now and then with the simulated time.
  std::function<void(Time)> progress{};

  void drive(Engine& running) const;
};

struct Unreceived {
  MessageCount count;
  /// The first few, in words.
  std::vector<std::string> examples;
};

/// What every report reads.
struct Result {
  /// Until the last rank ends.
  Time time;
  std::vector<RankTimes> ranks;
  MessageCount p2p;
  MessageStatistics messages;
  NetworkCounters network;
  Unreceived unreceived;
  std::vector<std::string> approximations;
  std::uint64_t digest = 0;

  [[nodiscard]] std::int64_t total_messages() const { return messages.latency.count(); }
};

/// Throws Deadlock if the program cannot finish, and InputError if the workload cannot be replayed faithfully.
Result simulate(const Scenario& scenario, const Execution& execution = {});

}  // namespace fabrisim
