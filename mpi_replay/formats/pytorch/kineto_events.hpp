#pragma once

#include <filesystem>

#include "mpi_replay/formats/pytorch/rank_trace.hpp"

namespace fabrisim::pytorch {

inline constexpr std::int64_t unstated = -1;

/// What an event's arguments say of a communication. Sizes count elements.
struct CallArguments {
  std::string name;
  std::int64_t elements = unstated;
  std::string datatype;
  /// Lists are text such as "[0, 1]", and are cut off when long.
  std::string splits;
  std::string members;
  std::string group;
  std::int64_t group_size = unstated;
  std::int64_t first_member = unstated;
  std::int64_t member_stride = unstated;
  std::int64_t peer = unstated;
  /// The caller's position, or in a rooted collective perhaps the root's.
  std::int64_t rank = unstated;
};

/// A kernel, a copy or a fill on one of the GPU's streams.
struct GpuEvent {
  enum class Role : std::uint8_t { compute, pageable_copy, nccl, foreign };

  Interval time;
  /// With the device's number in its high bits.
  std::int64_t stream = 0;
  /// That of the call which launched it.
  std::int64_t correlation = unstated;
  Role role = Role::compute;
  /// Of NCCL's kernels: an index into `KinetoEvents::arguments`.
  std::uint32_t arguments = 0;

  [[nodiscard]] bool communicates() const { return role >= Role::nccl; }
};

/// A call of CUDA or HIP.
struct RuntimeEvent {
  enum class Role : std::uint8_t { other, stream_wait, stream_sync, event_sync, device_sync, blocking_copy, free };

  Interval time;
  std::uint64_t thread = 0;
  std::int64_t correlation = unstated;
  Role role = Role::other;
};

/// The streams of a synchronising call, which the profiler records only on request.
struct SyncEvent {
  std::int64_t correlation = unstated;
  std::int64_t stream = unstated;
  /// The stream that the awaited CUDA event was recorded on, and the correlation of the call that did so.
  std::int64_t awaited_stream = unstated;
  std::int64_t awaited_record = unstated;
};

/// One of the nested ranges by which PyTorch marks a communication on the host.
struct HostRange {
  /// From the outermost in: `c10d::`, `record_param_comms` and `nccl:`.
  enum class Level : std::uint8_t { dispatcher, parameters, annotation };

  Interval time;
  std::uint64_t thread = 0;
  Level level = Level::dispatcher;
  std::uint32_t arguments = 0;
};

/// The events of one rank's file that a replay needs, in the file's order. Of all others only the span is kept.
struct KinetoEvents {
  std::optional<RankId> rank;
  std::uint32_t world_size = 0;
  std::vector<ProcessGroup> groups;
  /// What the times count from.
  Clock base{};
  Interval host_span{Clock::max(), Clock::min()};
  std::vector<GpuEvent> gpu;
  std::vector<RuntimeEvent> runtime;
  std::vector<SyncEvent> syncs;
  std::vector<HostRange> ranges;
  std::vector<CallArguments> arguments;
  /// Counts, by name, of the calls of back ends other than NCCL.
  std::map<std::string, std::int64_t> other_calls;
};

KinetoEvents read_kineto_events(const std::filesystem::path& path);

}  // namespace fabrisim::pytorch
