#pragma once

#include "mpi_replay/workloads/training/training_job.hpp"

namespace fabrisim::training {

/// What one GPU holds at its peak.
struct GpuMemory {
  /// With their gradients.
  Bytes weights;
  Bytes optimizer;
  Bytes activations;
  /// An allowance for the driver, the libraries' buffers and fragmentation.
  Bytes runtime;

  [[nodiscard]] Bytes total() const { return weights + optimizer + activations + runtime; }
};

/// Of the stage that needs the most.
GpuMemory gpu_memory_of(const TrainingJob& job);

}  // namespace fabrisim::training
