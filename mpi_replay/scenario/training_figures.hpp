#pragma once

#include "mpi_replay/scenario/placed_scenario.hpp"
#include "mpi_replay/scenario/result.hpp"

/// What a run of the generator `train` means for its GPUs. A scenario given here must have that workload, unless a
/// function says otherwise.
namespace fabrisim {

/// For any scenario. Throws InputError if a job of `train` cannot run on these GPUs, as when it does not fit them.
void require_trainable(const PlacedScenario& placed);

/// The run's time if no communication took any: computing, and the pipeline's bubble.
Time time_without_communication(const PlacedScenario& placed);

/// Model FLOP/s utilisation, for a run that took `time`: what the model needs without recomputation, over the peak.
double mfu_of(const PlacedScenario& placed, Time time);

inline constexpr auto parallelism_names = std::to_array<std::string_view>({"tensor", "expert", "data", "pipeline"});

/// Its parts add up to the run's time.
struct TrainingTimes {
  /// Of the mean rank.
  Time compute;
  /// What that rank would still wait if no communication took any time.
  Time bubble;
  /// The rest, and its parts in the order of `parallelism_names`.
  Time exposed;
  std::array<Time, parallelism_names.size()> exposed_by_kind{};
};
TrainingTimes training_times_of(const Result& result);

}  // namespace fabrisim
