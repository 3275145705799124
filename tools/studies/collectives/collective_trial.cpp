#include "tools/studies/collectives/collective_trial.hpp"

#include "mpi_replay/workloads/program.hpp"
#include "tools/studies/assumed_values.hpp"

namespace fabrisim {
namespace {

NodeMap nodes_of(const Communicator& communicator, const PlacedScenario& placed) {
  return NodeMap::of(communicator, placed.placement(), *placed.machine().topology);
}

/// Returns false, and takes none, if a member is taken.
bool take_members(const Communicator& communicator, std::vector<bool>& taken) {
  for (std::uint32_t i = 0; i < communicator.size(); ++i) {
    if (taken[communicator.member(i)]) return false;
  }
  for (std::uint32_t i = 0; i < communicator.size(); ++i) taken[communicator.member(i)] = true;
  return true;
}

PlacedScenario place_one_call(Scenario scenario, const CollectivePoint& point) {
  // By rank: its communicator, and its position there.
  std::map<RankId, std::pair<CommunicatorId, std::uint32_t>> places;
  for (std::uint32_t index = 0; index < point.communicators.size(); ++index) {
    for (std::uint32_t i = 0; i < point.call.size; ++i) places[point.communicators[index].member(i)] = {index + 1, i};
  }
  const auto program = [places, call = point.call](RankId rank, std::int64_t index) -> std::optional<Operation> {
    if (index > 1 || (!places.empty() && !places.contains(rank))) return std::nullopt;
    const RequestId request = call.non_blocking ? 1 : blocking;
    if (index == 1) return call.non_blocking ? std::optional(wait_for(request)) : std::nullopt;
    const auto [id, position] = places.empty() ? std::pair(world_communicator, rank) : places.at(rank);
    Operation operation = take_part_in(call.kind, position, call.bytes);
    operation.communicator = id;
    operation.request = request;
    operation.element_bytes = static_cast<std::uint16_t>(call.element.count());
    operation.user_operator = call.user_operator;
    operation.commutes = call.commutes;
    return operation;
  };
  scenario.workload =
      make_program(std::string(name_of(point.call.kind)), point.job_ranks, program, point.communicators);
  return place(scenario);
}

}  // namespace

std::vector<CollectivePoint> points_of(const std::vector<CollectiveUse>& uses, const PlacedScenario& placed) {
  const WorkloadInfo& info = placed.workload().info();
  std::vector<CollectivePoint> points;
  for (const CollectiveUse& use : uses) {
    const CollectiveCall& call = use.call;
    if (call.size == 1 || call.split != 0 || (call.bytes.zero() && call.kind != Collective::barrier)) continue;
    std::map<std::uint32_t, std::pair<CollectivePoint, std::vector<bool>>> by_nodes;
    for (const auto& [id, calls] : use.calls) {
      const Communicator& communicator = info.communicators[id];
      const std::uint32_t nodes = nodes_of(communicator, placed).nodes();
      auto& [point, taken] =
          by_nodes.try_emplace(nodes, CollectivePoint{call, use.least, info.ranks, {}, nodes}, info.ranks)
              .first->second;
      point.calls += calls;
      if (take_members(communicator, taken)) point.communicators.push_back(communicator);
    }
    for (auto& [nodes, entry] : by_nodes) points.push_back(std::move(entry.first));
  }
  return points;
}

CollectiveTrial::CollectiveTrial(const CollectivePoint& point, const Scenario& scenario, const Execution& execution)
    : point_(point),
      execution_(execution),
      placed_(place_one_call(scenario, point)),
      nodes_(nodes_of(communicator(), placed_)) {}

const Communicator& CollectiveTrial::communicator() const {
  return placed_.workload().info().communicators.at(point_.communicators.empty() ? 0 : 1);
}

std::vector<RankId> CollectiveTrial::members() const { return communicator().members(); }

Library CollectiveTrial::library(const LibraryChange& change) const {
  Library changed = placed_.library();
  if (change) change(changed);
  return changed;
}

Time CollectiveTrial::time(const LibraryChange& change) const { return time_on(*placed_.system, change); }

Time CollectiveTrial::time_on(const System& system, const LibraryChange& change) const {
  auto own = std::make_shared<System>(system);
  if (change) change(own->library);
  PlacedScenario changed = placed_;
  changed.system = std::move(own);
  return simulate(std::move(changed), execution_).time;
}

Time CollectiveTrial::sure_time(const LibraryChange& candidate, const LibraryChange& plain, Time plain_time) const {
  const Time own = time(candidate);
  if (own >= plain_time || own * 3 < plain_time * 2) return own;
  if (in_doubt_.empty()) {
    for (const MachineConfig& machine : machines_in_doubt(*placed_.system)) in_doubt_.push_back(machine.resolve());
  }
  const auto still_gains = [&](const auto& system) { return time_on(*system, candidate) < time_on(*system, plain); };
  return std::ranges::all_of(in_doubt_, still_gains) ? own : plain_time;
}

CollectiveCall CollectiveTrial::call_under(const CollectiveSelection& selection) const {
  CollectiveCall call = point_.call;
  call.buffer.on_gpu = placed_.scenario.buffers == Buffers::gpu;
  call.selection = &selection;
  call.nodes = &nodes_;
  call.may_offload = selection.may_offload(point_.communicators.empty() ? 0 : 1, call.bytes);
  return call;
}

const NamedAlgorithm& CollectiveTrial::choice(const CollectiveSelection& selection) const {
  return *selection.choice_for(call_under(selection)).algorithm;
}

bool CollectiveTrial::is_served_by(const NamedAlgorithm& algorithm) const {
  return can_serve(algorithm, call_under(selection()));
}

}  // namespace fabrisim
