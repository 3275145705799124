#include "mpi_replay/formats/pytorch/rank_trace.hpp"

#include <array>

#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim::pytorch {

Time time_between(Clock start, Clock end) {
  if (end - start > Clock(time_limit.count() / 1000))
    throw InputError("its times span more than the limit of 30 days; one of them must be wrong");
  return nanoseconds(std::max(end - start, Clock()).count());
}

std::uint32_t RankTrace::add_task(TaskGraph::Kind kind, Time duration) {
  graph.tasks.push_back({.amount = duration.count(), .kind = kind});
  return static_cast<std::uint32_t>(graph.tasks.size() - 1);
}

void RankTrace::depend(std::uint32_t later, std::uint32_t earlier) {
  if (edges.size() == dependency_limit)
    throw InputError("past the limit of {} dependencies", with_commas(dependency_limit));
  edges.push_back({earlier, {later}});
}

void set_kind(Communication& call, std::string_view name) {
  using enum Collective;
  // A name that holds another comes before it.
  static constexpr auto kinds = std::to_array<std::pair<std::string_view, Collective>>({
      {"allreducebarrier", barrier},
      {"allreduce", allreduce},
      {"reducescatter", reduce_scatter_block},
      {"allgather", allgather},
      {"alltoall", alltoall},
      {"broadcast", bcast},
      {"barrier", barrier},
      {"reduce", reduce},
      {"gather", gather},
      {"scatter", scatter},
  });
  std::string plain = lower(name.substr(0, 80));
  std::erase(plain, '_');
  call.name = name.substr(0, 40);
  for (const auto& [word, collective] : kinds) {
    if (plain.find(word) == std::string::npos) continue;
    call.kind = OpKind::collective;
    call.collective = collective;
    return;
  }
  if (plain.starts_with("sendrecv")) return;
  if (plain.starts_with("send")) call.kind = OpKind::send;
  if (plain.starts_with("recv")) call.kind = OpKind::receive;
}

bool is_nccl_kernel(std::string_view name) {
  // Past a template's return type, or the length that starts a mangled name.
  if (name.starts_with("void ")) name.remove_prefix(5);
  if (name.starts_with("_Z")) name.remove_prefix(std::min(name.find_first_not_of("0123456789", 2), name.size()));
  return name.starts_with("nccl") || name.starts_with("rccl") || name.starts_with("msccl");
}

bool is_foreign_transfer(std::string_view name) {
  static constexpr auto marks =
      std::to_array<std::string_view>({"cross_device_reduce", "shot_all_reduce", "multimem_all", "nvshmem",
                                       "deep_ep::", "userbuffers_", "ShotAllReduce"});
  name = name.substr(0, 120);
  return std::ranges::any_of(marks, [&](std::string_view mark) { return name.find(mark) != std::string_view::npos; });
}

}  // namespace fabrisim::pytorch
