#pragma once

#include "models/fabric/synthetic_traffic.hpp"
#include "models/observers/detail_observers.hpp"
#include "models/transport/network.hpp"
#include "mpi_replay/replay/message_tracer.hpp"
#include "mpi_replay/replay/running_job.hpp"
#include "mpi_replay/scenario/leeway.hpp"
#include "mpi_replay/scenario/partitioned_run.hpp"
#include "mpi_replay/scenario/placed_scenario.hpp"

namespace fabrisim {

/// All the models of one partition of a run.
struct Partition {
  /// `library` is the main job's.
  Partition(Context& its_context, const PlacedScenario& placed, const Library& library, const Execution& execution,
            Leeway leeway);

  [[nodiscard]] NetworkCounters counters() const;

  Context& context;
  std::unique_ptr<DetailObservers> details;
  std::optional<MessageTracer> tracer;
  Network network;
  std::unique_ptr<Storage> storage;
  /// The main job, then its neighbours.
  std::vector<std::unique_ptr<RunningJob>> jobs;
  std::optional<SyntheticTraffic> background;
};

using Partitions = std::vector<std::unique_ptr<Partition>>;

}  // namespace fabrisim
