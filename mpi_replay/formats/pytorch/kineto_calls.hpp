#pragma once

#include "mpi_replay/formats/pytorch/kineto_events.hpp"
#include "sim/containers/hash_map.hpp"

namespace fabrisim::pytorch {

/// Tells what each of NCCL's kernels communicates. That may stand in the kernel's own arguments, or in any of the
/// ranges around its launch, depending on PyTorch's version.
class KinetoCalls {
 public:
  /// `launches` has the call that launched each of `events.gpu`, or null. The groups go into `trace`.
  KinetoCalls(const KinetoEvents& events, std::span<const RuntimeEvent* const> launches, RankTrace& trace);

  /// A batch of sends and receives has one kernel. A call that needs several kernels belongs to the first.
  std::vector<Communication> take_calls_of(std::size_t gpu_event);
  /// Whether a runtime call is one of those that PyTorch makes to launch a communication.
  [[nodiscard]] bool is_in_launch(const RuntimeEvent& call) const;

 private:
  struct Range {
    const HostRange* range;
    bool has_kernel = false;
  };
  /// The ranges of one level on one thread, by their start.
  using Track = std::vector<Range>;
  using TrackKey = std::pair<std::uint64_t, HostRange::Level>;

  [[nodiscard]] std::optional<std::size_t> index_around(TrackKey track, Clock time) const;
  /// Marks the range around a launch as having a kernel, and returns it as it was before.
  std::optional<Range> claim(HostRange::Level level, const RuntimeEvent& launch);
  void describe_launched(std::size_t gpu_event, const RuntimeEvent& launch);
  /// The sends and receives that were called since the last kernel, and have none of their own.
  std::vector<Communication> batch_before(const RuntimeEvent& launch);
  Communication call_of(const CallArguments& arguments);
  std::uint32_t group_of(const CallArguments& arguments);
  void count_calls_without_kernels();

  const KinetoEvents& events_;
  RankTrace& trace_;
  std::map<TrackKey, Track> tracks_;
  /// By thread: how many of its `record_param_comms` have been looked at for a batch.
  std::map<std::uint64_t, std::size_t> batched_;
  std::map<std::string_view, const ProcessGroup*> listed_groups_;
  std::map<std::tuple<std::string, std::string, std::int64_t>, std::uint32_t> groups_;
  HashMap<std::vector<Communication>> calls_;
};

}  // namespace fabrisim::pytorch
