#include "mpi_replay/formats/pytorch/kineto_calls.hpp"

#include <array>

#include "mpi_replay/trace/rank_log.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim::pytorch {
namespace {

/// A kernel's arguments have PyTorch's name for a datatype, and an operator's have that of C++.
std::optional<Bytes> element_of(std::string_view datatype) {
  static constexpr auto sizes = std::to_array<std::pair<std::string_view, std::int64_t>>({
      {"|byte|char|bool|unsigned char|signed char|qint8|quint8|", 1},
      {"|half|bfloat16|short|short int|uint16|short unsigned int|", 2},
      {"|float|int|uint32|unsigned int|qint32|complexhalf|", 4},
      {"|double|long|long int|uint64|long unsigned int|complexfloat|complex<float>|", 8},
      {"|complexdouble|complex<double>|", 16},
  });
  if (datatype.starts_with("c10::")) datatype.remove_prefix(5);
  const std::string word = "|" + lower(datatype) + "|";
  if (word.starts_with("|float8") || word.starts_with("|float4")) return Bytes(1);
  for (const auto& [names, size] : sizes) {
    if (names.find(word) != std::string_view::npos) return Bytes(size);
  }
  return std::nullopt;
}

/// Nothing if the list is missing or cut off.
std::optional<std::vector<std::int64_t>> whole_list(std::string_view text) {
  if (text.empty()) return std::nullopt;
  std::vector<std::int64_t> numbers;
  for (const std::string_view item : split(text, "[], ")) {
    const auto number = to_integer(item);
    if (!number || *number < 0 || *number > size_limit.count()) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

std::uint32_t checked_rank(std::int64_t number, std::string_view what) {
  return rank_number(std::to_string(number), what);
}

std::vector<RankId> members_in(const CallArguments& arguments) {
  std::vector<RankId> members;
  if (const auto listed = whole_list(arguments.members); listed && !listed->empty()) {
    for (const std::int64_t rank : *listed) members.push_back(checked_rank(rank, "a process group's rank"));
  } else if (arguments.first_member >= 0 && arguments.member_stride > 0) {
    const std::int64_t first = checked_rank(arguments.first_member, "`Global rank start`");
    const std::int64_t stride = checked_rank(arguments.member_stride, "`Global rank stride`");
    for (std::int64_t i = 0; i < arguments.group_size; ++i)
      members.push_back(checked_rank(first + i * stride, "a process group's rank"));
  }
  return members;
}

}  // namespace

KinetoCalls::KinetoCalls(const KinetoEvents& events, std::span<const RuntimeEvent* const> launches, RankTrace& trace)
    : events_(events), trace_(trace) {
  for (const ProcessGroup& group : events.groups) listed_groups_[group.name] = &group;
  for (const HostRange& range : events.ranges) tracks_[{range.thread, range.level}].push_back({&range});
  for (auto& [key, track] : tracks_)
    std::ranges::stable_sort(track, {}, [](const Range& each) { return each.range->time.start; });
  std::vector<std::size_t> launched;
  for (std::size_t index = 0; index < events.gpu.size(); ++index) {
    const GpuEvent& event = events.gpu[index];
    if (event.role == GpuEvent::Role::foreign) calls_[index] = {{.name = std::string(foreign_transfer)}};
    if (event.role != GpuEvent::Role::nccl) continue;
    if (launches[index] == nullptr) {
      calls_[index] = {call_of(events.arguments[event.arguments])};
    } else {
      launched.push_back(index);
    }
  }
  std::ranges::stable_sort(launched, {}, [&](std::size_t index) { return launches[index]->time.start; });
  for (const std::size_t index : launched) describe_launched(index, *launches[index]);
  count_calls_without_kernels();
}

std::vector<Communication> KinetoCalls::take_calls_of(std::size_t gpu_event) { return std::move(calls_[gpu_event]); }

bool KinetoCalls::is_in_launch(const RuntimeEvent& call) const {
  using enum HostRange::Level;
  return std::ranges::any_of(std::array{dispatcher, parameters, annotation}, [&](HostRange::Level level) {
    const auto index = index_around({call.thread, level}, call.time.start);
    return index && tracks_.at({call.thread, level})[*index].has_kernel;
  });
}

std::optional<std::size_t> KinetoCalls::index_around(TrackKey track, Clock time) const {
  const auto found = tracks_.find(track);
  if (found == tracks_.end()) return std::nullopt;
  const Track& ranges = found->second;
  const auto later =
      std::ranges::upper_bound(ranges, time, {}, [](const Range& each) { return each.range->time.start; });
  if (later == ranges.begin() || !later[-1].range->time.holds(time)) return std::nullopt;
  return later - ranges.begin() - 1;
}

std::optional<KinetoCalls::Range> KinetoCalls::claim(HostRange::Level level, const RuntimeEvent& launch) {
  const auto index = index_around({launch.thread, level}, launch.time.start);
  if (!index) return std::nullopt;
  Range& range = tracks_.at({launch.thread, level})[*index];
  return std::exchange(range, {range.range, true});
}

void KinetoCalls::describe_launched(std::size_t gpu_event, const RuntimeEvent& launch) {
  claim(HostRange::Level::dispatcher, launch);
  const auto parameters = claim(HostRange::Level::parameters, launch);
  const auto annotation = claim(HostRange::Level::annotation, launch);
  if (annotation ? annotation->has_kernel : parameters && parameters->has_kernel) return;

  std::vector<Communication> calls = batch_before(launch);
  const CallArguments& own = events_.arguments[events_.gpu[gpu_event].arguments];
  const CallArguments* best = &own;
  if (annotation && own.elements < 0) best = &events_.arguments[annotation->range->arguments];
  // Only the host's record has the first member and the stride, for a list that is cut off.
  if (parameters && events_.arguments[parameters->range->arguments].elements >= 0)
    best = &events_.arguments[parameters->range->arguments];
  Communication call = call_of(*best);
  if (call.kind == OpKind::nothing && best != &own) {
    // A coalesced call may leave the kind to its kernel.
    const std::string name = call.name;
    set_kind(call, own.name);
    call.name = name;
  }
  if (call.kind != OpKind::nothing || calls.empty()) calls.push_back(std::move(call));
  calls_[gpu_event] = std::move(calls);
}

std::vector<Communication> KinetoCalls::batch_before(const RuntimeEvent& launch) {
  std::vector<Communication> calls;
  Track& track = tracks_[{launch.thread, HostRange::Level::parameters}];
  for (std::size_t& next = batched_[launch.thread];
       next < track.size() && track[next].range->time.start <= launch.time.start; ++next) {
    const CallArguments& arguments = events_.arguments[track[next].range->arguments];
    if (track[next].has_kernel || (arguments.name != "send" && arguments.name != "recv")) continue;
    track[next].has_kernel = true;
    calls.push_back(call_of(arguments));
  }
  return calls;
}

Communication KinetoCalls::call_of(const CallArguments& arguments) {
  Communication call{.splits = whole_list(arguments.splits), .group = group_of(arguments)};
  set_kind(call, arguments.name);
  if (const auto element = element_of(arguments.datatype); element && arguments.elements >= 0) {
    call.bytes = message_size(arguments.elements, *element);
    call.element_bytes = element_size(element->count());
  }
  const std::int64_t peer = call.kind == OpKind::collective ? arguments.rank : arguments.peer;
  if (peer >= 0) call.peer = checked_rank(peer, "a peer");
  return call;
}

std::uint32_t KinetoCalls::group_of(const CallArguments& arguments) {
  const auto [known, is_new] =
      groups_.try_emplace({arguments.group, arguments.members, arguments.group_size}, trace_.groups.size());
  if (!is_new) return known->second;
  constexpr std::size_t used_group_limit = 1024;
  if (groups_.size() > used_group_limit) throw InputError("the rank uses more than the limit of 1,024 process groups");
  ProcessGroup group{arguments.group, checked_rank(std::max<std::int64_t>(arguments.group_size, 0), "`Group size`"),
                     members_in(arguments)};
  if (const auto listed = listed_groups_.find(arguments.group);
      listed != listed_groups_.end() && group.members.empty()) {
    group.members = listed->second->members;
    group.size = std::max(group.size, listed->second->size);
  }
  trace_.groups.push_back(std::move(group));
  return known->second;
}

void KinetoCalls::count_calls_without_kernels() {
  if (events_.world_size == 1) return;
  for (const auto& [name, calls] : events_.other_calls)
    trace_.incomplete[name] = {calls, "only the calls of NCCL and RCCL are simulated"};
  std::int64_t count = 0;
  for (const auto& [key, track] : tracks_) {
    if (key.second != HostRange::Level::annotation) continue;
    for (const auto& [range, has_kernel] : track) {
      if (has_kernel || events_.arguments[range->arguments].name == "coalesced") continue;
      if (const auto index = index_around({key.first, HostRange::Level::parameters}, range->time.start)) {
        const Range& outer = tracks_.at({key.first, HostRange::Level::parameters})[*index];
        if (outer.has_kernel || events_.arguments[outer.range->arguments].group_size == 1) continue;
      }
      ++count;
    }
  }
  if (count == 0) return;
  // A group of one rank needs no kernel, and an old file does not say which calls are on one.
  if (std::ranges::find(events_.gpu, GpuEvent::Role::nccl, &GpuEvent::role) != events_.gpu.end()) {
    trace_.approximations["Calls of NCCL without a kernel in the trace ({}) move no data."] = count;
  } else {
    trace_.incomplete["NCCL's calls"] = {count, "the trace has none of their kernels"};
  }
}

}  // namespace fabrisim::pytorch
