#pragma once

#include "models/topology/ids.hpp"
#include "sim/engine/callback.hpp"
#include "sim/pinned.hpp"
#include "sim/units/units.hpp"

namespace fabrisim {

/// A copy within host memory. Its time depends on what else the node is copying.
struct MemoryCopy {
  Bytes bytes{};
  /// The node's ranks all read the same buffer, so they share one NUMA domain's bandwidth, and not the node's.
  bool from_one_domain = false;
  bool crosses_sockets = false;
  /// Before those bytes: how long the core copies within its cache, or waits for cache lines. That loads no memory.
  float stall_ps = 0;
};

/// A piece of a library's work: a fixed time, then a copy, then a call. Any of the three may be missing.
struct Task {
  Callback then;
  Time cost{};
  MemoryCopy copy{};

  [[nodiscard]] bool takes_time() const { return !cost.zero() || !copy.bytes.zero() || copy.stall_ps > 0; }
};

/// What runs a rank's tasks, one at a time and in the order given: its core (Cores), its GPU's stream (GpuStreams), or
/// its NIC (NicOffload). A library decides who does a piece of work by choosing the executor, and the executor decides
/// when it is done. One object serves all the ranks of a job.
class Executor : public Pinned {
 public:
  /// Call it from an event of the rank's node. The task's `then` may be called before this returns.
  virtual void run(RankId rank, const Task& task) = 0;
};

}  // namespace fabrisim
