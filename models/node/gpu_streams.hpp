#pragma once

#include "models/machine/machine.hpp"
#include "models/node/executor.hpp"

namespace fabrisim {

/// One GPU stream for each rank. Its tasks start messages that the host prepared beforehand, and see them complete
/// (stream-triggered and kernel-triggered communication). It also knows what kernels and their launches cost.
///
/// Limits: a rank is one sequence of operations, so its stream and its core never work at the same time. The stream's
/// tasks therefore take their turn in the core's queue, and count as the core's time.
class GpuStreams final : public Executor {
 public:
  GpuStreams(const GpuSpec& spec, Executor& cores) : spec_(spec), cores_(cores) {}

  /// Each task takes `gpu.trigger` more than its own cost.
  void run(RankId rank, const Task& task) override {
    cores_.run(rank, {task.then, task.cost + spec_.trigger, task.copy});
  }

  /// How long the host spends in a call that drives the stream.
  [[nodiscard]] Time host_time(GpuStep step) const {
    if (step == GpuStep::launch) return spec_.launch;
    return step == GpuStep::queued_launch ? spec_.queued_launch : spec_.synchronize;
  }
  /// To launch and run a kernel that reduces so much received data into a buffer.
  [[nodiscard]] Time reduction_time(Bytes bytes) const {
    return spec_.queued_launch + bytes / spec_.reduction_bandwidth;
  }
  /// Of a copy within the GPU's memory.
  [[nodiscard]] Time copy_time(Bytes bytes) const { return spec_.copy_latency + bytes / spec_.reduction_bandwidth; }

 private:
  const GpuSpec& spec_;
  Executor& cores_;
};

}  // namespace fabrisim
