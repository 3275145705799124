#pragma once

#include "protocols/calls.hpp"
#include "protocols/mpi/job_context.hpp"

namespace fabrisim {

/// The ways in which a GPU-aware MPI library moves data between GPU buffers. The library only chooses among them; what
/// each costs is the node's affair (NodeResources).
enum class GpuPath : std::uint8_t {
  /// The data is in host memory.
  none,
  /// Copied to the host, sent from there, and copied back. The three do not overlap.
  staged,
  /// One copy between two GPUs of a node, after a handshake, as with CUDA's or HIP's inter-process handles.
  ipc,
  /// The NICs read and write GPU memory, as with GPUDirect RDMA.
  rdma,
};

inline GpuPath gpu_path(const JobContext& job, RankId from, RankId to, Bytes bytes, Buffer buffer) {
  if (!buffer.on_gpu || bytes.zero()) return GpuPath::none;
  const GpuPaths& allowed = job.library.gpu;
  if (!job.share_a_node(from, to)) return allowed.rdma ? GpuPath::rdma : GpuPath::staged;
  return allowed.ipc && (buffer.triggered || bytes >= allowed.ipc_threshold) ? GpuPath::ipc : GpuPath::staged;
}

/// Of a core, at one end of a message: to get the data out of GPU memory if it `reads`, or into it.
inline Time gpu_access_time(const JobContext& job, GpuPath path, RankId rank, Bytes bytes, bool reads) {
  const NodeResources& node = job.nodes.resources();
  if (path == GpuPath::staged || (path == GpuPath::rdma && bytes <= job.library.gpu.mapped_limit))
    return node.mapped_time(bytes, reads);
  return path == GpuPath::rdma ? node.gpu_direct_latency(rank) : Time();
}

/// Where the data is while it is transferred.
constexpr Device device_of(GpuPath path) {
  return path == GpuPath::ipc || path == GpuPath::rdma ? Device::gpu : Device::core;
}

}  // namespace fabrisim
