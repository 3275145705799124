#pragma once

#include "protocols/mpi/job_context.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim {

enum class GpuPath : std::uint8_t {
  /// The data is in host memory.
  none,
  /// Copied to the host, sent from there, and copied back. The three do not overlap.
  staged,
  /// One copy between two GPUs of a node, after a handshake.
  ipc,
  /// The NICs read and write GPU memory.
  rdma,
};

inline GpuPath gpu_path(const JobContext& job, RankId from, RankId to, Bytes bytes, Buffer buffer) {
  if (!buffer.on_gpu || bytes.zero()) return GpuPath::none;
  const GpuPaths& allowed = job.library.gpu;
  if (!job.share_a_node(from, to)) return allowed.rdma ? GpuPath::rdma : GpuPath::staged;
  return allowed.ipc && (buffer.triggered || bytes >= allowed.ipc_threshold) ? GpuPath::ipc : GpuPath::staged;
}

/// What each way between GPU buffers costs beyond a message between hosts.
class GpuTransfers {
 public:
  explicit GpuTransfers(const JobContext& job) : job_(job), spec_(job.machine.gpu) {}

  /// At one end of a message.
  [[nodiscard]] Time end_cost(GpuPath path, RankId rank, Bytes bytes) const {
    if (path == GpuPath::staged) return spec_.host_copy(bytes);
    return path == GpuPath::rdma && !job_.placement[rank].nic_is_near_gpu ? spec_.far_nic_latency : Time();
  }

  /// How long from now an IPC copy ends. Each pair of GPUs has a link of its own, which takes one copy at a time.
  Time start_copy(RankId from, RankId to, Bytes bytes) {
    const RankSlot source = job_.placement[from];
    Time& free = link_free_[pack(source.node, source.gpu * 256U + job_.placement[to].gpu)];
    free = std::max(free, job_.engine.now() + spec_.copy_latency) + bytes / spec_.peer_bandwidth;
    return free - job_.engine.now();
  }

 private:
  const JobContext& job_;
  const GpuSpec& spec_;
  HashMap<Time> link_free_;
};

}  // namespace fabrisim
